package records

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

// TestMain seeds the property tests. -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var plainTypes = []string{
	`"boolean"`, `"int"`, `"long"`, `"float"`, `"double"`, `"string"`, `"bytes"`,
	logical("int", "date"), logical("int", "time-millis"), logical("long", "time-micros"),
	logical("long", "timestamp-millis"), logical("long", "timestamp-micros"), logical("long", "timestamp-nanos"),
	logical("long", "local-timestamp-millis"), logical("long", "local-timestamp-micros"),
	`{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`,
	`{"type":"bytes","logicalType":"decimal","precision":45,"scale":0}`,
	`{"type":"fixed","name":"NAME","size":16,"logicalType":"decimal","precision":38,"scale":10}`,
	`{"type":"enum","name":"NAME","symbols":["s","m","l"]}`,
}

// drawSchema draws a schema with every type that a record can have.
func drawSchema(t *rapid.T) *record.Schema {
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
		case shape == 6:
			return `["string","null","long","boolean"]`
		case shape == 7 && depth < 3:
			text = `{"type":"array","items":` + drawType(depth+1) + `}`
		case shape == 8 && depth < 3:
			text = `{"type":"map","values":` + drawType(depth+1) + `}`
		case shape == 9 && depth < 3:
			text = drawRecord(depth + 1)
		default:
			text = strings.Replace(rapid.SampledFrom(plainTypes).Draw(t, "type"), "NAME", name(), 1)
		}
		if rapid.Bool().Draw(t, "nullable") {
			return `["null",` + text + `]`
		}
		return text
	}
	return must(avro.Parse(drawRecord(0))).Record
}

func drawRecords(t *rapid.T, schema *record.Schema) []record.Record {
	records := make([]record.Record, rapid.IntRange(0, 4).Draw(t, "records"))
	for i := range records {
		records[i] = drawRecord(t, schema)
	}
	return records
}

func drawRecord(t *rapid.T, schema *record.Schema) record.Record {
	r := record.Record{Schema: schema, Values: make([]record.Value, len(schema.Fields))}
	for i, field := range schema.Fields {
		if !field.Nullable || rapid.IntRange(0, 3).Draw(t, "null") > 0 {
			r.Values[i] = drawValue(t, &field.Type)
		}
	}
	return r
}

func drawValue(t *rapid.T, of *record.Type) record.Value {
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
		return record.String(rapid.String().Draw(t, "text"))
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
			items[i] = drawValue(t, of.Element)
		}
		return record.Array(items)
	case record.KindMap:
		var entries []record.Entry
		for i := range rapid.IntRange(0, 3).Draw(t, "entries") {
			entries = append(entries, record.Entry{Key: fmt.Sprint(i, ":", rapid.String().Draw(t, "key")), Value: drawValue(t, of.Element)})
		}
		return record.Map(entries)
	case record.KindRecord:
		return record.Nested(new(drawRecord(t, of.Schema)))
	default:
		return drawValue(t, &of.Choices[rapid.IntRange(0, len(of.Choices)-1).Draw(t, "choice")])
	}
}
