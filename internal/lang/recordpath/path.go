// Package recordpath is NiFi's RecordPath: it selects fields of a record, and makes changed copies of records.
//
// A path is compiled once to a tree of nodes. Evaluating a node pushes fields on a pooled stack, each linked to the
// field that holds it, so `..` and edits can find their way back. docs/recordpath.md describes the language.
package recordpath

import (
	"fmt"
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

// Past these limits a path is refused, or fails on a record.
const (
	// MaxLength is the longest path, in bytes.
	MaxLength = 64 << 10
	// MaxDepth is how deep functions and predicates may nest.
	MaxDepth = 64
	// MaxVisits is how many fields one path may visit in one record.
	MaxVisits = 2_000_000
)

// Path is a compiled RecordPath. It is safe for concurrent use.
type Path struct {
	text     string
	tree     node
	plain    []*child // the steps of a path such as /a/b, which needs no stack
	relative bool
}

// Field is one thing that a path selected. One that the record lacks has a Value that is Missing.
type Field struct {
	// Name is that of the field, of the array or map that holds the value, or of the function that made it.
	Name  string
	Value record.Value
	// Type is what the schema says of the value, or nil. It must not be changed.
	Type *record.Type

	place
}

// place is where a field lies. A computed value has none.
type place struct {
	parent *Field
	key    string // in a record or map
	index  int32  // past the parent's end for what is not there yet
	named  bool   // reached by /name, so that only a record can hold it
	root   bool
}

// IsRoot tells whether f is the whole record.
func (f Field) IsRoot() bool { return f.root }

// Compile reads a path. A fault is an *Error.
func Compile(text string) (*Path, error) {
	if len(text) > MaxLength {
		return nil, errorAt(text, 0, fmt.Errorf("the path is longer than the limit of %d KB", MaxLength>>10))
	}
	parser := parser{scanner: scanner{text: text}}
	tree, err := parser.whole()
	if err != nil {
		return nil, err
	}
	return &Path{text: text, tree: tree, plain: plainSteps(tree), relative: parser.relative}, nil
}

func plainSteps(tree node) (children []*child) {
	route, ok := tree.(*route)
	if !ok || route.relative {
		return nil
	}
	for _, step := range route.steps {
		child, ok := step.(*child)
		if !ok {
			return nil
		}
		children = append(children, child)
	}
	return children
}

// UnmarshalText compiles text into p.
func (p *Path) UnmarshalText(text []byte) error {
	compiled, err := Compile(string(text))
	if err == nil {
		*p = *compiled
	}
	return err
}

// String returns the path as it was written.
func (p *Path) String() string { return p.text }

// Relative tells whether what p selects depends on the field that SelectFrom starts at.
func (p *Path) Relative() bool { return p.relative }

// Computed tells whether p gives values of its own making, and so no fields to change.
func (p *Path) Computed() bool { return computed(p.tree) }

func computed(tree node) bool {
	switch c, isCall := tree.(*call); {
	case isCall && c.name == "coalesce":
		return slices.ContainsFunc(c.args, computed)
	case isCall && c.name == "anchored":
		return computed(c.args[0]) || computed(c.args[1])
	}
	_, isRoute := tree.(*route)
	return !isRoute
}

// Select appends to dst what p selects in r. A tombstone has no fields.
func (p *Path) Select(dst []Field, r record.Record) ([]Field, error) {
	return p.SelectFrom(dst, r, Field{place: place{root: true}})
}

// SelectFrom is Select in which `.` is a field that an edit of r is asking about.
func (p *Path) SelectFrom(dst []Field, r record.Record, current Field) ([]Field, error) {
	if p.plain != nil {
		return append(dst, p.selectPlain(&r)), nil
	}
	x := startRun(p, r)
	defer x.release()
	s := scope{root: &x.root, current: &x.root}
	if current.parent == &theRoot {
		current.parent = &x.root
	}
	if !current.root {
		s.current = x.keep(current)
	}
	if err := p.tree.eval(x, s); err != nil {
		return dst, err
	}
	for _, f := range x.stack {
		f.place = place{root: f.root} // its parents go back to the pool
		dst = append(dst, f)
	}
	return dst, nil
}

// First returns the first value that p selects in r, or a missing one.
func (p *Path) First(r record.Record) (record.Value, error) {
	var room [1]Field
	fields, err := p.Select(room[:0], r)
	if len(fields) == 0 {
		return record.Missing(), err
	}
	return fields[0].Value, nil
}

func (p *Path) selectPlain(r *record.Record) (f Field) {
	f, _ = p.plain[0].in(r.Schema, r.Values)
	for _, child := range p.plain[1:] {
		f, _ = child.of(&f)
	}
	return f
}

// Update returns a copy of r in which each selected field has the value that change gives it. See Editor.Set.
func (p *Path) Update(r record.Record, change func(Field) (record.Value, error)) (record.Record, error) {
	editor := Edit(r, 1)
	err := editor.Set(p, func(f Field) (Field, error) {
		v, err := change(f)
		return Field{Value: v}, err
	})
	if err != nil {
		return r, err
	}
	return editor.Record(), nil
}
