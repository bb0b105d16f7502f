// Package yamltree reads YAML into a tree that keeps what a person typed: each scalar's text, the order of keys,
// comments and line numbers. It gives no scalar a type, so 007, no and 1.10 stay as they are.
package yamltree

import "fmt"

// Limits on what is read. Anything past one is refused with an error that names it.
const (
	MaxSize  = 16 << 20 // bytes, before aliases are expanded and after
	MaxDepth = 100
	MaxNodes = 1_000_000 // once aliases are expanded
	MaxMarks = 400_000   // line ends and punctuation
	MaxWidth = 10_000    // keys in one mapping
)

// Kind is the shape of a node.
type Kind uint8

// The kinds of node.
const (
	Empty Kind = iota // nothing was typed
	Scalar
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a mapping"}[k]
}

// Node is one value. An alias shares its anchor's node, so a tree must not be changed.
type Node struct {
	Kind Kind
	Line int
	Text string
	// Quoted says that a scalar was in quotes or a block, where YAML gives it no type.
	Quoted bool
	Items  []*Node
	Pairs  []Pair
	// Closing has, at the root, the comments after the last key.
	Closing []string
	// Short asks Write for one line, where that fits.
	Short bool
}

// Pair is one entry of a mapping.
type Pair struct {
	Key     string
	Line    int
	Value   *Node
	Comment Comment
	// Apart asks Write for an empty line above.
	Apart bool
}

// Error is a mistake at a line, or in the whole file if Line is 0.
type Error struct {
	Line    int
	Message string
}

func (e Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func errorAt(line int, format string, args ...any) Error {
	return Error{Line: line, Message: fmt.Sprintf(format, args...)}
}
