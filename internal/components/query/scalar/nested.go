package scalar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

func nestedFunctions() map[string]function {
	all := map[string]function{
		"ITEM":  {least: 2, most: 2, body: item},
		"FIELD": {least: 2, most: 2, body: func(args []value) (value, error) { return Member(args[0], args[1].Text()) }},
		"CARDINALITY": {least: 1, most: 1, body: func(args []value) (value, error) {
			n, err := cardinality(args[0])
			return record.Int(int64(n)), err
		}},
		"IS EMPTY": {least: 1, most: 1, body: func(args []value) (value, error) {
			n, err := cardinality(args[0])
			return record.Bool(n == 0), err
		}},
		"ELEMENT": {least: 1, most: 1, body: func(args []value) (value, error) {
			if n := len(args[0].Array()); n > 1 {
				return null, fmt.Errorf("ELEMENT needs an array of one item, and this has %d", n)
			}
			return item([]value{args[0], record.Int(1)})
		}},
		"ARRAY": takingNull(1, many, func(args []value) (value, error) { return record.Array(slices.Clone(args)), nil }),
		"MAP":   takingNull(2, many, newMap),
	}
	addPathFunctions(all)
	return all
}

// FieldIndex finds a field by its exact name, or else without regard to case. It returns -1 if there is none.
func FieldIndex(schema *record.Schema, name string) int {
	found := -1
	for i := range schema.Fields {
		if have := schema.Fields[i].Name; have == name {
			return i
		} else if found < 0 && strings.EqualFold(have, name) {
			found = i
		}
	}
	return found
}

// Member returns a field of a record, or the value of a map under exactly that key. One that is not there is null.
func Member(v record.Value, name string) (record.Value, error) {
	switch v.Kind() {
	case record.KindRecord:
		if i := FieldIndex(v.Record().Schema, name); i >= 0 {
			return v.Record().Values[i], nil
		}
	case record.KindMap:
		if i := slices.IndexFunc(v.Map(), func(e record.Entry) bool { return e.Key == name }); i >= 0 {
			return v.Map()[i].Value, nil
		}
	default:
		return null, fmt.Errorf("%s has no field %q, since it is no record or map", convert.Describe(v), name)
	}
	return null, nil
}

// item counts from 1, and is null past the end.
func item(args []value) (value, error) {
	if FamilyOf(args[0]) == familyRecord {
		name, err := toText(args[1])
		if err != nil {
			return null, err
		}
		return Member(args[0], name)
	}
	if args[0].Kind() != record.KindArray {
		return null, fmt.Errorf("%s is no array, map or record", convert.Describe(args[0]))
	}
	n, err := toInt(args[1])
	if items := args[0].Array(); 1 <= n && n <= int64(len(items)) {
		return items[n-1], nil
	}
	return null, err
}

func cardinality(v value) (int, error) {
	if v.Kind() == record.KindArray {
		return len(v.Array()), nil
	}
	entries, ok := convert.Entries(v)
	if !ok {
		return 0, fmt.Errorf("%s is no array, map or record", convert.Describe(v))
	}
	return len(entries), nil
}

func newMap(args []value) (value, error) {
	if len(args)%2 == 1 {
		return null, errors.New("MAP takes keys and values in pairs")
	}
	var entries []record.Entry
	for pair := range slices.Chunk(args, 2) {
		key, err := toText(pair[0])
		if err != nil || isNull(pair[0]) {
			return null, fmt.Errorf("%s cannot be the key of a MAP", convert.Describe(pair[0]))
		}
		entries = slices.DeleteFunc(entries, func(e record.Entry) bool { return e.Key == key })
		entries = append(entries, record.Entry{Key: key, Value: pair[1]})
	}
	return record.Map(entries), nil
}
