package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
)

var errNotUTF8 = errors.New(`the text is not UTF-8; name its encoding in the declaration, as in <?xml version="1.0" encoding="windows-1252"?>, ` +
	"or in the reader's Character Set")

// limitError refuses XML that may well be well-formed.
type limitError struct{ error }

// Line returns the line on which the present token ends.
func (s *Scanner) Line() int {
	line, _ := s.decoder.InputPos()
	return line
}

// explain puts what ended the scan into words for the user. The proper end stays io.EOF.
func (s *Scanner) explain(err error) error {
	if s.source.err != nil {
		return fmt.Errorf("line %d: %w", s.Line(), s.source.err)
	}
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) && len(s.open) > 0:
		err = fmt.Errorf("the content ends before <%s> is closed", Qualified(s.open[len(s.open)-1].name))
	case errors.Is(err, io.EOF) && s.waiting:
		err = errors.New("the content ends before a root element")
	case errors.Is(err, io.EOF):
		return io.EOF
	case s.startsBinary():
		return errors.New("the content is not XML text: it starts with binary data, " +
			"as compressed content, and UTF-16 without a byte-order mark, do")
	case isSyntax:
		err = s.reword(syntax.Msg)
	}
	line, column := s.decoder.InputPos()
	if _, limit := errors.AsType[limitError](err); limit {
		return fmt.Errorf("line %d: %w", line, err)
	}
	return fmt.Errorf("line %d, column %d: not well-formed XML: %w", line, column, err)
}

func (s *Scanner) startsBinary() bool {
	const looked = 4
	start := s.source.window.Data[:min(looked, len(s.source.window.Data))]
	return s.source.window.Start == 0 && bytes.ContainsFunc(start, func(r rune) bool { return r < ' ' && !strings.ContainsRune(space, r) })
}

// reword says more than encoding/xml about the faults that people make.
func (s *Scanner) reword(message string) error {
	const longest = 100
	entity, isEntity := strings.CutPrefix(message, "invalid character entity ")
	name := strings.Trim(entity, "&;")
	switch {
	case message == "invalid UTF-8", strings.ToValidUTF8(message, "") != message:
		return errNotUTF8
	case strings.HasPrefix(message, "unexpected EOF"):
		return errors.New("the content ends in the middle of a tag, comment or CDATA section")
	case isEntity && s.source.entities != nil && s.source.entities.refused[name] != "":
		return limitError{fmt.Errorf("the entity %.*s %s", longest, entity, s.source.entities.refused[name])}
	case isEntity && strings.HasSuffix(entity, ";"):
		return fmt.Errorf("%.*s is neither a character nor an entity that the document itself declares", longest, entity)
	case isEntity:
		return errors.New("an & must be written as &amp;")
	}
	return fmt.Errorf("%.*s", longest, message)
}

var surrogate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`&#(x0*[Dd][89A-Fa-f][[:xdigit:]]{2}|0*(5529[6-9]|55[3-9]\d\d|56\d{3}|57[0-2]\d\d|573[0-3]\d|5734[0-3]));`)
})

// checkReferences refuses a reference to half a character, which encoding/xml turns into U+FFFD in silence.
func (s *Scanner) checkReferences() error {
	if raw := s.raw(); bytes.Contains(raw, []byte("&#")) && !bytes.HasPrefix(raw, []byte("<![")) {
		if found := surrogate().Find(raw); found != nil {
			return fmt.Errorf("%.20s is half of a UTF-16 pair, and no character", found)
		}
	}
	return nil
}
