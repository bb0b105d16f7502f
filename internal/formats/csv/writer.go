package csv

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const flushBytes = 64 << 10

// Writing is how to write one content.
type Writing struct {
	Dialect Dialect
	Charset charset.Charset
	Formats convert.Formats
	Quoting QuoteMode
	// DecimalMark is ',' for a decimal comma.
	DecimalMark       byte
	Header            bool
	TrailingSeparator bool
	ByteOrderMark     bool
	// EscapeFormulas puts an apostrophe before text that a spreadsheet would run.
	EscapeFormulas bool
}

type writer struct {
	printer
	to       io.WriteCloser
	findOut  func() (*record.Schema, error)
	schema   *record.Schema
	explicit bool
	started  bool

	from    *record.Schema // of the last record that was not in the schema
	columns []int          // the column of each of its fields, or -1
	values  []record.Value
	buffer  []byte
	err     error
}

// Open starts to write. Without a schema, the columns are those of out.Schema.
func (w Writing) Open(out record.Output, schema *record.Schema) (record.Writer, error) {
	w.Dialect.Separator, w.Dialect.RowEnd = cmp.Or(w.Dialect.Separator, ","), cmp.Or(w.Dialect.RowEnd, "\n")
	return &writer{printer: newPrinter(w), to: w.Charset.NewWriter(out.To), findOut: out.Schema, schema: schema, explicit: schema != nil}, nil
}

// start settles the columns and writes the header. first is the schema of the first record, or nil if there is none.
func (w *writer) start(first *record.Schema) (err error) {
	w.started = true
	if w.schema == nil && w.findOut != nil {
		if w.schema, err = w.findOut(); err != nil {
			return err
		}
	}
	w.schema = cmp.Or(w.schema, first, &record.Schema{})
	w.values = make([]record.Value, len(w.schema.Fields))
	if w.ByteOrderMark {
		w.buffer = append(w.buffer, byteOrderMark...)
	}
	if !w.Header || len(w.values) == 0 {
		return nil
	}
	for i := range w.values {
		w.values[i] = record.String(w.schema.Fields[i].Name)
	}
	return w.add(w.values)
}

var errNoFields = errors.New("the record has no fields, so it cannot be a row")

func (w *writer) Write(r record.Record) error {
	if !w.started && w.err == nil {
		w.err = w.start(r.Schema)
	}
	if w.err != nil {
		return w.err
	}
	values, err := w.inColumns(r)
	switch {
	case errors.Is(err, record.ErrSchemaChanged):
		return err
	case err == nil && len(values) == 0:
		err = errNoFields
	case err == nil:
		err = w.add(values)
	}
	if err != nil {
		return &record.BadError{Err: err}
	}
	if len(w.buffer) >= flushBytes {
		w.flush()
	}
	return w.err
}

// inColumns puts each value under its name. Only a schema that the user gave may leave one out.
func (w *writer) inColumns(r record.Record) ([]record.Value, error) {
	switch {
	case r.Schema == w.schema:
		return r.Values, nil
	case w.explicit:
		r, err := w.Formats.Conform(r, w.schema, w.values)
		return r.Values, err
	case r.Schema != w.from:
		finder := convert.NewFinder(w.schema)
		w.from, w.columns = r.Schema, w.columns[:0]
		for i := range r.Schema.Fields {
			w.columns = append(w.columns, finder.Index(r.Schema.Fields[i].Name))
		}
	}
	clear(w.values)
	for i, v := range r.Values {
		if column := w.columns[i]; column >= 0 {
			w.values[column] = v
		} else if v.Kind() != record.KindNull {
			return nil, record.ErrSchemaChanged
		}
	}
	return w.values, nil
}

func (w *writer) add(values []record.Value) error {
	text, err := w.row(w.buffer, values, w.schema.Fields)
	if err == nil {
		_, err = w.Charset.Encode(text[len(w.buffer):]) // so that a character which the set lacks fails only its record
	}
	if err == nil {
		w.buffer = text
	}
	return err
}

func (w *writer) flush() {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.to.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

var attributes = []record.Attribute{{Name: "mime.type", Value: "text/csv"}}

func (w *writer) Close() ([]record.Attribute, error) {
	if !w.started && w.err == nil {
		w.err = w.start(nil)
	}
	if w.flush(); w.err == nil {
		w.err = w.to.Close()
	}
	err := w.err
	w.err, w.buffer = fs.ErrClosed, nil
	return slices.Clip(attributes), err
}

// Schema returns the columns that were written.
func (w *writer) Schema() (*record.Schema, error) { return w.schema, nil }
