package httpclient

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"mime/multipart"
	"net/textproto"
	"strings"

	"golang.org/x/time/rate"

	"github.com/weirflow/weir/sdk"
)

const unknownType = "application/octet-stream"

// payload is the body of a request. It can be written again, for a redirect or a second try.
type payload struct {
	write func(io.Writer) error
	size  int64
	// roughSize says that size only tells whether the body is small.
	roughSize bool
	chunked   bool
	pace      *rate.Limiter // in bytes, or nil
}

func textPayload(text string) *payload {
	return &payload{size: int64(len(text)), write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

func contentPayload(f *sdk.File) *payload {
	return &payload{size: f.Size(), write: func(w io.Writer) error {
		_, err := io.Copy(w, f.Content())
		return err
	}}
}

func (p *payload) gzipped(level int) *payload {
	return &payload{size: p.size, roughSize: true, write: func(w io.Writer) error {
		packer, err := gzip.NewWriterLevel(w, level)
		if err != nil {
			return err
		}
		if err := p.write(packer); err != nil {
			return err
		}
		return packer.Close()
	}}
}

func evalContentType(property sdk.Expr[string], attributes sdk.Attributes) (string, error) {
	text, err := property.Eval(attributes)
	text = cmp.Or(strings.TrimSpace(text), unknownType)
	return text, errors.Join(err, header{}.with("Content-Type", text).check())
}

// part is one field of a form. It has a value or content.
type part struct {
	name, value           string
	filename, contentType string
	content               *payload
}

// formPayload frames parts as multipart/form-data. Only the last may have content, which is streamed.
func formPayload(parts []part) (body *payload, contentType string) {
	// As browsers do, so that a name cannot end its quotes or its line.
	quote := strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A").Replace
	var frame bytes.Buffer
	form, content := multipart.NewWriter(&frame), textPayload("")
	for _, p := range parts {
		disposition, fields := `form-data; name="`+quote(p.name)+`"`, textproto.MIMEHeader{}
		if p.filename != "" {
			disposition += `; filename="` + quote(p.filename) + `"`
		}
		fields.Set("Content-Disposition", disposition)
		if p.content != nil {
			content = p.content
			fields.Set("Content-Type", p.contentType)
		}
		w, _ := form.CreatePart(fields) // a buffer cannot fail
		_, _ = io.WriteString(w, p.value)
	}
	gap := frame.Len()
	_ = form.Close()
	return &payload{size: int64(frame.Len()) + content.size, write: func(w io.Writer) error {
		if _, err := w.Write(frame.Bytes()[:gap]); err != nil {
			return err
		}
		if err := content.write(w); err != nil {
			return err
		}
		_, err := w.Write(frame.Bytes()[gap:])
		return err
	}}, form.FormDataContentType()
}
