package recordpath

import (
	"fmt"
	"iter"
	"slices"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

type operation uint8

const (
	leave operation = iota
	set
	remove
	rename
)

// edit is one change to make. A list of them is sorted by way, and has one operation.
type edit struct {
	way []*Field // from a field of the root down to the one to change
	op  operation
	to  Field
}

// groups yields each run of edits that pass through one field at a depth, and that field.
func groups(edits []edit, depth int) iter.Seq2[*Field, []edit] {
	return func(yield func(*Field, []edit) bool) {
		for len(edits) > 0 {
			f, n := edits[0].way[depth], 1
			for n < len(edits) && edits[n].way[depth].index == f.index {
				n++
			}
			if !yield(f, edits[:n]) {
				return
			}
			edits = edits[n:]
		}
	}
}

// outcome is what a group of edits makes of its field.
type outcome struct {
	to       Field // its name, and its value if changed is set
	changed  bool
	removed  bool
	reshaped bool // to.Type must replace the field's own
}

// resolve works out a group. Setting or removing a field makes the edits inside it moot.
func resolve(f *Field, edits []edit, depth int) (o outcome, err error) {
	name := f.key
	for ; len(edits) > 0 && len(edits[0].way) == depth+1; edits = edits[1:] {
		switch own := &edits[0]; own.op {
		case set:
			return outcome{to: Field{Name: name, Value: own.to.Value, Type: own.to.Type}, changed: true}, nil
		case remove:
			return outcome{removed: true}, nil
		default:
			name = own.to.Name
		}
	}
	if len(edits) > 0 {
		o, err = editInside(f, edits, depth+1)
	}
	o.to.Name = name
	return o, err
}

var noFields record.Schema

func editInside(f *Field, edits []edit, depth int) (o outcome, err error) {
	if f.Value.Kind() != record.KindRecord && !isNull(f.Value) {
		return editElements(f, edits, depth)
	}
	inner := &record.Record{Schema: &noFields}
	if r := f.Value.Record(); r != nil {
		inner.Schema, inner.Values = r.Schema, slices.Clone(r.Values)
	}
	before := inner.Schema
	if err := editRecord(inner, edits, depth); err != nil {
		return o, convert.InField(f.Name, err)
	}
	return outcome{to: Field{Value: record.Nested(inner)}, changed: true, reshaped: inner.Schema != before}, nil
}

// editRecord changes r, whose values are its own.
func editRecord(r *record.Record, edits []edit, depth int) error {
	removed := 0
	for f, group := range groups(edits, depth) {
		o, err := resolve(f, group, depth)
		if err != nil {
			return err
		}
		index := min(int(f.index)-removed, len(r.Values))
		switch {
		case o.removed:
			r.Schema, r.Values = withoutField(r.Schema, index), slices.Delete(r.Values, index, index+1)
			removed++
			continue
		case o.reshaped && index < len(r.Values):
			r.Schema, r.Values[index] = withType(r.Schema, index, o.to), o.to.Value
		case o.changed:
			setField(r, index, f.key, o.to)
		}
		if o.to.Name != f.key {
			if _, taken := r.Get(o.to.Name); taken {
				return errTaken(f.key, o.to.Name)
			}
			r.Schema = withName(r.Schema, index, o.to.Name)
		}
	}
	return nil
}

func errTaken(old, name string) error {
	return fmt.Errorf("%q cannot be renamed to %q, which is already there", old, name)
}

// setField changes or adds one of r's own values.
func setField(r *record.Record, index int, name string, to Field) {
	to.Value = present(to.Value)
	if index == len(r.Values) {
		r.Schema, r.Values = withField(r.Schema, name, to), append(r.Values, to.Value)
		return
	}
	if !describes(&r.Schema.Fields[index], to.Value) {
		r.Schema = withType(r.Schema, index, to)
	}
	r.Values[index] = to.Value
}

// editElements changes a copy of an array or a map. Bytes become an array.
func editElements(f *Field, edits []edit, depth int) (outcome, error) {
	count := elementCount(f.Value)
	entries := make([]record.Entry, 0, count+1)
	next := 0
	copyUpTo := func(end int) {
		for ; next < min(end, count); next++ {
			element := elementOf(f, next)
			entries = append(entries, record.Entry{Key: element.key, Value: element.Value})
		}
	}
	result := outcome{changed: true}
	for element, group := range groups(edits, depth) {
		o, err := resolve(element, group, depth)
		if err != nil {
			return result, err
		}
		copyUpTo(int(element.index))
		next++
		if o.removed {
			continue
		}
		if !o.changed {
			o.to.Value = element.Value
		}
		taken := func(e record.Entry) bool { return e.Key == o.to.Name }
		if o.to.Name != element.key && (slices.ContainsFunc(entries, taken) || slices.ContainsFunc(f.Value.Map(), taken)) {
			return result, errTaken(element.key, o.to.Name)
		}
		entries = append(entries, record.Entry{Key: o.to.Name, Value: present(o.to.Value)})
		result.reshaped = result.reshaped || o.reshaped
	}
	copyUpTo(count)
	if result.to.Value = record.Map(entries); f.Value.Kind() != record.KindMap {
		items := make([]record.Value, len(entries))
		for i := range entries {
			items[i] = entries[i].Value
		}
		result.to.Value = record.Array(items)
	}
	return result, nil
}
