package format

import (
	"fmt"
	"slices"
	"strings"
)

// node is a value of XML, JSON or YAML. A list is a key that is repeated, as in XML, and an attribute is a child.
// The methods take a nil node for one that the file lacks.
type node struct {
	key      string
	value    string // of a leaf, or the JSON of a residue
	children []*node
	line     int32
	leaf     bool // false for a null, and for what has children
	taken    bool // a reader has asked for it
}

// all returns the nodes at a path, such as config/comments. Of alternatives, as in class|type, it takes the first found.
func (n *node) all(paths string) (found []*node) {
	if n == nil || paths == "" {
		return nil
	}
	for path := range strings.SplitSeq(paths, "|") {
		key, rest, deeper := strings.Cut(path, "/")
		var here []*node
		for _, child := range n.children {
			if child.key != key {
				continue
			}
			if child.taken = true; deeper {
				here = append(here, child.all(rest)...)
			} else if child.leaf || child.children != nil {
				here = append(here, child)
			}
		}
		if found == nil {
			found = here
		}
	}
	return found
}

func (n *node) first(path string) *node {
	if found := n.all(path); found != nil {
		return found[0]
	}
	return nil
}

// has looks for a key without taking it.
func (n *node) has(key string) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.key == key })
}

// text returns a value exactly as the file has it.
func (n *node) text(path string) string {
	if found := n.first(path); found != nil {
		return found.value
	}
	return ""
}

// word returns a value in which space at the ends means nothing.
func (n *node) word(path string) string { return strings.TrimSpace(n.text(path)) }

func (n *node) is(path, value string) bool { return strings.EqualFold(n.word(path), value) }

// texts returns the values of a list that are not empty.
func (n *node) texts(path string) (values []string) {
	for _, item := range n.all(path) {
		if item.value != "" {
			values = append(values, item.value)
		}
	}
	return values
}

// entries returns the children of a mapping whose keys are the user's.
func (n *node) entries() []*node {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		child.taken = true
	}
	return n.children
}

// settle marks all below n as dealt with.
func (n *node) settle() {
	for _, child := range n.entries() {
		child.settle()
	}
}

// blank tells whether n holds no value at all.
func (n *node) blank() bool {
	return n == nil || strings.TrimSpace(n.value) == "" && !slices.ContainsFunc(n.children, func(c *node) bool { return !c.blank() })
}

// budget holds a tree within the limits while it is built.
type budget struct{ values int }

func (b *budget) spend(line, depth int) error {
	if b.values++; b.values > MaxValues {
		return fmt.Errorf("the file has more values than the limit of %d; %s", MaxValues, inParts)
	}
	if depth > MaxDepth {
		return errorAt(line, "the nesting is deeper than the limit of %d levels", MaxDepth)
	}
	return nil
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

func cutOff(text string) error {
	return errorAt(1+strings.Count(strings.TrimRight(text, "\n"), "\n"), "the file is cut off here; copy or download it again")
}
