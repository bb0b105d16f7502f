package engine

import (
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

// column is one column of a result. A * is a single column that holds whole records, so it need not know their fields.
type column struct {
	name   string
	star   bool
	padded bool // an outer join may leave the * without a record
	// tables has those whose records a * holds, or the one whose field this is, untouched.
	tables []int
	field  string
	stated record.Type // by a CAST
}

// isWhole tells whether each result is one of the input's records.
func isWhole(columns []column) bool {
	return len(columns) == 1 && columns[0].star && !columns[0].padded && len(columns[0].tables) == 1
}

// resultNames spreads each * by the schema in its place. As in Calcite, a second id becomes id0.
func resultNames(columns []column, schemas []*record.Schema) []string {
	var names []string
	for i, c := range columns {
		if !c.star {
			names = append(names, c.name)
			continue
		}
		for j := range schemas[i].Fields {
			names = append(names, schemas[i].Fields[j].Name)
		}
	}
	taken, given := make(map[string]bool, len(names)), make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	for i, name := range names {
		for n := 0; given[name] && taken[names[i]]; n++ {
			names[i] = name + strconv.Itoa(n)
		}
		taken[names[i]], given[name] = true, true
	}
	return names
}

// builder gives results of one shape the same schema.
type builder struct {
	shapes *shape.Cache
	last   *record.Schema
}

func (b *builder) record(names []string, values []record.Value, origin *record.Origin) record.Record {
	if !shape.Matches(b.last, names, values) {
		b.last = b.shapes.Schema(names, values)
	}
	return record.Record{Schema: b.last, Values: values, Origin: origin}
}

func widen(v record.Value) (record.Value, error) {
	if v.Kind() != record.KindInt {
		return v, nil
	}
	return record.Decimal(strconv.FormatInt(v.Int(), 10)), nil
}

// Decimals is the least room that a computed decimal has in the schema of a result.
type Decimals struct{ Precision, Scale int }

// tableSchemas returns, for each column that comes from tables, a schema that fits their records.
func tableSchemas(columns []column, schemaOf func(table int) (*record.Schema, error)) ([]*record.Schema, error) {
	schemas := make([]*record.Schema, len(columns))
	for i, c := range columns {
		var merger convert.Merger
		for _, table := range c.tables {
			schema, err := schemaOf(table)
			if err != nil {
				return nil, err
			}
			merger.AddSchema(schema)
		}
		schemas[i] = merger.Schema()
	}
	return schemas, nil
}

// resultSchema takes the type of an untouched field from its table, and that of a computed one from its values.
func resultSchema(columns []column, inputs []Input, rehearse func() (*record.Schema, error), least Decimals) (*record.Schema, error) {
	if isWhole(columns) {
		return inputs[columns[0].tables[0]].Schema()
	}
	known := make([]*record.Schema, len(inputs))
	schemas, err := tableSchemas(columns, func(table int) (_ *record.Schema, err error) {
		if known[table] == nil {
			known[table], err = inputs[table].Schema()
		}
		return known[table], err
	})
	if err != nil {
		return nil, err
	}
	seen := &record.Schema{}
	if slices.ContainsFunc(columns, func(c column) bool { return c.tables == nil }) {
		if seen, err = rehearse(); err != nil {
			return nil, err
		}
	}
	names, result := resultNames(columns, schemas), &record.Schema{}
	if known = slices.DeleteFunc(known, func(s *record.Schema) bool { return s == nil }); len(known) > 0 && allDeclared(known...) {
		result.Name = "nifiRecord" // writers take a schema without a name for a guess, and widen its types
	}
	add := func(t record.Type) {
		result.Fields = append(result.Fields, record.Field{Name: names[len(result.Fields)], Type: t, Nullable: true})
	}
	for i, c := range columns {
		switch {
		case c.star:
			for _, field := range schemas[i].Fields {
				add(field.Type)
			}
		case c.tables != nil:
			add(typeOf(schemas[i], c.field))
		default:
			add(computedType(c.stated, typeOf(seen, names[len(result.Fields)]), least))
		}
	}
	return result, nil
}

func typeOf(schema *record.Schema, name string) record.Type {
	if i := scalar.FieldIndex(schema, name); i >= 0 {
		return schema.Fields[i].Type
	}
	return record.Type{}
}

func computedType(stated, seen record.Type, least Decimals) record.Type {
	if stated.Precision > 0 || seen.Kind == record.KindNull {
		seen = stated
	}
	if seen.Kind == record.KindDecimal && stated.Precision == 0 {
		scale := max(seen.Scale, least.Scale)
		seen.Precision, seen.Scale = max(seen.Precision-seen.Scale+scale, least.Precision), scale
	}
	return seen
}
