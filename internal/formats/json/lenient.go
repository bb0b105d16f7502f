package json

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/weirflow/weir/internal/formats"
)

// Syntax is how far content may depart from standard JSON.
type Syntax uint8

const (
	// Standard is RFC 8259.
	Standard Syntax = iota
	// Comments also allows // and /* */ comments.
	Comments
	// Lenient also allows # comments, single quotes, bare names, numbers like +1, 007 and 1., a trailing comma,
	// gaps in an array, and control characters in strings.
	Lenient
)

// standardizer rewrites content as standard JSON, and keeps lines where they are. What it does not know it passes
// on, for the scanner to refuse.
type standardizer struct {
	in      *bufio.Reader
	lenient bool
	out     []byte
	err     error

	open  []byte // the brackets that are open
	last  byte   // the first byte of the last token
	comma int    // where in out a comma stands that may turn out to be trailing, or -1
}

func standardize(in io.Reader, syntax Syntax) io.Reader {
	return &standardizer{in: bufio.NewReader(in), lenient: syntax == Lenient, comma: -1}
}

func (s *standardizer) Read(p []byte) (int, error) {
	for s.err == nil && (len(s.out) < len(p) || s.comma >= 0) {
		s.token()
	}
	if len(s.out) == 0 {
		return 0, s.err
	}
	n := copy(p, s.out)
	s.out = s.out[n:]
	return n, nil
}

func (s *standardizer) read() (c byte, ok bool) {
	if s.err == nil && len(s.out) > 2*formats.MaxHeld {
		s.err = formats.ErrTooLarge
	}
	if s.err == nil {
		c, s.err = s.in.ReadByte()
	}
	return c, s.err == nil
}

// take reads the next byte only if it is wanted.
func (s *standardizer) take(wanted func(byte) bool) (byte, bool) {
	c, ok := s.read()
	if ok && !wanted(c) {
		return 0, s.in.UnreadByte() != nil
	}
	return c, ok
}

func (s *standardizer) takes(wanted byte) bool {
	_, ok := s.take(func(c byte) bool { return c == wanted })
	return ok
}

func (s *standardizer) token() {
	c, ok := s.read()
	switch {
	case !ok:
	case isSpace(c):
		s.out = append(s.out, c)
	case c == '#' && s.lenient, c == '/' && s.takes('/'):
		for ok {
			_, ok = s.take(func(c byte) bool { return c != '\n' })
		}
	case c == '/' && s.takes('*'):
		s.blockComment()
	case s.lenient:
		s.lenientToken(c)
	case c == '"':
		s.string(c)
	default:
		s.out = append(s.out, c)
	}
}

func (s *standardizer) blockComment() {
	s.out = append(s.out, ' ')
	for {
		switch c, ok := s.read(); {
		case !ok && errors.Is(s.err, io.EOF):
			s.err = errors.New("not valid JSON: the content ends inside a comment")
			return
		case !ok, c == '*' && s.takes('/'):
			return
		case c == '\n':
			s.out = append(s.out, c)
		}
	}
}

func (s *standardizer) lenientToken(c byte) {
	inside := byte(0)
	if len(s.open) > 0 {
		inside = s.open[len(s.open)-1]
	}
	comma, last := s.comma, s.last
	s.comma, s.last = -1, c
	switch {
	case c == '"' || c == '\'':
		s.string(c)
		return
	case isWord(c):
		s.word(c, inside == '{' && (last == '{' || last == ','))
		return
	case c == '{' || c == '[':
		s.open = append(s.open, c)
	case (c == '}' || c == ']') && inside != 0:
		s.open = s.open[:len(s.open)-1]
		if comma >= 0 {
			s.out[comma] = ' '
		}
	case c == ',':
		if inside == '[' && (last == '[' || last == ',') {
			s.out = append(s.out, "null"...)
		}
		s.comma = len(s.out)
	}
	s.out = append(s.out, c)
}

func (s *standardizer) string(quote byte) {
	s.out = append(s.out, '"')
	for {
		switch c, ok := s.read(); {
		case !ok:
			return
		case c == quote:
			s.out = append(s.out, '"')
			return
		case c == '\\' && s.lenient && s.takes('\''):
			s.out = append(s.out, '\'')
		case c == '\\':
			s.out = append(s.out, c)
			if c, ok = s.read(); ok {
				s.out = append(s.out, c)
			}
		case c == '"':
			s.out = append(s.out, `\"`...)
		case c < ' ' && s.lenient:
			s.out = fmt.Appendf(s.out, `\u%04x`, c)
		default:
			if s.out = append(s.out, c); c == '\n' {
				return // the string was never closed, and the next line must not suffer
			}
		}
	}
}

func isWord(c byte) bool { return c > ' ' && strings.IndexByte(`{}[],:"'/#\`, c) < 0 }

var looseNumber = regexp.MustCompile(`^(?:\+|(-))?0*(\d+)(?:(\.\d+)|\.)?([eE][-+]?\d+)?$`)

// word rewrites a bare name, a number or a literal.
func (s *standardizer) word(first byte, isName bool) {
	start := len(s.out)
	for c, ok := first, true; ok; c, ok = s.take(isWord) {
		s.out = append(s.out, c)
	}
	word := bytes.Clone(s.out[start:])
	if isName {
		s.out = fmt.Appendf(s.out[:start], `"%s"`, word)
	} else {
		s.out = append(s.out[:start], looseNumber.ReplaceAll(word, []byte("$1$2$3$4"))...)
	}
}
