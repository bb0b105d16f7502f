package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// layout gives an Avro schema the columns that Java's writer would, since Java's reader holds them to the Avro schema
// in the footer.
type layout struct {
	options  *WriteOptions
	elements []format.SchemaElement
	columns  int
	inside   []*record.Schema
	int96    []string // the paths that were found
	// departs says that a column is not what the Avro schema makes it, so the footer must not have that.
	departs bool
}

func layOut(schema *avro.Schema, options *WriteOptions) (*layout, error) {
	l := &layout{options: options}
	root := format.SchemaElement{Name: strings.TrimPrefix(schema.Record.Namespace+"."+schema.Record.Name, ".")}
	if err := l.record(root, schema.Layout(), "", 0); err != nil {
		return nil, err
	}
	for _, path := range options.Int96 {
		if !slices.Contains(l.int96, path) && l.columns > 0 {
			return nil, fmt.Errorf("INT96 Fields names %q, and the schema has no such field", path)
		}
	}
	return l, nil
}

func named(name string, repetition format.FieldRepetitionType) format.SchemaElement {
	return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition)}
}

func fieldOf(name string, t avro.Layout) format.SchemaElement {
	if t.Nullable() {
		return named(name, format.Optional)
	}
	return named(name, format.Required)
}

func annotated(e format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) format.SchemaElement {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
	return e
}

func (l *layout) group(e format.SchemaElement, kids int) {
	e.NumChildren = thrift.New(int32(kids))
	l.elements = append(l.elements, e)
}

// add lays out one type under the name and repetition that e has. path is that of its field, as INT96 Fields has it.
func (l *layout) add(e format.SchemaElement, t avro.Layout, path string, depth int) error {
	if depth > maxNesting {
		return errTooDeep
	}
	switch parts := t.Parts(); t.Type().Kind {
	case record.KindRecord:
		if len(parts) == 0 {
			return errors.New("it is a record without fields, which Parquet cannot hold")
		}
		return l.record(e, t, path+".", depth)
	case record.KindArray:
		l.group(annotated(e, &format.ListType{}, deprecated.List), 1)
		if l.options.OldLists {
			return l.add(named("array", format.Repeated), parts[0], path, depth+1)
		}
		l.group(named("list", format.Repeated), 1)
		return l.add(fieldOf("element", parts[0]), parts[0], path, depth+2)
	case record.KindMap:
		l.group(annotated(e, &format.MapType{}, deprecated.Map), 1)
		l.group(named("key_value", format.Repeated), 2)
		l.elements = append(l.elements, text(named("key", format.Required)))
		return l.add(fieldOf("value", parts[0]), parts[0], path, depth+2)
	case record.KindChoice:
		l.group(e, len(parts))
		for i, part := range parts {
			if err := l.add(named(memberName(i), format.Optional), part, path, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	if l.columns++; l.columns > maxColumns {
		return errTooManyColumns
	}
	if slices.Contains(l.options.Int96, path) {
		return l.addInt96(e, t, path)
	}
	l.elements = append(l.elements, leaf(e, t))
	l.departs = l.departs || t.Type().Kind == record.KindDecimal && t.Type().Precision == 0
	return nil
}

func (l *layout) record(e format.SchemaElement, t avro.Layout, prefix string, depth int) error {
	schema := t.Type().Schema
	if slices.Contains(l.inside, schema) {
		return fmt.Errorf("the record %s contains itself, which Parquet cannot hold", schema.Name)
	}
	l.inside = append(l.inside, schema)
	l.group(e, len(schema.Fields))
	for i, part := range t.Parts() {
		name := schema.Fields[i].Name
		if err := l.add(fieldOf(name, part), part, prefix+name, depth+1); err != nil {
			return convert.InField(name, err)
		}
	}
	l.inside = l.inside[:len(l.inside)-1]
	return nil
}

func (l *layout) addInt96(e format.SchemaElement, t avro.Layout, path string) error {
	size, _ := t.Fixed()
	switch kind := t.Type().Kind; {
	case kind == record.KindBytes && size == 12:
	case kind == record.KindInstant, kind == record.KindDateTime, kind == record.KindString:
		l.departs = true
	default:
		return fmt.Errorf("INT96 Fields names it, but its type is %s, and not a timestamp, text or a fixed of 12 bytes", kind)
	}
	e.Type = thrift.New(format.Int96)
	l.elements, l.int96 = append(l.elements, e), append(l.int96, path)
	return nil
}

func text(e format.SchemaElement) format.SchemaElement {
	e.Type = thrift.New(format.ByteArray)
	return annotated(e, &format.StringType{}, deprecated.UTF8)
}

func leaf(e format.SchemaElement, of avro.Layout) format.SchemaElement {
	t := of.Type()
	size, isFixed := of.Fixed()
	if e.Type = thrift.New(format.ByteArray); isFixed {
		e.Type.V, e.TypeLength = format.FixedLenByteArray, thrift.New(int32(size))
	}
	byWidth := func(narrow, wide format.Type, isNarrow bool) {
		if e.Type.V = wide; isNarrow {
			e.Type.V = narrow
		}
	}
	switch t.Kind {
	case record.KindNull:
		e.Type.V, e.LogicalType.Value = format.Int32, &format.NullType{}
	case record.KindBool:
		e.Type.V = format.Boolean
	case record.KindInt:
		byWidth(format.Int32, format.Int64, t.Precision == 32)
	case record.KindFloat:
		byWidth(format.Float, format.Double, t.Precision == 32)
	case record.KindString:
		if isFixed {
			e.LogicalType.Value = &format.UUIDType{}
			return e
		} else if t.Symbols != nil {
			return annotated(e, &format.EnumType{}, deprecated.Enum)
		}
		return text(e)
	case record.KindDecimal:
		if t.Precision == 0 { // each value has its own scale
			return text(e)
		}
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		return annotated(e, &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
	case record.KindDate:
		e.Type.V = format.Int32
		return annotated(e, &format.DateType{}, deprecated.Date)
	case record.KindTime:
		byWidth(format.Int32, format.Int64, t.Precision == 3)
		return annotated(e, &format.TimeType{Unit: unitOf(t.Precision)}, deprecated.TimeMillis+deprecated.ConvertedType(t.Precision/6))
	case record.KindDateTime, record.KindInstant:
		logical := &format.TimestampType{IsAdjustedToUTC: t.Kind == record.KindInstant, Unit: unitOf(t.Precision)}
		// The older annotation knows neither nanoseconds nor a time without a zone.
		if e.Type.V, e.LogicalType.Value = format.Int64, logical; logical.IsAdjustedToUTC && t.Precision <= 6 {
			return annotated(e, logical, deprecated.TimestampMillis+deprecated.ConvertedType(t.Precision/6))
		}
	}
	return e
}
