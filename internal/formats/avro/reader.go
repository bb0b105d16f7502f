package avro

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Readers makes readers that share their schemas and working memory. It is safe for concurrent use.
type Readers struct {
	schemas *Cache
	idle    sync.Pool // of *parser
}

// NewReaders returns Readers that keep up to cacheSize compiled schemas.
func NewReaders(cacheSize int) *Readers { return &Readers{schemas: NewCache(cacheSize, ParseLax)} }

// reader is never reused, so a call after Close cannot disturb whoever has its parser by then.
type reader struct {
	owner  *Readers
	parser *parser
	schema *record.Schema
}

// Open starts to read. Without a schema the content must be a container file. With one it may also be bare datums
// that were written with it, and a container's records are brought into it.
func (rs *Readers) Open(in record.Input, schema *record.Schema) (record.Reader, error) {
	p, _ := rs.idle.Get().(*parser)
	if p == nil {
		p = new(parser)
	}
	r := &reader{owner: rs, parser: p, schema: schema}
	if err := r.start(in); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *reader) start(in record.Input) (err error) {
	p := r.parser
	if p.window, err = firstWindow(in); err != nil {
		return err
	}
	switch data := p.window.Data; {
	case r.schema != nil && !startsContainer(data):
		p.written, err = r.owner.schemas.Get(Text(r.schema))
		return err
	case len(data) == 0:
		r.schema = new(record.Schema)
		return nil
	case !bytes.HasPrefix(data, []byte(magic)):
		return fmt.Errorf("the content is not an Avro container file, so it has no schema of its own; "+
			"to read bare Avro messages, give the reader their schema by name or by text%s", hint(data))
	}
	if err := p.openContainer(r.owner.schemas); err != nil {
		return err
	}
	if r.schema == nil {
		r.schema = p.written.Record
	}
	if p.conform = r.schema.Avro != p.written.Record.Avro; p.conform {
		return checkResolves(p.written.Record, r.schema)
	}
	return nil
}

func firstWindow(in record.Input) (formats.Window, error) {
	if in.Large == nil {
		return formats.Window{Data: in.Data}, nil
	}
	window := formats.Stream(in.Open(), in.Large.Size())
	err := window.Slide(0)
	if err == nil && len(window.Data) == 0 && window.More() { // a fault, which must not pass for empty content
		err = window.Slide(0)
	}
	return window, err
}

// hint names what content that failed as Avro looks like.
func hint(data []byte) string {
	switch {
	case len(data) >= 5 && data[0] == 0 && data[1] == 0:
		return " (it starts like a message in Confluent's wire format, which needs its registry and the Schema Access Strategy confluent-encoded)"
	case bytes.HasPrefix(data, []byte(`{"`)) || bytes.HasPrefix(data, []byte("[{")):
		return " (it starts like JSON)"
	}
	return ""
}

// checkResolves keeps the wrong schema from giving records of nothing but nulls.
func checkResolves(written, wanted *record.Schema) error {
	source := convert.NewFinder(written)
	for i := range wanted.Fields {
		if f := &wanted.Fields[i]; source.Match(f) < 0 && !f.Nullable && f.Default.Kind() == record.KindNull {
			return fmt.Errorf("the Avro file has no field %q, which the reader's schema requires", f.Name)
		}
	}
	return nil
}

func (r *reader) Next() (record.Record, error) {
	p := r.parser
	if p == nil {
		return record.Record{}, fs.ErrClosed
	}
	var values []record.Value
	datum, err := p.next(func() { values = p.datum(p.written.root) })
	if err != nil {
		return record.Record{}, err
	}
	next, err := record.Record{Schema: r.schema, Values: values}, p.invalid
	if err == nil && p.conform {
		next.Schema = p.written.Record
		next, err = new(convert.Formats).Conform(next, r.schema, p.arena.Values.Take(len(r.schema.Fields)))
	}
	if err == nil {
		return next, nil
	}
	if p.file.codec != nil {
		datum = containerOf(p.written, datum)
	}
	return record.Record{}, &record.BadError{Content: datum[:len(datum):len(datum)], Err: fmt.Errorf("record %d: %w", p.records, err)}
}

func (r *reader) Schema() (*record.Schema, error) { return r.schema, nil }

func (r *reader) Close() error {
	if p := r.parser; p != nil {
		r.parser, p.scan, p.data = nil, scan{}, nil
		if cap(p.pending)+cap(p.pendingEntries) <= formats.MaxPooled {
			r.owner.idle.Put(p)
		}
	}
	return nil
}

// Excerpt returns content that holds only r, in the form of the content that r was read from.
func (rs *Readers) Excerpt(in record.Input, r record.Record) ([]byte, error) {
	window, err := firstWindow(in)
	if err != nil {
		return nil, err
	}
	schema, datum, err := rs.encode(&r, r.Schema)
	if err == nil && !startsContainer(window.Data) {
		return datum, nil
	}
	if err != nil { // it was brought into a schema that has no room for one of its nulls
		var merger convert.Merger
		merger.AddValues(r)
		if schema, datum, err = rs.encode(&r, merger.Schema()); err != nil {
			return nil, err
		}
	}
	return containerOf(schema, datum), nil
}

func (rs *Readers) encode(r *record.Record, in *record.Schema) (*Schema, []byte, error) {
	schema, err := rs.schemas.Get(Text(in))
	if err != nil {
		return nil, nil, err
	}
	var e encoder
	err = e.datum(schema.root, r)
	return schema, e.out, err
}
