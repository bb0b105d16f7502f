package xml

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const flushBytes = 64 << 10

// Wrapping says whether the items of a list stand in an element of their own, and which of the two has ListTag.
type Wrapping uint8

// The kinds of Wrapping.
const (
	Unwrapped Wrapping = iota
	TagForWrapper
	TagForItems
)

// WriteOptions says how to write. Its tags must be names that Charset has.
type WriteOptions struct {
	Formats  convert.Formats
	Suppress convert.Suppression
	Charset  charset.Charset

	Pretty, OmitDeclaration bool
	// RootTag encloses the records. Without it there can be only one.
	RootTag string
	// RecordTag, if set, replaces the name of the schema.
	RecordTag string
	Wrapping  Wrapping
	ListTag   string
}

// Writers makes writers that share their options and buffers. It is safe for concurrent use.
type Writers struct {
	options     WriteOptions
	declaration string
	buffers     sync.Pool // of *[]byte
}

// NewWriters returns Writers with the given options.
func NewWriters(options WriteOptions) *Writers {
	ws := &Writers{options: options}
	if !options.OmitDeclaration {
		ws.declaration = fmt.Sprintf(`<?xml version="1.0" encoding="%s"?>`, options.Charset.Label())
	}
	return ws
}

var errNoRootTag = errors.New("there is more than one record, and XML has only one root element; set Name of Root Tag")

type writer struct {
	encoder
	owner  *Writers
	to     io.WriteCloser
	buffer *[]byte
	schema *record.Schema
	values []record.Value // of a record that was brought into the schema
	root   string
	count  int
	err    error
}

// Open starts to write. Without a schema, each record is written with the fields that it has.
func (ws *Writers) Open(out record.Output, schema *record.Schema) (record.Writer, error) {
	w := &writer{owner: ws, to: ws.options.Charset.NewWriter(out.To), schema: schema}
	if w.buffer, _ = ws.buffers.Get().(*[]byte); w.buffer == nil {
		w.buffer = new([]byte)
	}
	w.encoder = encoder{WriteOptions: &ws.options, repertoire: newRepertoire(ws.options.Charset), text: (*w.buffer)[:0]}
	if schema != nil {
		w.values = make([]record.Value, len(schema.Fields))
	}
	if !out.Single && w.RootTag != "" {
		w.root = w.RootTag
		w.declare()
		w.start(w.root)
	}
	return w, nil
}

func (w *writer) declare() {
	w.text = append(w.text, w.owner.declaration...)
	w.begun = len(w.text) > 0
}

func (w *writer) Write(r record.Record) (err error) {
	if w.err != nil {
		return w.err
	}
	if w.schema != nil && r.Schema != w.schema {
		if r, err = w.Formats.Conform(r, w.schema, w.values); err != nil {
			return &record.BadError{Err: err}
		}
	}
	before := w.mark()
	if w.root == "" {
		if w.count > 0 {
			return errNoRootTag
		}
		w.declare()
	}
	if err := w.record(cmp.Or(w.RecordTag, r.Schema.Name, r.Schema.ID.Name, "record"), &r); err != nil {
		w.rewind(before)
		return &record.BadError{Err: err}
	}
	if w.count++; len(w.text) >= flushBytes {
		w.flush()
	}
	return w.err
}

func (w *writer) flush() {
	if w.err == nil && len(w.text) > 0 {
		_, w.err = w.to.Write(w.text)
	}
	w.text = w.text[:0]
}

func (w *writer) Close() ([]record.Attribute, error) {
	if w.buffer == nil {
		return nil, fs.ErrClosed
	}
	if w.root != "" {
		w.end(w.root, w.count > 0)
	}
	if w.Pretty && w.begun {
		w.text = append(w.text, '\n')
	}
	w.flush()
	if *w.buffer = w.text; cap(w.text) <= 4*flushBytes {
		w.owner.buffers.Put(w.buffer)
	}
	err := errors.Join(w.err, w.to.Close())
	w.buffer, w.text, w.err = nil, nil, fs.ErrClosed
	return []record.Attribute{{Name: "mime.type", Value: "application/xml"}}, err
}
