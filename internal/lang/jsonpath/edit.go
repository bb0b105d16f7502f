package jsonpath

import (
	"errors"
	"fmt"
	"slices"
)

// Each edit returns the changed document as compact JSON, and leaves d as it
// was. A value is given as JSON. A path with no match gives [ErrNotFound].

// Set replaces each match with value.
func (p *Path) Set(d *Document, value []byte) ([]byte, error) {
	v, err := parseValue(value)
	if err != nil {
		return nil, err
	}
	if names := p.gatheredNames(); names != nil {
		return p.edit(d, func(object Value) (Value, error) { return withMembers(object, names, v), nil })
	}
	return p.edit(d, func(old Value) (Value, error) {
		if old == d.Root() {
			return old, errors.New("cannot replace the whole document")
		}
		return v, nil
	})
}

// Delete removes each match.
func (p *Path) Delete(d *Document) ([]byte, error) {
	if names := p.gatheredNames(); names != nil {
		return p.edit(d, func(object Value) (Value, error) { return withMembers(object, names, Value{}), nil })
	}
	return p.edit(d, func(old Value) (Value, error) {
		if old == d.Root() {
			return old, errors.New("cannot delete the whole document")
		}
		return Value{}, nil
	})
}

// Add appends value to each match, which must be an array. A null is left alone.
func (p *Path) Add(d *Document, value []byte) ([]byte, error) {
	return p.extend(d, Array, value, func(array, v Value) Value { return gather(Array, append(flatten(array), v)) })
}

// Put sets a member of each match, which must be an object. A null is left alone.
func (p *Path) Put(d *Document, name string, value []byte) ([]byte, error) {
	if name == "" {
		return nil, errors.New("the name to put is empty")
	}
	return p.extend(d, Object, value, func(object, v Value) Value { return withMembers(object, []string{name}, v) })
}

func (p *Path) extend(d *Document, kind Kind, value []byte, with func(container, v Value) Value) ([]byte, error) {
	v, err := parseValue(value)
	if err != nil {
		return nil, err
	}
	return p.edit(d, func(old Value) (Value, error) {
		switch {
		case p.gatheredNames() != nil:
			return old, fmt.Errorf("%s names several members, where %s is needed", p, kind)
		case old.Kind() == Null:
			return old, nil
		case old.Kind() != kind:
			return old, fmt.Errorf("%s is %s, not %s", p, old.Kind(), kind)
		}
		return with(old, v), nil
	})
}

// gatheredNames returns the names of a path that ends like ['a','b'].
func (p *Path) gatheredNames() []string {
	if len(p.steps) == 0 || len(p.steps[len(p.steps)-1].names) < 2 {
		return nil
	}
	return p.steps[len(p.steps)-1].names
}

// withMembers returns object with each of names set to value. Members that it lacks go last.
func withMembers(object Value, names []string, value Value) Value {
	var parts []Value
	for name, old := range object.members() {
		if slices.Contains(names, name.Text()) {
			old = value
		}
		parts = append(parts, name, old)
	}
	for i, name := range names {
		if !hasAll(object, names[i:i+1]) && !slices.Contains(names[:i], name) {
			parts = append(parts, stringValue(name), value)
		}
	}
	return gather(Object, parts)
}

// edit writes d with each match replaced by what change makes of it. An undefined value is left out.
func (p *Path) edit(d *Document, change func(Value) (Value, error)) ([]byte, error) {
	if slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == stepCall }) {
		return nil, fmt.Errorf("%s calls a function, whose result cannot be edited", p)
	}
	d.beginReading()
	w := walk{reading: &d.reading, path: p, root: d.Root(), editing: true}
	matched, err := w.result(d.Root())
	if err != nil {
		return nil, err
	}
	if p.definite {
		w.matches = []Value{matched}
	}
	if len(w.matches) == 0 {
		return nil, &p.missing
	}
	changes := make(changes, len(w.matches))
	for _, old := range w.matches {
		if changes[old], err = change(old); err != nil {
			return nil, err
		}
	}
	return changes.append(make([]byte, 0, len(d.src)), changes.applied(d.Root())), nil
}

// changes maps values of a document to their replacements.
type changes map[Value]Value

func (c changes) applied(v Value) Value {
	if replacement, changed := c[v]; changed {
		return replacement
	}
	return v
}

func (c changes) append(dst []byte, v Value) []byte {
	var kept []Value
	switch v.Kind() {
	case Array:
		for _, element := range v.Elements() {
			if element = c.applied(element); element.Kind() != undefined {
				kept = append(kept, element)
			}
		}
	case Object:
		for name, value := range v.members() {
			if value = c.applied(value); value.Kind() != undefined {
				kept = append(kept, name, value)
			}
		}
	default:
		return v.AppendJSON(dst)
	}
	return gather(v.Kind(), kept).appendContainer(dst, c.append)
}
