package schemas

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/weirflow/weir/sdk/record"
)

// referencing writes one reference, and then records of the schema that it names. It opens the format's writer only
// once it knows that schema.
type referencing struct {
	ctx        context.Context
	references record.SchemaReferenceWriter
	out        record.Output
	open       opener
	schema     *record.Schema
	inherited  bool

	format     record.Writer
	attributes []record.Attribute
	err        error
}

func (w *referencing) Write(r record.Record) error {
	if w.format == nil && w.err == nil {
		if w.inherited {
			w.schema = r.Schema
		}
		w.err = w.begin()
	}
	if w.err != nil {
		return w.err
	}
	if w.inherited && r.Schema != w.schema && (r.Schema.ID != w.schema.ID || r.Schema.Avro != w.schema.Avro) {
		return record.ErrSchemaChanged
	}
	return w.format.Write(r)
}

func (w *referencing) begin() error {
	prefix, attributes, err := w.references.WriteSchemaReference(w.ctx, w.schema.ID)
	if err != nil {
		return err
	}
	w.out.To, w.attributes = &prefixed{w.out.To, prefix}, attributes
	return w.openFormat()
}

func (w *referencing) openFormat() error {
	format, err := w.open(w.out, w.schema)
	if err == nil {
		w.format = format
	}
	return err
}

// beginEmpty starts an output without records. One that carries only tombstones has no schema to refer to.
func (w *referencing) beginEmpty() (err error) {
	if w.inherited && w.out.Schema != nil {
		if w.schema, err = w.out.Schema(); err != nil {
			return err
		}
	}
	if w.schema == nil {
		w.schema = new(record.Schema)
	}
	if w.inherited && len(w.schema.Fields) == 0 {
		return w.openFormat()
	}
	return w.begin()
}

func (w *referencing) Close() ([]record.Attribute, error) {
	if w.format == nil && w.err == nil {
		w.err = w.beginEmpty()
	}
	if w.err != nil {
		return nil, w.err
	}
	attributes, err := w.format.Close()
	w.err = fs.ErrClosed
	return append(slices.Clip(attributes), w.attributes...), err
}

func (w *referencing) Schema() (*record.Schema, error) { return w.schema, nil }

// prefixed puts a reference before the first byte, so that empty content stays empty.
type prefixed struct {
	to     io.Writer
	prefix []byte
}

func (p *prefixed) Write(data []byte) (int, error) {
	if len(p.prefix) > 0 && len(data) > 0 {
		if _, err := p.to.Write(p.prefix); err != nil {
			return 0, err
		}
		p.prefix = nil
	}
	return p.to.Write(data)
}
