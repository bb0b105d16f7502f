package recordpath_test

import (
	"testing"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

const orderSchema = `{"type": "record", "name": "order", "fields": [
	{"name": "id", "type": "long", "aliases": ["key"]},
	{"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
	{"name": "ratio", "type": "float"},
	{"name": "day", "type": {"type": "int", "logicalType": "date"}},
	{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
	{"name": "raw", "type": "bytes"},
	{"name": "tags", "type": {"type": "map", "values": "string"}},
	{"name": "lines", "type": {"type": "array", "items": {"type": "record", "name": "line", "fields": [{"name": "qty", "type": "int"}]}}},
	{"name": "note", "type": ["null", "line"]}]}`

// order has a declared schema, with the kinds that JSON alone lacks.
func order(t testing.TB) record.Record {
	schema, err := avro.Parse(orderSchema)
	if err != nil {
		t.Fatal(err)
	}
	return readIn(t, schema.Record, `{"id": 9007199254740993, "price": 10, "ratio": 0.1, "day": "2024-03-01",
		"at": "2024-03-01T23:30:00.000001Z", "raw": [104, -1], "tags": {"a": "x", "b": "y"}, "lines": [{"qty": 1}, {"qty": 2}], "note": null}`)
}

var readers = json.NewReaders(json.ReadOptions{MaxRecordBytes: 64 << 20, MaxStringBytes: 64 << 20})

func read(t testing.TB, text string) record.Record { return readIn(t, nil, text) }

func readIn(t testing.TB, schema *record.Schema, text string) record.Record {
	t.Helper()
	reader := readers.Open(record.Input{Data: []byte(text)}, schema)
	defer reader.Close() //nolint:errcheck // it was only read
	r, err := reader.Next()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func compile(t testing.TB, text string) *recordpath.Path {
	t.Helper()
	path, err := recordpath.Compile(text)
	if err != nil {
		t.Fatalf("%.100s: %v", text, err)
	}
	return path
}

func show(v record.Value) string {
	text, err := (&convert.JSONStyle{Scientific: true}).Append(nil, v)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func showRecord(r record.Record) string { return show(record.Nested(&r)) }

// answer returns the selected values as JSON, or the fault.
func answer(text string, r record.Record) string {
	path, err := recordpath.Compile(text)
	if err != nil {
		return err.Error()
	}
	fields, err := path.Select(nil, r)
	if err != nil {
		return err.Error()
	}
	values := make([]record.Value, len(fields))
	for i, f := range fields {
		values[i] = f.Value
	}
	return show(record.Array(values))
}

func wantAnswers(t *testing.T, r record.Record, answers map[string]string) {
	t.Helper()
	for path, want := range answers {
		if got := answer(path, r); got != want {
			t.Errorf("%.100s\n got %.300s\nwant %s", path, got, want)
		}
	}
}
