package convert

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// Merger finds one schema that fits many records. The zero value is ready to use.
//
// Fields keep the order in which they first appeared, and are all nullable. An integer beside a decimal widens to a
// decimal; any other mix of kinds becomes a choice, so that 7 and "007" both stay what they are.
type Merger struct {
	// sole is the one schema added so far. It is taken apart only when something else arrives.
	sole   *record.Schema
	last   *record.Schema
	fields []*mergedField
	byName map[string]*mergedField
}

type mergedField struct {
	name string
	mergedType
	ifAlwaysNull record.Type
}

// mergedType gathers the types seen in one place.
type mergedType struct {
	kinds          []record.Type // one for each kind, without its inner types
	items, entries *mergedType
	nested         *Merger
}

// Add widens the schema to fit r. A schema that was declared counts whole; an inferred one counts by r's values,
// and gives its own type only to a field that is always null.
func (m *Merger) Add(r record.Record) {
	if r.Schema != nil && (r.Schema.Avro != "" || r.Schema.Name != "") {
		m.AddSchema(r.Schema)
		return
	}
	m.AddValues(r)
	for i, v := range r.Values {
		if v.Kind() != record.KindNull {
			continue
		}
		if own := &r.Schema.Fields[i]; isScalar(own.Type.Kind) {
			m.field(own.Name, i).ifAlwaysNull = own.Type
		}
	}
}

func isScalar(kind record.Kind) bool {
	return !slices.Contains([]record.Kind{record.KindNull, record.KindArray, record.KindMap, record.KindRecord, record.KindChoice}, kind)
}

// AddValues widens the schema to fit the values of r, whatever r's own schema says of their types.
func (m *Merger) AddValues(r record.Record) {
	m.expand(nil)
	for i, v := range r.Values {
		m.field(r.Schema.Fields[i].Name, i).addValue(v)
	}
}

// AddSchema widens the schema to fit every record of s.
func (m *Merger) AddSchema(s *record.Schema) { m.addSchema(s, nil) }

// addSchema is given the schemas that it is inside of, since a schema may contain itself.
func (m *Merger) addSchema(s *record.Schema, outer []*record.Schema) {
	switch {
	case s == nil || s == m.last:
	case m.sole == nil && m.byName == nil:
		m.sole, m.last = s, s
	case !slices.Contains(outer, s):
		m.expand(outer)
		m.addFields(s, outer)
		m.last = s
	}
}

func (m *Merger) expand(outer []*record.Schema) {
	if m.byName == nil {
		m.byName = map[string]*mergedField{}
	}
	if sole := m.sole; sole != nil {
		m.sole = nil
		m.addFields(sole, outer)
	}
}

func (m *Merger) addFields(s *record.Schema, outer []*record.Schema) {
	outer = append(outer, s)
	for i := range s.Fields {
		m.field(s.Fields[i].Name, i).addType(&s.Fields[i].Type, outer)
	}
}

func (m *Merger) field(name string, likely int) *mergedField {
	if likely < len(m.fields) && m.fields[likely].name == name {
		return m.fields[likely]
	}
	field := m.byName[name]
	if field == nil {
		field = &mergedField{name: strings.Clone(name)}
		m.fields, m.byName[field.name] = append(m.fields, field), field
	}
	return field
}

// Schema returns the schema so far.
func (m *Merger) Schema() *record.Schema {
	if m.sole != nil {
		return m.sole
	}
	schema := &record.Schema{Fields: make([]record.Field, len(m.fields))}
	for i, field := range m.fields {
		schema.Fields[i] = record.Field{Name: field.name, Type: field.result(), Nullable: true}
		if len(field.kinds) == 0 {
			schema.Fields[i].Type = field.ifAlwaysNull
		}
	}
	return schema
}

// TypeOf returns the type of v. That of a number or time has no precision, so that it fits the next one too.
func TypeOf(v record.Value) record.Type {
	switch v.Kind() {
	case record.KindRecord:
		return record.Type{Kind: record.KindRecord, Schema: v.Record().Schema}
	case record.KindArray, record.KindMap:
		var merged mergedType
		merged.addValue(v)
		return merged.result()
	default:
		return record.Type{Kind: v.Kind()}
	}
}

func (t *mergedType) addValue(v record.Value) {
	own := record.Type{Kind: v.Kind()}
	switch v.Kind() {
	case record.KindInt:
		own.Precision = 64
	case record.KindFloat:
		_, own.Precision = v.Float()
	case record.KindDecimal:
		own.Precision = 1 // an absurd number is refused when written, and must not widen the type of the rest
		if d, ok := digitsOf(v); ok && d.before()+d.scale() <= MaxDigits/2 {
			own.Precision, own.Scale = max(d.before()+d.scale(), 1), d.scale()
		}
	case record.KindTime, record.KindDateTime, record.KindInstant:
		own.Precision = max(fractionDigits(v), 6)
	case record.KindArray:
		items := ensure(&t.items)
		for _, item := range v.Array() {
			items.addValue(item)
		}
	case record.KindMap:
		entries := ensure(&t.entries)
		for _, entry := range v.Map() {
			entries.addValue(entry.Value)
		}
	case record.KindRecord:
		ensure(&t.nested).AddValues(*v.Record())
	}
	t.addKind(&own)
}

func (t *mergedType) addType(other *record.Type, outer []*record.Schema) {
	switch {
	case other == nil:
		return
	case other.Kind == record.KindChoice:
		for i := range other.Choices {
			t.addType(&other.Choices[i], outer)
		}
		return
	case other.Kind == record.KindArray:
		ensure(&t.items).addType(other.Element, outer)
	case other.Kind == record.KindMap:
		ensure(&t.entries).addType(other.Element, outer)
	case other.Kind == record.KindRecord:
		ensure(&t.nested).addSchema(other.Schema, outer)
	}
	t.addKind(other)
}

func (t *mergedType) addKind(other *record.Type) {
	if other.Kind == record.KindNull {
		return
	}
	for i := range t.kinds {
		if have := &t.kinds[i]; have.Kind == other.Kind || exact(have.Kind) && exact(other.Kind) {
			widen(have, other)
			return
		}
	}
	t.kinds = append(t.kinds, *other)
}

func exact(kind record.Kind) bool { return kind == record.KindInt || kind == record.KindDecimal }

// widen makes have fit other too.
func widen(have, other *record.Type) {
	if !slices.Equal(have.Symbols, other.Symbols) {
		have.Symbols = nil
	}
	known := have.Precision > 0 && other.Precision > 0
	switch decimal := have.Kind == record.KindDecimal || other.Kind == record.KindDecimal; {
	case decimal && known:
		before, scale := max(wholeDigits(have), wholeDigits(other)), max(have.Scale, other.Scale)
		*have = record.Type{Kind: record.KindDecimal, Precision: before + scale, Scale: scale}
	case decimal:
		*have = record.Type{Kind: record.KindDecimal}
	case known:
		have.Precision = max(have.Precision, other.Precision)
	default:
		have.Precision = 0
	}
}

func wholeDigits(t *record.Type) int {
	if t.Kind == record.KindInt {
		return int64Digits
	}
	return t.Precision - t.Scale
}

func (t *mergedType) result() record.Type {
	kinds := slices.Clone(t.kinds)
	for i := range kinds {
		switch kind := &kinds[i]; kind.Kind {
		case record.KindArray:
			kind.Element = new(t.items.result())
		case record.KindMap:
			kind.Element = new(t.entries.result())
		case record.KindRecord:
			kind.Schema = t.nested.Schema()
		}
	}
	switch len(kinds) {
	case 0:
		return record.Type{}
	case 1:
		return kinds[0]
	}
	return record.Type{Kind: record.KindChoice, Choices: kinds}
}

func ensure[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
