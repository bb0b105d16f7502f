package recordpath

import (
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxDerivedFields bounds the schemas that are remembered. Past it they are forgotten, and those in use come back.
	maxDerivedFields = 32 << 10
	// maxVariants bounds the types remembered for one change to one schema.
	maxVariants = 16
)

// derivation is one change to one field of a schema. The index of a new field is the schema's length.
type derivation struct {
	from  *record.Schema
	name  string
	index int32
	op    operation
}

// derived remembers the results, so that records of one shape share one schema after an edit too.
var derived struct {
	sync.RWMutex
	schemas map[derivation][]*record.Schema
	fields  int
}

// describes tells whether a field can hold v as it is declared.
func describes(field *record.Field, v record.Value) bool {
	switch v.Kind() {
	case record.KindNull:
		return field.Nullable
	case record.KindRecord:
		// Fitting is not enough: a writer would fill in the fields that v lacks.
		return field.Type.Schema == v.Record().Schema
	default:
		return convert.Fits(v, &field.Type)
	}
}

func withField(from *record.Schema, name string, to Field) *record.Schema {
	t := typeOf(to, from)
	return derive(derivation{from, name, int32(len(from.Fields)), set}, &t, true)
}

func withType(from *record.Schema, index int, to Field) *record.Schema {
	field := &from.Fields[index]
	t := field.Type
	if !isNull(to.Value) {
		t = typeOf(to, from)
	}
	return derive(derivation{from, "", int32(index), set}, &t, field.Nullable || isNull(to.Value))
}

func withName(from *record.Schema, index int, name string) *record.Schema {
	return derive(derivation{from, name, int32(index), rename}, nil, false)
}

func withoutField(from *record.Schema, index int) *record.Schema {
	return derive(derivation{from, "", int32(index), remove}, nil, false)
}

// typeOf returns the type for a value in a schema. It keeps the schema that the records of an array share.
func typeOf(f Field, in *record.Schema) record.Type {
	if f.Type != nil && f.Value.Kind() != record.KindRecord && convert.Fits(f.Value, f.Type) {
		return *f.Type
	}
	if f.Value.Kind() == record.KindDecimal && in.Name != "" {
		return roomyDecimal(f.Value)
	}
	if items := f.Value.Array(); len(items) > 0 && items[0].Kind() == record.KindRecord {
		schema := items[0].Record().Schema
		if !slices.ContainsFunc(items, func(v record.Value) bool { return v.Record() == nil || v.Record().Schema != schema }) {
			return record.Type{Kind: record.KindArray, Element: &record.Type{Kind: record.KindRecord, Schema: schema}}
		}
	}
	return convert.TypeOf(f.Value)
}

// roomyDecimal returns the usual decimal(38, 9), or more where v needs it. A schema with a name counts as declared, so
// a writer takes its types as they are. They grow by large steps, so that there are few.
func roomyDecimal(v record.Value) record.Type {
	t := record.Type{Kind: record.KindDecimal, Precision: 38, Scale: 9}
	for !convert.Fits(v, &t) && t.Precision < convert.MaxDigits/2 {
		t.Precision, t.Scale = t.Precision+40, t.Scale+30
	}
	return t
}

// derive returns the schema that d makes. Only a field that is set takes t and nullable.
func derive(d derivation, t *record.Type, nullable bool) *record.Schema {
	derived.RLock()
	variants := derived.schemas[d]
	derived.RUnlock()
	for _, schema := range variants {
		if d.op != set || schema.Fields[d.index].Nullable == nullable && sameType(&schema.Fields[d.index].Type, t) {
			return schema
		}
	}
	d.name = strings.Clone(d.name) // or it could keep an input alive
	schema := d.build(t, nullable)

	derived.Lock()
	defer derived.Unlock()
	if derived.fields += len(schema.Fields) + len(d.from.Fields); derived.schemas == nil || derived.fields > maxDerivedFields {
		derived.schemas, derived.fields = map[derivation][]*record.Schema{}, 0
	}
	derived.schemas[d] = slices.Concat(variants[max(len(variants)+1-maxVariants, 0):], []*record.Schema{schema})
	return schema
}

// build leaves out the Avro text and the registry's id, which are no longer true.
func (d derivation) build(t *record.Type, nullable bool) *record.Schema {
	fields, i := slices.Clone(d.from.Fields), int(d.index)
	switch {
	case d.op == remove:
		fields = slices.Delete(fields, i, i+1)
	case d.op == rename:
		fields[i].Name, fields[i].Aliases = d.name, nil
	case i == len(fields):
		fields = append(fields, record.Field{Name: d.name, Type: *t, Nullable: nullable})
	default:
		fields[i].Type, fields[i].Nullable = *t, nullable
		if !convert.Fits(fields[i].Default, t) {
			fields[i].Default = record.Value{}
		}
	}
	return &record.Schema{Name: d.from.Name, Namespace: d.from.Namespace, Fields: fields}
}

func sameType(a, b *record.Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Precision == b.Precision && a.Scale == b.Scale && slices.Equal(a.Symbols, b.Symbols) &&
		sameType(a.Element, b.Element) && sameSchema(a.Schema, b.Schema) &&
		slices.EqualFunc(a.Choices, b.Choices, func(x, y record.Type) bool { return sameType(&x, &y) })
}

// sameSchema looks inside only those without a name, since one with a name may contain itself.
func sameSchema(a, b *record.Schema) bool {
	if a == b || a == nil || b == nil || a.Name != "" || b.Name != "" {
		return a == b
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(x, y record.Field) bool {
		return x.Name == y.Name && x.Nullable == y.Nullable && sameType(&x.Type, &y.Type)
	})
}
