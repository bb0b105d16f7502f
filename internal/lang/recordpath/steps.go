package recordpath

import (
	"slices"
	"sync/atomic"

	"github.com/weirflow/weir/sdk/record"
)

// step pushes the fields that it reaches from one.
type step interface {
	from(x *run, s scope, f *Field) error
}

// child is /name. It selects a field even where there is none, so that an edit can add it.
type child struct {
	name string
	// Where the name was last, and the last schema without it. Both are only hints, so they need not agree.
	found  atomic.Int32
	absent atomic.Pointer[record.Schema]
}

func (c *child) from(x *run, _ scope, f *Field) error {
	selected, index := c.of(f)
	selected.place = place{parent: f, key: selected.Name, index: int32(index), named: true}
	x.push(selected)
	return nil
}

func (c *child) of(f *Field) (Field, int) {
	if r := f.Value.Record(); r != nil {
		return c.in(r.Schema, r.Values)
	}
	if f.Type != nil && f.Value.Kind() == record.KindNull {
		return c.in(f.Type.Schema, nil)
	}
	return c.in(nil, nil)
}

func (c *child) in(schema *record.Schema, values []record.Value) (Field, int) {
	i := c.find(schema)
	if i < 0 {
		return Field{Name: c.name, Value: record.Missing()}, len(values)
	}
	f := Field{Name: schema.Fields[i].Name, Value: record.Missing(), Type: &schema.Fields[i].Type}
	if values != nil {
		f.Value = values[i]
	}
	return f, i
}

func (c *child) find(schema *record.Schema) int {
	if schema == nil {
		return -1
	}
	if i := int(c.found.Load()); i < len(schema.Fields) && schema.Fields[i].Name == c.name {
		return i
	}
	if c.absent.Load() == schema {
		return -1
	}
	aliased := -1
	for i := range schema.Fields {
		if field := &schema.Fields[i]; field.Name == c.name {
			c.found.Store(int32(i))
			return i
		} else if aliased < 0 && slices.Contains(field.Aliases, c.name) {
			aliased = i
		}
	}
	if aliased < 0 {
		c.absent.Store(schema)
	}
	return aliased
}

// fieldOf returns a field of the record in f.
func fieldOf(f *Field, i int) Field {
	r := f.Value.Record()
	declared := &r.Schema.Fields[i]
	return Field{declared.Name, r.Values[i], &declared.Type, place{parent: f, key: declared.Name, index: int32(i)}}
}

// elementOf returns an item or entry of the array, bytes or map in f.
func elementOf(f *Field, i int) Field {
	element := Field{Name: f.Name, Type: elementType(f.Type), place: place{parent: f, index: int32(i)}}
	switch f.Value.Kind() {
	case record.KindMap:
		element.key, element.Value = f.Value.Map()[i].Key, f.Value.Map()[i].Value
	case record.KindBytes:
		element.Value = record.Int(int64(int8(f.Value.Bytes()[i])))
	default:
		element.Value = f.Value.Array()[i]
	}
	return element
}

func elementType(t *record.Type) *record.Type {
	if t == nil {
		return nil
	}
	return t.Element
}

func itemCount(v record.Value) int    { return len(v.Array()) + len(v.Bytes()) }
func elementCount(v record.Value) int { return itemCount(v) + len(v.Map()) }

func fieldValues(v record.Value) []record.Value {
	if r := v.Record(); r != nil {
		return r.Values
	}
	return nil
}

// children is /*. As in NiFi, it skips nulls.
type children struct{}

func (children) from(x *run, _ scope, f *Field) error {
	for i, v := range fieldValues(f.Value) {
		if v.Kind() != record.KindNull {
			x.push(fieldOf(f, i))
		}
	}
	return nil
}

// descendants is //name or //*, which also takes the values of maps. As in NiFi, it skips nulls.
type descendants struct {
	name string
	all  bool
}

func (d descendants) from(x *run, _ scope, f *Field) error {
	d.search(x, f)
	return nil
}

func (d descendants) search(x *run, f *Field) {
	for i, v := range fieldValues(f.Value) {
		declared := &f.Value.Record().Schema.Fields[i]
		if v.Kind() != record.KindNull && (d.all || declared.Name == d.name || slices.Contains(declared.Aliases, d.name)) {
			x.push(fieldOf(f, i))
		}
		if x.visits++; holdsOthers(v) && x.visits <= MaxVisits {
			d.search(x, x.keep(fieldOf(f, i)))
		}
	}
	for i := range len(f.Value.Array()) + len(f.Value.Map()) {
		element := elementOf(f, i)
		if d.all && f.Value.Kind() == record.KindMap {
			x.push(element)
		}
		if x.visits++; holdsOthers(element.Value) && x.visits <= MaxVisits {
			d.search(x, x.keep(element))
		}
	}
}

func holdsOthers(v record.Value) bool {
	return v.Kind() == record.KindRecord || v.Kind() == record.KindArray || v.Kind() == record.KindMap
}

// parent is /.. .
type parent struct{}

func (parent) from(x *run, _ scope, f *Field) error {
	if f.parent != nil {
		x.push(*f.parent)
	}
	return nil
}

// elements is [*].
type elements struct{}

func (elements) from(x *run, _ scope, f *Field) error {
	for i := 0; i < elementCount(f.Value) && x.visits <= MaxVisits; i++ {
		x.push(elementOf(f, i))
	}
	return nil
}

// ranges is [0, 2..-1]. An index below zero counts from the end, and one outside the array is skipped.
type ranges []span

type span struct{ first, last int }

func (list ranges) from(x *run, _ scope, f *Field) error {
	count := itemCount(f.Value)
	resolve := func(index int) int {
		if index < 0 {
			return count + index
		}
		return index
	}
	for _, span := range list {
		x.visits++
		for i := max(resolve(span.first), 0); i <= min(resolve(span.last), count-1) && x.visits <= MaxVisits; i++ {
			x.push(elementOf(f, i))
		}
	}
	return nil
}

// keys is ['a', 'b']. It selects an entry even where the map has none, so that an edit can add it.
type keys []string

func (list keys) from(x *run, _ scope, f *Field) error {
	if f.Value.Kind() != record.KindMap {
		return nil
	}
	entries := f.Value.Map()
	for _, key := range list {
		if i := slices.IndexFunc(entries, func(e record.Entry) bool { return e.Key == key }); i >= 0 {
			x.push(elementOf(f, i))
			continue
		}
		index := len(entries) + slices.Index(list, key)
		x.push(Field{f.Name, record.Missing(), elementType(f.Type), place{parent: f, key: key, index: int32(index)}})
	}
	return nil
}

// predicate keeps a field if its condition holds for anything that it looks at.
type predicate struct{ condition node }

func (p predicate) from(x *run, s scope, f *Field) error {
	base := len(x.stack)
	if err := p.condition.eval(x, scope{s.root, f}); err != nil {
		return err
	}
	holds := slices.ContainsFunc(x.stack[base:], func(answer Field) bool { return answer.Value.Bool() })
	x.drop(base, len(x.stack))
	if holds {
		x.push(*f)
	}
	return nil
}
