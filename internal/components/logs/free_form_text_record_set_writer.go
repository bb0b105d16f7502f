package logs

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const flushBytes = 64 << 10

// FreeFormTextRecordSetWriter writes a text for each record, and a line break after it.
//
// Values are written as they are, with their own line breaks. Use a function such as escapeCsv or escapeJson where the
// text has a syntax. A list or a nested record is JSON. A record for which the text cannot be made fails alone.
type FreeFormTextRecordSetWriter struct {
	// The text. ${name} is the record's field of that name or alias. Where that is absent or null, it is the attribute.
	Text sdk.Expr[string] `prop:"Text"`
	// The encoding of the output. A record with a character that it lacks fails.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	schemas.TimeFormats

	formats convert.Formats
}

// Validate checks the settings.
func (s *FreeFormTextRecordSetWriter) Validate() error {
	s.formats = s.Formats()
	return nil
}

// NewWriter starts to write.
func (s *FreeFormTextRecordSetWriter) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	return &textWriter{service: s, to: s.Charset.NewWriter(out.To), fields: fields{formats: &s.formats, attributes: out.Attributes}}, nil
}

type textWriter struct {
	service *FreeFormTextRecordSetWriter
	to      io.WriteCloser
	fields  fields
	buffer  []byte
	err     error
}

func (w *textWriter) Write(r record.Record) error {
	if w.err != nil {
		return w.err
	}
	w.fields.reset(r)
	text, err := w.service.Text.Eval(&w.fields)
	longer := append(append(w.buffer, text...), '\n')
	if err = errors.Join(w.fields.err, err); err == nil {
		_, err = w.service.Charset.Encode(longer[len(w.buffer):])
	}
	if err != nil {
		return &record.BadError{Err: err}
	}
	if w.buffer = longer; len(w.buffer) >= flushBytes {
		w.flush()
	}
	return w.err
}

func (w *textWriter) flush() {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.to.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *textWriter) Close() ([]record.Attribute, error) {
	w.flush()
	err := errors.Join(w.err, w.to.Close())
	w.err = fs.ErrClosed
	return []record.Attribute{{Name: "mime.type", Value: "text/plain"}}, err
}
