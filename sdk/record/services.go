package record

import (
	"bytes"
	"context"
	"errors"
	"io"
)

// Attributes is what a reader's or writer's expressions are evaluated against.
type Attributes interface {
	Lookup(name string) (value string, ok bool)
}

// Input is content to read records from. It never changes, so records may share its bytes.
type Input struct {
	Attributes Attributes        // may be nil
	Data       []byte            // the content, unless Large is set
	Large      *io.SectionReader // content too large for memory
	// Parsed may be what the Writer of Data offered; see there. A reader is free to ignore it.
	Parsed any
}

// Open returns a new reader at the start of the content.
func (in Input) Open() io.Reader {
	if in.Large != nil {
		return io.NewSectionReader(in.Large, 0, in.Large.Size())
	}
	return bytes.NewReader(in.Data)
}

// ReaderService reads one format. It is safe for concurrent use.
type ReaderService interface {
	// NewReader starts to read. It is cheap enough to call for every message of a stream.
	NewReader(ctx context.Context, in Input) (Reader, error)
	// Excerpt returns content that holds only r, which was read from in, and that this service can read.
	Excerpt(ctx context.Context, in Input, r Record) ([]byte, error)
}

// Reader streams records. They stay valid after Close.
type Reader interface {
	// Next returns the next record, or io.EOF. Reading may go on after a *BadError, and after no other error.
	Next() (Record, error)
	// Schema returns one schema that fits every record. It may have to read the whole content to find it.
	Schema() (*Schema, error)
	Close() error
}

// BadError reports one record that could not be read or written, while the others can.
type BadError struct {
	Content []byte // from a Reader: content that holds only this record
	Err     error
}

func (e *BadError) Error() string { return e.Err.Error() }
func (e *BadError) Unwrap() error { return e.Err }

// Output is where to write records.
type Output struct {
	To         io.Writer
	Attributes Attributes // may be nil
	// Schema gives the schema of what will be written. A writer calls it only if it needs one, as it may be costly.
	Schema func() (*Schema, error)
	// Single says that the output is one record on its own, such as a message, and not a set of one.
	Single bool
}

// WriterService writes one format. It is safe for concurrent use.
type WriterService interface {
	NewWriter(ctx context.Context, out Output) (Writer, error)
}

// Writer streams records out.
//
// It may also have a method Parsed() any, which is called after Close. A result other than nil may reach the next reader
// of the content, in the same process, as Input.Parsed. That reader must give the same records with it as without.
type Writer interface {
	// Write adds a record. After a *BadError or ErrSchemaChanged nothing of it was written, and writing may go on.
	Write(r Record) error
	// Close ends the output, and returns the attributes that describe it, such as mime.type.
	Close() (attributes []Attribute, err error)
}

// Attribute is the name and value of a FlowFile's attribute.
type Attribute struct{ Name, Value string }

// ErrSchemaChanged says that a record does not fit the schema that the output took from Output.Schema.
// It can go to a new output.
var ErrSchemaChanged = errors.New("the record does not fit the schema of the records before it")

// SchemaRegistry finds schemas. It is safe for concurrent use.
type SchemaRegistry interface {
	Schema(ctx context.Context, id SchemaID) (*Schema, error)
}
