package jolt

import (
	"slices"
	"strconv"

	"github.com/weirflow/weir/sdk/record"
)

var null record.Value

func isNull(v record.Value) bool { return v.Kind() == record.KindNull }
func isList(v record.Value) bool { return v.Kind() == record.KindArray }
func isText(v record.Value) bool { return v.Kind() == record.KindString }
func isObject(v record.Value) bool {
	return v.Kind() == record.KindMap || v.Kind() == record.KindRecord
}

// object reads a map or a record alike. That of any other value is empty.
type object struct {
	entries []record.Entry
	record  *record.Record
}

func objectOf(v record.Value) object { return object{v.Map(), v.Record()} }

func (o object) size() int {
	if o.record != nil {
		return len(o.record.Values)
	}
	return len(o.entries)
}

func (o object) key(i int) string {
	if o.record != nil {
		return o.record.Schema.Fields[i].Name
	}
	return o.entries[i].Key
}

func (o object) value(i int) record.Value {
	if o.record != nil {
		return o.record.Values[i]
	}
	return o.entries[i].Value
}

// copyEntries returns entries that may be changed, with room for more.
func (o object) copyEntries(room int) []record.Entry {
	entries := make([]record.Entry, o.size(), o.size()+room)
	for i := range entries {
		entries[i] = record.Entry{Key: o.key(i), Value: o.value(i)}
	}
	return entries
}

// search returns the position of key, or -1. It looks from likely on first, since specs mostly list keys in the order
// of the data.
func (o object) search(key string, likely int) int {
	for i := likely; i < o.size(); i++ {
		if o.key(i) == key {
			return i
		}
	}
	for i := range min(likely, o.size()) {
		if o.key(i) == key {
			return i
		}
	}
	return -1
}

// wide is the size from which an object gets an index, so that a lookup for each of its keys is not quadratic.
const wide = 256

// identity tells one container from another. Within an Apply the keys of one never move.
type identity struct {
	record *record.Record
	entry  *record.Entry
	item   *record.Value
	size   int
}

func identityOf(v record.Value) identity {
	if entries := v.Map(); len(entries) > 0 {
		return identity{entry: &entries[0], size: len(entries)}
	}
	if items := v.Array(); len(items) > 0 {
		return identity{item: &items[0], size: len(items)}
	}
	return identity{record: v.Record()}
}

// find is search for an object of any size.
func (m *machine) find(v record.Value, key string, likely int) int {
	o := objectOf(v)
	if o.size() < wide {
		return o.search(key, likely)
	}
	index := m.indexes[identityOf(v)]
	if index == nil {
		const kept = 16
		if m.indexes == nil || len(m.indexes) == kept {
			m.indexes = map[identity]map[string]int{}
		}
		m.spend(o.size())
		index = make(map[string]int, o.size())
		for i := range o.size() {
			index[o.key(i)] = i
		}
		m.indexes[identityOf(v)] = index
	}
	if i, ok := index[key]; ok {
		return i
	}
	return -1
}

// sizeOf returns how many children a list or an object has.
func sizeOf(v record.Value) int { return len(v.Array()) + objectOf(v).size() }

// childOf returns a child of a list or an object. The key of an item is its index.
func childOf(v record.Value, i int) (string, record.Value) {
	if isList(v) {
		return strconv.Itoa(i), v.Array()[i]
	}
	o := objectOf(v)
	return o.key(i), o.value(i)
}

// rebuilt returns a list or an object with what change makes of each child, and any other value as it is.
func (m *machine) rebuilt(v record.Value, change func(i int, key string, child record.Value) (_ record.Value, keep bool)) record.Value {
	m.spend(sizeOf(v))
	switch {
	case isList(v):
		items := make([]record.Value, 0, len(v.Array()))
		for i, item := range v.Array() {
			if item, keep := change(i, "", item); keep {
				items = append(items, item)
			}
		}
		return record.Array(items)
	case isObject(v):
		o := objectOf(v)
		entries := m.newEntries(o.size())
		for i := range o.size() {
			if child, keep := change(i, o.key(i), o.value(i)); keep {
				entries = append(entries, record.Entry{Key: o.key(i), Value: child})
			}
		}
		return record.Map(entries)
	}
	return v
}

// padded returns a copy of items with nulls added, if that is needed to reach size.
func (m *machine) padded(items []record.Value, size int) []record.Value {
	missing := max(size-len(items), 0)
	m.reserve(missing)
	m.spend(len(items))
	return slices.Grow(slices.Clone(items), missing)[:len(items)+missing]
}

// parseIndex reads a position in a list. As in Java, one past 32 bits is none.
func parseIndex(text string) (int, bool) {
	if text == "" || text[0] > '9' { // spares the error's allocation for nearly every name
		return -1, false
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return -1, false
	}
	return int(n), true
}
