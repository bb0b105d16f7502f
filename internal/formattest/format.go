// Package formattest holds the contract that every record format keeps, and the means to test readers and writers.
package formattest

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Format is a writer, and a reader for what it writes. Both find the schema in the attribute avro.schema, if they ask.
// A format that Weir only reads, or only writes, gives a test's own service for the other side.
type Format struct {
	Writer record.WriterService
	Reader record.ReaderService
	Data
	// Same compares a record that was read with the one written. Nil wants equal types and values.
	Same func(got, want record.Record) bool

	// ReadOnly says that Writer is the test's own, so the rules for writers do not apply.
	ReadOnly bool
	// Unframed says that nothing marks a record's end, so content that is cut may end in a shorter record.
	Unframed bool
	// Except names rules that the format cannot keep, with the reason, which its documentation must give too.
	Except map[string]string
}

// SameJSON is Format.Same for a reader without a schema, which gives a value back only as its text.
func SameJSON(got, want record.Record) bool { return plain(got) == plain(want) }

func plain(r record.Record) string { return string(must(new(convert.JSONStyle).AppendRecord(nil, &r))) }

// Contract holds a format to every rule.
func Contract(t *testing.T, f Format) {
	known := 0
	for _, r := range rules {
		if why, excepted := f.Except[r.name]; excepted {
			t.Logf("%s does not apply: %s", r.name, why)
			known++
		} else if !r.ofWriters || !f.ReadOnly {
			t.Run(r.name, func(t *testing.T) { r.check(t, f) })
		}
	}
	if known != len(f.Except) {
		t.Errorf("an unknown rule is among %v", f.Except)
	}
}

type schemaAttribute struct{ *record.Schema }

func (a schemaAttribute) Lookup(name string) (string, bool) {
	if name != "avro.schema" {
		return "", false
	}
	return a.Avro, true
}

func (f Format) open(to io.Writer, schema *record.Schema) record.Writer {
	return must(f.Writer.NewWriter(context.Background(), record.Output{
		To: to, Attributes: schemaAttribute{schema}, Schema: func() (*record.Schema, error) { return schema, nil },
	}))
}

func (f Format) write(schema *record.Schema, records ...record.Record) string {
	var content strings.Builder
	writer := f.open(&content, schema)
	for _, r := range records {
		must(0, writer.Write(r))
	}
	must(writer.Close())
	return content.String()
}

func (f Format) read(schema *record.Schema, in record.Input) Outcome {
	in.Attributes = schemaAttribute{schema}
	return Read(f.Reader, in)
}

func (f Format) same(got, want record.Record) bool {
	if f.Same != nil {
		return f.Same(got, want)
	}
	return SameJSON(got, want) && convert.EqualRecords(&got, &want)
}

func (f Format) wantRecords(t rapid.TB, got Outcome, want ...record.Record) {
	t.Helper()
	if got.Reasons() != "" || !slices.EqualFunc(got.Records, want, f.same) {
		t.Fatalf("got  %.2000s\nwant %.2000s\n%s", Show(got.Records...), Show(want...), got.Reasons())
	}
}

const flatFields = `{"name":"id","type":"long"}, {"name":"note","type":"string"}`

var (
	flatSchema   = must(avro.Parse(`{"type":"record","name":"sample","fields":[` + flatFields + `]}`)).Record
	nestedSchema = must(avro.Parse(`{"type":"record","name":"sample","fields":[` + flatFields + `, {"name":"parts","type":
		{"type":"array","items":{"type":"record","name":"part","fields":[{"name":"n","type":"long"}]}}}]}`)).Record
)

// SampleSchema is the schema of Sample.
func (d Data) SampleSchema() *record.Schema {
	if d.Flat {
		return flatSchema
	}
	return nestedSchema
}

// Sample returns a record with the fields id and note and, unless the data is flat, parts.
func (d Data) Sample(id int, note string) record.Record {
	r := record.Record{Schema: d.SampleSchema(), Values: []record.Value{record.Int(int64(id)), record.String(note)}}
	if !d.Flat {
		part := &record.Record{Schema: nestedSchema.Fields[2].Type.Element.Schema, Values: []record.Value{record.Int(int64(-id))}}
		r.Values = append(r.Values, record.Array([]record.Value{record.Nested(part), record.Nested(part)}))
	}
	return r
}

// Samples returns records of differing lengths.
func (d Data) Samples(count int) (records []record.Record) {
	for id := range count {
		records = append(records, d.Sample(id, "n"+strings.Repeat("é\"", id%50)))
	}
	return records
}
