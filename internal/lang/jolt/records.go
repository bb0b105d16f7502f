package jolt

import (
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// ApplyToRecord appends to dst the records that the spec makes of r: one for an object, one for each object of a list,
// and none for null. The objects that it made or changed get their schemas from shapes.
func (s *Spec) ApplyToRecord(dst []record.Record, r record.Record, shapes *shape.Cache) ([]record.Record, error) {
	input := record.Nested(&r)
	m := machines.Get().(*machine)
	m.lends = true // no map that the spec makes outlives the typist
	result, err := s.applyOn(m, input)
	if err != nil {
		return dst, err
	}
	defer m.release()
	t := typist{shapes: shapes, input: input}
	made := result.Array()
	if !isList(result) {
		made = []record.Value{result}
	}
	all := dst
	for _, v := range made {
		switch {
		case v.Kind() == record.KindRecord:
			all = append(all, *v.Record())
		case v.Kind() == record.KindMap:
			all = append(all, t.record(v.Map()))
		case !isNull(v):
			return dst, fmt.Errorf("a record must be an object, and the spec made %s", describe(v))
		}
	}
	return all, nil
}

// typist turns into records the maps that a spec made. The input's own maps stay maps.
type typist struct {
	shapes *shape.Cache
	input  record.Value
	given  map[identity]bool // the input's maps, once they are needed
}

func (t *typist) record(entries []record.Entry) record.Record {
	var room [64]string
	names, values := room[:0], make([]record.Value, len(entries))
	for i, entry := range entries {
		names, values[i] = append(names, entry.Key), t.typed(entry.Value)
	}
	return record.Record{Schema: t.shapes.Schema(names, values), Values: values}
}

func (t *typist) typed(v record.Value) record.Value {
	switch v.Kind() {
	case record.KindMap:
		if t.given == nil {
			t.given = map[identity]bool{}
			t.findMaps(t.input)
		}
		if !t.given[identityOf(v)] {
			nested := t.record(v.Map())
			return record.Nested(&nested)
		}
	case record.KindArray:
		if slices.ContainsFunc(v.Array(), func(item record.Value) bool { return isList(item) || item.Kind() == record.KindMap }) {
			items := slices.Clone(v.Array())
			for i, item := range items {
				items[i] = t.typed(item)
			}
			return record.Array(items)
		}
	}
	return v
}

func (t *typist) findMaps(v record.Value) {
	if v.Kind() == record.KindMap {
		t.given[identityOf(v)] = true
	}
	for _, item := range v.Array() {
		t.findMaps(item)
	}
	for o, i := objectOf(v), 0; i < o.size(); i++ {
		t.findMaps(o.value(i))
	}
}
