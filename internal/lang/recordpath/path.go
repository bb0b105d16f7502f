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
		dst = append(dst, Field{})
		p.selectPlain(&dst[len(dst)-1], &r)
		return dst, nil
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
	if p.plain != nil {
		if _, value := p.findPlain(r.Schema, r.Values); value != nil {
			return *value, nil
		}
		return record.Missing(), nil
	}
	var room [1]Field
	fields, err := p.Select(room[:0], r)
	if len(fields) == 0 {
		return record.Missing(), err
	}
	return fields[0].Value, nil
}

// findPlain returns the declaration and the value of the field that a plain path names, either of which may be nil.
func (p *Path) findPlain(schema *record.Schema, values []record.Value) (field *record.Field, value *record.Value) {
	for _, child := range p.plain {
		i := child.find(schema)
		if i < 0 {
			return nil, nil
		}
		field, value, schema = &schema.Fields[i], nil, nil
		if values != nil {
			value, values = &values[i], nil
		}
		if value == nil || isNull(*value) {
			schema = field.Type.Schema
		} else if r := value.Record(); r != nil {
			schema, values = r.Schema, r.Values
		}
	}
	return field, value
}

func (p *Path) selectPlain(into *Field, r *record.Record) {
	into.Name, into.Value = p.plain[len(p.plain)-1].name, record.Missing()
	field, value := p.findPlain(r.Schema, r.Values)
	if field != nil {
		into.Name, into.Type = field.Name, &field.Type
	}
	if value != nil {
		into.Value = *value
	}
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
