package lookup

import (
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

const maxUnions = 1024

type schemaPair struct{ into, from *record.Schema }

// union is the schema of a record with the fields of a result, and the place in it of each of those.
type union struct {
	schema *record.Schema
	places []int
}

func newUnion(into, from *record.Schema) *union {
	fields := slices.Clone(into.Fields)
	places := make([]int, len(from.Fields))
	for i, field := range from.Fields {
		field.Nullable = true // a record that did not match may share the output
		if places[i] = slices.IndexFunc(fields, func(f record.Field) bool { return f.Name == field.Name }); places[i] < 0 {
			places[i], fields = len(fields), append(fields, field)
		}
		fields[places[i]] = field
	}
	return &union{&record.Schema{Name: into.Name, Namespace: into.Namespace, Fields: fields}, places}
}

// withFields returns a copy of into with the fields of from, which replace those of the same name.
func (p *LookupRecord) withFields(into, from *record.Record) *record.Record {
	pair := schemaPair{into.Schema, from.Schema}
	u, known := p.unions.Get(pair)
	if !known {
		u = newUnion(into.Schema, from.Schema)
		p.unions.Put(pair, u)
	}
	values := make([]record.Value, len(u.schema.Fields))
	copy(values, into.Values)
	for i, place := range u.places {
		values[place] = from.Values[i]
	}
	return &record.Record{Schema: u.schema, Values: values}
}
