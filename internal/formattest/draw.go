package formattest

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

// Seed makes the property tests of a package repeat. Call it from TestMain; -rapid.seed=0 then tries other cases.
func Seed() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Logical returns the text of an Avro logical type.
func Logical(base, name string) string { return `{"type":"` + base + `","logicalType":"` + name + `"}` }

// Data says which records a format can hold. The zero value is all.
type Data struct {
	Flat     bool // no lists, maps or nested records
	NoUnions bool // no field of several types
	NoMaps   bool
	Types    func(avroType string) bool // which of the plain types; nil is all
	Values   func(v record.Value) bool  // which values, at any depth; nil is all
	Text     *rapid.Generator[string]   // strings and map keys; nil is any text
}

var plainTypes = []string{
	`"boolean"`, `"int"`, `"long"`, `"float"`, `"double"`, `"string"`, `"bytes"`,
	Logical("int", "date"), Logical("int", "time-millis"), Logical("long", "time-micros"),
	Logical("long", "timestamp-millis"), Logical("long", "timestamp-micros"), Logical("long", "timestamp-nanos"),
	Logical("long", "local-timestamp-millis"), Logical("long", "local-timestamp-micros"),
	`{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`,
	`{"type":"bytes","logicalType":"decimal","precision":45,"scale":0}`,
	`{"type":"fixed","name":"NAME","size":16,"logicalType":"decimal","precision":38,"scale":10}`,
	`{"type":"enum","name":"NAME","symbols":["s","m","l"]}`,
}

// Schema draws a schema.
func (d Data) Schema(t *rapid.T) *record.Schema {
	types := slices.DeleteFunc(slices.Clone(plainTypes), func(text string) bool { return d.Types != nil && !d.Types(text) })
	names := 0
	name := func() string { names++; return fmt.Sprint("t", names) }
	var drawRecord, drawType func(depth int) string
	drawRecord = func(depth int) string {
		fields := []string{`{"name":"id","type":"long"}`}
		for i := range rapid.IntRange(0, 6).Draw(t, "fields") {
			fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":%s}`, i, drawType(depth)))
		}
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name(), strings.Join(fields, ","))
	}
	drawType = func(depth int) (text string) {
		switch shape := rapid.IntRange(0, 9).Draw(t, "shape"); {
		case shape == 6 && !d.NoUnions:
			return `["string","null","long","boolean"]`
		case shape == 7 && depth < 3 && !d.Flat:
			text = `{"type":"array","items":` + drawType(depth+1) + `}`
		case shape == 8 && depth < 3 && !d.Flat && !d.NoMaps:
			text = `{"type":"map","values":` + drawType(depth+1) + `}`
		case shape == 9 && depth < 3 && !d.Flat:
			text = drawRecord(depth + 1)
		default:
			text = strings.Replace(rapid.SampledFrom(types).Draw(t, "type"), "NAME", name(), 1)
		}
		if rapid.Bool().Draw(t, "nullable") {
			return `["null",` + text + `]`
		}
		return text
	}
	return must(avro.Parse(drawRecord(0))).Record
}

// Records draws up to four records.
func (d Data) Records(t *rapid.T, schema *record.Schema) []record.Record {
	records := make([]record.Record, rapid.IntRange(0, 4).Draw(t, "records"))
	for i := range records {
		records[i] = d.Record(t, schema)
	}
	return records
}

// Record draws one record.
func (d Data) Record(t *rapid.T, schema *record.Schema) record.Record {
	r := record.Record{Schema: schema, Values: make([]record.Value, len(schema.Fields))}
	for i, field := range schema.Fields {
		if !field.Nullable || rapid.IntRange(0, 3).Draw(t, "null") > 0 {
			r.Values[i] = d.value(t, &field.Type)
		}
	}
	return r
}

func (d Data) value(t *rapid.T, of *record.Type) record.Value {
	if d.Values == nil {
		return d.anyValue(t, of)
	}
	return rapid.Custom(func(t *rapid.T) record.Value { return d.anyValue(t, of) }).Filter(d.Values).Draw(t, "value")
}

func (d Data) anyValue(t *rapid.T, of *record.Type) record.Value {
	text := cmp.Or(d.Text, rapid.String())
	unit := time.Duration(math.Pow10(9 - of.Precision))
	moment := func() time.Time {
		const centuries = 200 * 365 * 24 * time.Hour
		return time.Unix(0, rapid.Int64Range(-int64(centuries), int64(centuries)).Draw(t, "nanos")).UTC()
	}
	switch of.Kind {
	case record.KindBool:
		return record.Bool(rapid.Bool().Draw(t, "bool"))
	case record.KindInt:
		return record.Int(rapid.Int64Range(math.MinInt64>>(64-of.Precision), math.MaxInt64>>(64-of.Precision)).Draw(t, "int"))
	case record.KindFloat:
		if of.Precision == 32 {
			return record.Float(float64(rapid.Float32().Draw(t, "float")), 32)
		}
		return record.Float(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1)})).Draw(t, "double"), 64)
	case record.KindDecimal:
		digits := rapid.StringMatching(fmt.Sprintf(`-?[0-9]{1,%d}`, of.Precision)).Draw(t, "digits")
		number, _ := new(big.Rat).SetString(fmt.Sprintf("%se-%d", digits, of.Scale))
		return record.Decimal(number.FloatString(of.Scale))
	case record.KindString:
		if of.Symbols != nil {
			return record.String(rapid.SampledFrom(of.Symbols).Draw(t, "symbol"))
		}
		return record.String(text.Draw(t, "text"))
	case record.KindBytes:
		return record.Bytes(rapid.SliceOfN(rapid.Byte(), 0, 9).Draw(t, "bytes"))
	case record.KindDate:
		return record.Date(moment())
	case record.KindTime:
		return record.Time(time.Duration(rapid.Int64Range(0, int64(24*time.Hour)-1).Draw(t, "time")).Truncate(unit))
	case record.KindDateTime:
		return record.DateTime(moment().Truncate(unit))
	case record.KindInstant:
		return record.Instant(moment().Truncate(unit))
	case record.KindArray:
		items := make([]record.Value, rapid.IntRange(0, 3).Draw(t, "items"))
		for i := range items {
			items[i] = d.value(t, of.Element)
		}
		return record.Array(items)
	case record.KindMap:
		var entries []record.Entry
		for i := range rapid.IntRange(0, 3).Draw(t, "entries") {
			entries = append(entries, record.Entry{Key: fmt.Sprint("k", i, text.Draw(t, "key")), Value: d.value(t, of.Element)})
		}
		return record.Map(entries)
	case record.KindRecord:
		return record.Nested(new(d.Record(t, of.Schema)))
	default:
		return d.value(t, &of.Choices[rapid.IntRange(0, len(of.Choices)-1).Draw(t, "choice")])
	}
}
