package avro

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// blockBytes is the size at which a block ends, before compression.
const blockBytes = 64 << 10

var errNoTrace = errors.New("a record of this schema takes no bytes, so only a container file can hold it")

// WriteOptions says how to write.
type WriteOptions struct {
	// Container writes a container file with Codec, and not bare datums.
	Container bool
	Codec     Codec
	// Widen is as in Derive.
	Widen bool
	// CacheSize and PoolSize bound the compiled schemas and the idle buffers that are kept.
	CacheSize, PoolSize int
}

// Writers makes writers that share their options, schemas and buffers. It is safe for concurrent use.
type Writers struct {
	options WriteOptions
	schemas *Cache
	idle    chan *encoder
}

// NewWriters returns Writers with the given options.
func NewWriters(options WriteOptions) *Writers {
	return &Writers{options: options, schemas: NewCache(options.CacheSize, ParseLax), idle: make(chan *encoder, options.PoolSize)}
}

// Writer writes the records of one output.
type Writer struct {
	owner     *Writers
	out       record.Output
	encoder   *encoder
	schema    *record.Schema
	inherited bool
	compiled  *Schema // from the first record on

	file   header
	framed []byte // what is ready to go out
	count  int    // of the datums in the encoder
	err    error
}

// Open starts to write. Without a schema, it takes that of the output, and refuses a record that does not fit that
// with record.ErrSchemaChanged.
func (ws *Writers) Open(out record.Output, schema *record.Schema) *Writer {
	w := &Writer{owner: ws, out: out, schema: schema, inherited: schema == nil}
	select {
	case w.encoder = <-ws.idle:
	default:
		w.encoder = new(encoder)
	}
	return w
}

// begin settles the schema. The first record is zero if there is none.
func (w *Writer) begin(first record.Record) (err error) {
	if w.inherited {
		if w.schema, err = Inherit(w.out, first); err != nil {
			return err
		}
	}
	if w.compiled, err = w.owner.schemas.Get(Derive(w.schema, w.owner.options.Widen)); err != nil {
		return fmt.Errorf("make an Avro schema for the records: %w", err)
	}
	if w.owner.options.Container {
		w.file = newHeader(w.compiled, &w.owner.options.Codec)
		w.framed = w.file.append(nil)
	}
	return nil
}

// Write adds a record.
func (w *Writer) Write(r record.Record) error {
	if w.err == nil && w.compiled == nil {
		w.err = w.begin(r)
	}
	if w.err != nil {
		return w.err
	}
	if w.inherited && !Holds(w.schema, w.compiled.Record, &r) {
		return record.ErrSchemaChanged
	}
	before := len(w.encoder.out)
	if err := w.encoder.datum(w.compiled.root, &r); err != nil {
		return &record.BadError{Err: err}
	}
	if !w.owner.options.Container && len(w.encoder.out) == before {
		return &record.BadError{Err: errNoTrace}
	}
	if w.count++; len(w.encoder.out) >= blockBytes || w.count == maxEmptyItems {
		w.flush()
	}
	return w.err
}

func (w *Writer) flush() {
	ready := w.encoder.out
	if w.owner.options.Container {
		if w.count > 0 {
			w.framed, w.err = w.file.appendBlock(w.framed, w.count, w.encoder.out)
		}
		ready = w.framed
	}
	if w.err == nil && len(ready) > 0 {
		_, w.err = w.out.To.Write(ready)
	}
	w.encoder.out, w.framed, w.count = w.encoder.out[:0], w.framed[:0], 0
}

// Close ends the output.
func (w *Writer) Close() ([]record.Attribute, error) {
	if w.encoder == nil {
		return nil, fs.ErrClosed
	}
	if w.err == nil && w.compiled == nil {
		w.err = w.begin(record.Record{})
	}
	if w.err == nil {
		w.flush()
	}
	if cap(w.encoder.out) <= formats.MaxPooled && len(w.encoder.out) == 0 {
		select {
		case w.owner.idle <- w.encoder:
		default:
		}
	}
	err := w.err
	w.encoder, w.err = nil, fs.ErrClosed
	return []record.Attribute{{Name: "mime.type", Value: "application/avro-binary"}}, err
}

// Schema returns the schema of the output, once it is closed.
func (w *Writer) Schema() (*record.Schema, error) {
	if w.owner.options.Widen && w.compiled != nil && w.schema.Name == "" {
		return w.compiled.Record, nil // the inferred one may have a union that the output lacks
	}
	return w.schema, nil
}
