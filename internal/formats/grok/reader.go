package grok

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/excerpt"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxMessageBytes bounds a line that is matched, and a message with the lines that belong to it.
	maxMessageBytes = 16 << 20
	// maxTimeouts is how many lines may each take all of the time limit before the content fails whole.
	maxTimeouts = 5
)

// NoMatch says what becomes of a line that fits no expression.
type NoMatch uint8

// The kinds of NoMatch.
const (
	Append NoMatch = iota
	Skip
	Raw
)

// ReadOptions says how to read.
type ReadOptions struct {
	Parser  *Parser
	NoMatch NoMatch
	Formats convert.Formats
	Charset charset.Charset
	// Skipped is told, when a reader closes, how many lines it skipped.
	Skipped func(lines int)
}

var (
	errNoMatch  = errors.New("the line fits no Grok expression, and there is no message before it to append it to")
	errNotUTF8  = errors.New("the text is not UTF-8; set Character Set")
	errTooLarge = fmt.Errorf("the message is longer than the limit of %d MB; check that the Grok expressions fit its lines", maxMessageBytes>>20)
)

// line is a line that was read and matched.
type line struct {
	text   string
	number int
	match
	err error // its own fault
}

func (l *line) blank() bool { return strings.TrimSpace(l.text) == "" }

// message is a line, and those after it that belong to it.
type message struct {
	line
	// raw is all of them, or nil if there is only the first. The stack trace starts at trace, unless that is 0.
	raw   []byte
	trace int
}

type reader struct {
	*ReadOptions
	schema *record.Schema
	lines  lines
	ahead  *line // the line that ended the last message
	held   line
	text   string
	err    error

	found             []record.Value // for each of the parser's fields
	arena             formats.Arena
	skipped, timeouts int
}

// Open starts to read. Without a schema, the records have that of the Parser.
func (o *ReadOptions) Open(in record.Input, schema *record.Schema) excerpt.Reader {
	r := &reader{ReadOptions: o, schema: schema, found: make([]record.Value, len(o.Parser.all.Fields))}
	if schema == nil {
		r.schema = o.Parser.Schema
	}
	switch {
	case in.Large != nil:
		r.lines.window = formats.Stream(o.Charset.NewStrictReader(in.Open()), in.Large.Size())
	case o.Charset.IsUTF8() && (len(in.Data) == 0 || in.Data[0] < utf8.RuneSelf): // there is nothing to decode
		r.lines.window.Data = in.Data
	default:
		r.lines.window = formats.Stream(o.Charset.NewStrictReader(in.Open()), int64(len(in.Data)))
	}
	return r
}

func (r *reader) Schema() (*record.Schema, error) { return r.schema, nil }

func (r *reader) Text() excerpt.Text { return excerpt.Text{Body: r.text, After: "\n"} }

func (r *reader) Close() error {
	if r.skipped > 0 && r.Skipped != nil {
		r.Skipped(r.skipped)
	}
	r.skipped, r.err = 0, fs.ErrClosed
	return nil
}

func (r *reader) Next() (record.Record, error) {
	if r.err != nil {
		return record.Record{}, r.err
	}
	m, err := r.message()
	if err != nil {
		r.err = err
		return record.Record{}, err
	}
	if r.text = m.text; m.raw != nil {
		r.text = formats.Share(m.raw)
	}
	next, err := r.build(&m)
	if err != nil {
		return record.Record{}, &record.BadError{Content: r.Encode(r.Text().Bytes()), Err: fmt.Errorf("line %d: %w", m.number, err)}
	}
	return next, nil
}

// Encode returns text that was read as content that can be read again.
func (o *ReadOptions) Encode(text []byte) []byte {
	if content, err := o.Charset.Encode(text); err == nil {
		return content
	}
	return append([]byte("\uFEFF"), text...)
}

// nextLine returns the next line, or io.EOF. A line of a stack trace is not matched.
func (r *reader) nextLine(inTrace bool) (l line, err error) {
	if r.ahead != nil {
		l, r.ahead = *r.ahead, nil
		return l, nil
	}
	if l.text, err = r.lines.next(); errors.Is(err, io.EOF) {
		return l, err
	} else if err != nil {
		return l, fmt.Errorf("line %d: %w", r.lines.number+1, err)
	}
	switch l.number = r.lines.number; {
	case l.number == 1 && strings.Contains(l.text[:min(len(l.text), 6)], "\x00"):
		return l, errors.New("the content is not text: it starts with binary data, as compressed content, and UTF-16 without a byte-order mark, do")
	case len(l.text) > maxMessageBytes:
		l.err = errTooLarge
	case !inTrace || !continuesTrace(l.text):
		if l.match, l.err = r.Parser.match(l.text); l.err != nil {
			if r.timeouts++; r.timeouts == maxTimeouts {
				return l, fmt.Errorf("line %d, like %d before it: %w", l.number, maxTimeouts-1, l.err)
			}
		}
	}
	return l, nil
}

// message reads a line that starts a record, and those that belong to it.
func (r *reader) message() (m message, err error) {
	for {
		if m.line, err = r.nextLine(false); err != nil {
			return m, err
		}
		if m.expression != nil || m.err != nil || !m.blank() && r.NoMatch != Skip {
			break
		}
		if !m.blank() {
			r.skipped++
		}
	}
	if r.NoMatch == Raw {
		return m, nil
	}
	if m.expression == nil && m.err == nil {
		m.err = errNoMatch
	}
	return m, r.gather(&m)
}

// gather adds the lines up to the next one that fits an expression. Blank ones count only between others.
func (r *reader) gather(m *message) error {
	for blanks, inTrace := 0, false; ; {
		l, err := r.nextLine(inTrace)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case l.expression != nil || l.err != nil:
			r.held, r.ahead = l, &r.held
			return nil
		case l.blank():
			blanks++
			continue
		}
		if inTrace = startsTrace(l.text) || inTrace && (r.NoMatch == Append || continuesTrace(l.text)); !inTrace && r.NoMatch == Skip {
			r.skipped++
			continue
		}
		if m.raw == nil {
			m.raw = []byte(m.text)
		}
		if len(m.raw)+blanks+len(l.text) > maxMessageBytes {
			return fmt.Errorf("line %d: %w", m.number, errTooLarge)
		}
		if m.raw, blanks = append(m.raw, strings.Repeat("\n", blanks+1)...), 0; inTrace && m.trace == 0 {
			m.trace = len(m.raw)
		}
		m.raw = append(m.raw, l.text...)
	}
}

func (r *reader) build(m *message) (record.Record, error) {
	if !utf8.ValidString(r.text) {
		return record.Record{}, errNotUTF8
	}
	if m.err != nil {
		return record.Record{}, m.err
	}
	for i := range r.found {
		r.found[i] = record.Missing()
	}
	last, err := m.fill(r.found)
	if err != nil {
		return record.Record{}, err
	}
	own := len(r.Parser.Schema.Fields)
	r.found[own-1] = record.String(r.text)
	more := r.text[len(m.text):]
	if m.trace > 0 {
		r.found[own-2], more = record.String(r.text[m.trace:]), strings.TrimRight(r.text[len(m.text):m.trace], "\n")
	}
	if more != "" && last >= 0 {
		if err := r.extend(last, more); err != nil {
			return record.Record{}, err
		}
	}
	r.arena.Next(len(r.text))
	return r.conform()
}

// extend appends lines to the last field. If that is not text, the raw message must keep them.
func (r *reader) extend(last int, more string) error {
	name, wanted := r.Parser.all.Fields[last].Name, record.KindString
	if at := place(r.schema, name); at >= 0 {
		wanted = r.schema.Fields[at].Type.Kind
	}
	if v := r.found[last]; v.Kind() == record.KindString && wanted == record.KindString {
		r.found[last] = record.String(v.Text() + more)
	} else if place(r.schema, RawField) < 0 {
		return fmt.Errorf("the lines after it fit no Grok expression, and cannot be appended: %s is not text, and the schema has no %s", name, RawField)
	}
	return nil
}

// conform is convert's Conform, except that one match is a list where the schema wants one.
func (r *reader) conform() (record.Record, error) {
	values, finder := r.arena.Values.Take(len(r.schema.Fields)), convert.NewFinder(r.Parser.all)
	for i := range values {
		field := &r.schema.Fields[i]
		v := finder.Value(field, r.found)
		if field.Type.Kind == record.KindArray && v.Kind() != record.KindArray && v.Kind() != record.KindNull {
			v = record.Array([]record.Value{v})
		}
		var err error
		if values[i], err = r.Formats.To(v, &field.Type); err != nil {
			return record.Record{}, convert.InField(field.Name, err)
		}
	}
	return record.Record{Schema: r.schema, Values: values}, nil
}
