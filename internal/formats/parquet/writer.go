package parquet

import (
	"fmt"
	"io/fs"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

// WriteOptions says how to write.
type WriteOptions struct {
	Codec Codec
	// RowGroupBytes is the memory at which a row group ends, and PageBytes the plain size at which a page does.
	RowGroupBytes, PageBytes int
	// DictionaryBytes bounds each column's dictionary. With 0 there are none.
	DictionaryBytes int
	// Version2 writes the format's second kind of data page.
	Version2 bool
	// OldLists writes lists of two levels, which cannot hold a null.
	OldLists bool
	// Int96 has the dotted paths of the fields to write as INT96.
	Int96 []string
	// Widen is as in avro.Derive.
	Widen bool
}

// Writers makes writers that share their schemas. It is safe for concurrent use.
type Writers struct{ schemas *avro.Cache }

// NewWriters returns Writers that keep up to cacheSize compiled schemas.
func NewWriters(cacheSize int) *Writers { return &Writers{avro.NewCache(cacheSize, avro.ParseLax)} }

// Writer writes the records of one output.
type Writer struct {
	owner     *Writers
	out       record.Output
	options   WriteOptions
	schema    *record.Schema
	inherited bool
	compiled  *record.Schema // the Avro form of schema, from the first record on
	file      *fileWriter
	err       error
}

// Open starts to write. Without a schema, it takes that of the output, and refuses a record that does not fit that
// with record.ErrSchemaChanged.
func (ws *Writers) Open(out record.Output, schema *record.Schema, options WriteOptions) *Writer {
	return &Writer{owner: ws, out: out, options: options, schema: schema, inherited: schema == nil}
}

// begin settles the schema. The first record is zero if there is none.
func (w *Writer) begin(first record.Record) (err error) {
	if w.inherited {
		if w.schema, err = avro.Inherit(w.out, first); err != nil {
			return err
		}
	}
	text := avro.Derive(w.schema, w.options.Widen)
	parsed, err := w.owner.schemas.Get(text)
	var l *layout
	var t *tree
	if err == nil {
		l, err = layOut(parsed, &w.options)
	}
	if err == nil {
		t, err = newTree(l.elements, parsed.Record, false)
	}
	if err != nil {
		return fmt.Errorf("make a Parquet schema for the records: %w", err)
	}
	if l.departs {
		text = ""
	}
	w.compiled, w.file = parsed.Record, newFileWriter(w.out.To, t, text, w.options)
	return nil
}

// Write adds a record.
func (w *Writer) Write(r record.Record) error {
	if w.err == nil && w.file == nil {
		w.err = w.begin(r)
	}
	if w.err != nil {
		return w.err
	}
	if w.inherited && !avro.Holds(w.schema, w.compiled, &r) {
		return record.ErrSchemaChanged
	}
	return w.file.write(&r)
}

// Close writes the last row group and the footer.
func (w *Writer) Close() ([]record.Attribute, error) {
	if w.err == nil && w.file == nil {
		w.err = w.begin(record.Record{})
	}
	err := w.err
	if err == nil {
		err = w.file.close()
	}
	w.file, w.err = nil, fs.ErrClosed
	return []record.Attribute{{Name: "mime.type", Value: "application/parquet"}}, err
}

// Schema returns the schema of the output, once it is closed.
func (w *Writer) Schema() (*record.Schema, error) {
	if w.options.Widen && w.compiled != nil && w.schema.Name == "" {
		return w.compiled, nil // the inferred one may have a union that the output lacks
	}
	return w.schema, nil
}
