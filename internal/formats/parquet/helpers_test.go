package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type service struct{ *Readers }

func (s service) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	return s.Open(in)
}

func (s service) Excerpt(_ context.Context, in record.Input, r record.Record) ([]byte, error) {
	return s.Readers.Excerpt(in, r)
}

func read(content []byte, options ReadOptions) formattest.Outcome {
	return formattest.Read(service{NewReaders(options)}, record.Input{Data: content})
}

func write(options WriteOptions, records ...record.Record) []byte {
	var content bytes.Buffer
	w := NewWriters(1).Open(record.Output{To: &content}, records[0].Schema, options)
	for _, r := range records {
		must(0, w.Write(r))
	}
	must(w.Close())
	return content.Bytes()
}

func leafOf(name string, repetition format.FieldRepetitionType, physical format.Type) format.SchemaElement {
	e := named(name, repetition)
	e.Type = thrift.New(physical)
	return e
}

func groupOf(e format.SchemaElement, kids int32) format.SchemaElement {
	e.NumChildren = thrift.New(kids)
	return e
}

// entries is one column of a file that a test spells out, without the writer.
type entries struct {
	repetitions, definitions []byte // nil for a column without such levels
	values                   []byte
	count                    int
}

func int32s(values ...int32) []byte { return must(binary.Append(nil, binary.LittleEndian, values)) }

// spell returns a file whose root has one field, and whose columns each have one page.
func spell(rows int64, field []format.SchemaElement, columns []entries, edit func(*format.PageHeader, *format.FileMetaData)) []byte {
	footer := format.FileMetaData{Schema: slices.Concat([]format.SchemaElement{groupOf(named("r", format.Required), 1)}, field)}
	footer.RowGroups = []format.RowGroup{{NumRows: rows}}
	leaves := slices.DeleteFunc(slices.Clone(field), func(e format.SchemaElement) bool { return !e.Type.Valid })
	content := []byte(magic)
	for i, c := range columns {
		var page []byte
		for _, levels := range [][]byte{c.repetitions, c.definitions} {
			if levels != nil {
				page = append(page, int32s(int32(2*len(levels)))...)
			}
			for _, level := range levels {
				page = append(page, 1<<1, level) // a run of one
			}
		}
		page = append(page, c.values...)
		count := max(c.count, len(c.definitions))
		header := format.PageHeader{
			UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(page)),
			DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(count), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}),
		}
		footer.RowGroups[0].Columns = append(footer.RowGroups[0].Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type: leaves[i].Type.V, NumValues: int64(count), DataPageOffset: int64(len(content)), PathInSchema: []string{"a"}, Encoding: []format.Encoding{0},
		}})
		if edit != nil {
			edit(&header, &footer)
		}
		content = slices.Concat(content, must(marshal(&header)), page)
	}
	return withFooter(content, must(marshal(&footer)))
}

func withFooter(content, footer []byte) []byte {
	return slices.Concat(content, footer, int32s(int32(len(footer))), []byte(magic))
}

// wantRead also holds each record's excerpt to the record.
func wantRead(t *testing.T, content []byte, options ReadOptions, want string) {
	t.Helper()
	got := read(content, options)
	if shown := formattest.Show(got.Records...) + got.Reasons(); shown != want {
		t.Errorf("got %s, want %s", shown, want)
	}
	for _, r := range got.Records {
		again := read(must(NewReaders(options).Excerpt(record.Input{Data: content}, r)), options)
		if shown := formattest.Show(again.Records...) + again.Reasons(); shown != formattest.Show(r) {
			t.Errorf("the excerpt of %s is %s", formattest.Show(r), shown)
		}
	}
}
