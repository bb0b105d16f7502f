package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// place is a position as an editor shows it, except that a column counts bytes.
type place struct{ line, column int64 }

func (p place) String() string { return fmt.Sprintf("line %d, column %d", p.line, p.column) }

type placedError struct {
	place place
	err   error
}

func (e *placedError) Error() string { return fmt.Sprintf("%v: %v", e.place, e.err) }
func (e *placedError) Unwrap() error { return e.err }

// lineCounter counts lines only when a place is asked for, or when their bytes are about to leave the window.
type lineCounter struct {
	counted   int64 // the offset that it has counted up to
	breaks    int64
	lineStart int64
}

func (c *lineCounter) advance(data []byte, start int64, pos int) place {
	from := int(c.counted - start)
	if passed := data[from:max(from, pos)]; len(passed) > 0 {
		if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
			c.breaks += int64(bytes.Count(passed, []byte{'\n'}))
			c.lineStart = c.counted + int64(last) + 1
		}
		c.counted += int64(len(passed))
	}
	return place{c.breaks + 1, start + int64(pos) - c.lineStart + 1}
}

// place returns the place of a position in the window, which lies no earlier than the last one asked for.
func (s *scanner) place(pos int) place { return s.lines.advance(s.window.Data, s.window.Start, pos) }

// explain says where a fault at or after s.pos lies, in words for the user.
func (s *scanner) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*placedError](err); placed {
		return err
	}
	pos, err := s.diagnose(err)
	start, lines := s.place(s.pos), s.lines // a copy, since reading may go on before pos
	at := lines.advance(s.window.Data, s.window.Start, pos)
	if at.line != start.line {
		return &placedError{start, fmt.Errorf("%w, at %v", err, at)}
	}
	return &placedError{at, err}
}

// diagnose returns a fault's position in the window, and its words for the user.
func (s *scanner) diagnose(err error) (int, error) {
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return s.pos, errors.New("not valid JSON: the content ends before its brackets close")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.pos, errors.New("not valid JSON: the content ends inside the value that starts here")
	case !malformed:
		return s.pos, err
	case syntax.Err.Error() == "exceeded max depth": // jsontext's own limit, which has no exported error
		return s.pos, formats.ErrTooDeep
	}
	pos := min(s.pos+int(syntax.ByteOffset), len(s.window.Data))
	return pos, fmt.Errorf("not valid JSON: %w%s", syntax.Err, s.advice(pos))
}

// advice says what to do about a fault that people or their programs write on purpose.
func (s *scanner) advice(pos int) string {
	data := s.window.Data
	if bytes.HasPrefix(data[pos:], []byte("NaN")) || bytes.HasPrefix(data[pos:], []byte("Inf")) {
		return "; JSON has no NaN or Infinity, so write null, or put it in quotes"
	}
	if r, size := utf8.DecodeRune(data[pos:]); r == utf8.RuneError && size == 1 {
		return "; if the text is not UTF-8, set the reader's Character Set, such as windows-1252"
	}
	if pos == len(data) || s.builder.options.Syntax == Lenient {
		return ""
	}
	afterComma := bytes.HasSuffix(bytes.TrimRight(data[:pos], " \t\r\n"), []byte(","))
	if c := data[pos]; c == '\'' || c == '/' || c == '#' || afterComma && (c == '}' || c == ']') {
		return "; to read comments, single quotes and trailing commas, set Parsing Strategy to LENIENT"
	}
	return ""
}

var errBinary = errors.New("the content is not JSON text: it starts with binary data, " +
	"as compressed content, Avro, and UTF-16 without a byte-order mark do")

// startsBinary keeps content that has no lines from being rejected piece by piece.
func (s *scanner) startsBinary() bool {
	const looked = 6
	start := s.window.Data[:min(looked, len(s.window.Data))]
	return s.window.Start == 0 && s.pos < looked && slices.ContainsFunc(start, func(c byte) bool { return c < ' ' && !isSpace(c) })
}

// skipMalformed moves past the malformed value at s.pos, and returns it as a bad record.
//
// It takes the rest of the line, and the lines after it that cannot start a record: those that are indented further
// or go on with a bracket, comma or name. So no part of a record that spans lines is mistaken for a record.
func (s *scanner) skipMalformed(cause error) error {
	if s.startsBinary() {
		return errBinary
	}
	indent := int(s.place(s.pos).column) - 1
	end, column := 0, -1 // the length up to the last byte that is not space; the column, while a line has had none
	spansLines, last := false, byte(0)
	for n := 0; ; n++ {
		c, ok := s.ahead(n)
		if !ok {
			break
		}
		if c == '\n' {
			spansLines = spansLines || end == 1 && last == '{'
			column = 0
		} else if isSpace(c) && column >= 0 {
			column++
		}
		if isSpace(c) {
			continue
		}
		if column >= 0 && column <= indent && startsRecord(c, last, spansLines) {
			break
		}
		end, column, last = n+1, -1, c
	}
	if s.err != nil {
		return s.err
	}
	s.pos += end
	return &record.BadError{Content: s.window.Data[s.pos-end : s.pos : s.pos], Err: cause}
}

// startsRecord judges a line by its first byte, and by the last byte before it.
func startsRecord(first, before byte, spansLines bool) bool {
	if spansLines {
		return first == '{' && strings.IndexByte("[,:", before) < 0
	}
	return strings.IndexByte(`}],"`, first) < 0
}
