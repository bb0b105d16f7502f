package csv

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/table"
)

var (
	errNotUTF8 = errors.New("the text is not valid UTF-8; set the Character Set, such as windows-1252")
	errTooLong = fmt.Errorf("the row is longer than the limit of %d MB, or a quote is not closed", MaxRowBytes>>20)
)

// scanner streams the rows of a text.
type scanner struct {
	parser
	window formats.Window
	at     int
	line   int
	width  int // of the last good row
	// rescanned counts the bytes that are parsed twice after stray quotes. It is bounded, to keep the time linear.
	rescanned int64
	current   table.Row
}

func newScanner(window formats.Window, d Dialect) *scanner {
	return &scanner{parser: newParser(d), window: window, line: 1}
}

// Next returns the next row that is not empty.
func (s *scanner) Next() (*table.Row, error) {
	for gap := false; ; gap = true {
		text, fault, err := s.cut(s.row)
		if err != nil {
			return nil, err
		}
		if fault != nil {
			text, fault = s.afterStrayQuote(text, fault)
		}
		if len(text) > MaxRowBytes {
			return nil, fmt.Errorf("line %d: %w", s.line, errTooLong)
		}
		if !utf8.ValidString(text) {
			fault = errNotUTF8
		}
		s.current = table.Row{Number: s.line, Cells: s.cells, Err: fault, AfterGap: gap, Size: len(text), Text: s.window.Data[s.at:][:len(text)]}
		s.advance(text)
		if fault != nil {
			return &s.current, nil
		} else if !s.empty() {
			s.width = len(s.cells)
			return &s.current, nil
		}
	}
}

// cut returns the text that parse takes from the front of the content. It is past MaxRowBytes if there is no end in sight.
func (s *scanner) cut(parse func(string) (int, error)) (text string, fault, err error) {
	lookahead := len(s.Separator) + len(s.RowEnd) + utf8.UTFMax
	for {
		rest := formats.Share(s.window.Data[s.at:])
		if rest == "" && !s.window.More() {
			return "", nil, io.EOF
		}
		rest = rest[:min(len(rest), MaxRowBytes+lookahead+1)]
		end, fault := parse(rest)
		if end+lookahead <= len(rest) || end > MaxRowBytes || !s.window.More() {
			return rest[:end], fault, nil
		}
		if err := s.window.Slide(s.at); err != nil {
			return "", nil, err
		}
		s.at = 0
	}
}

func (s *scanner) advance(text string) {
	breaks := strings.Count(text, "\n")
	if breaks == 0 {
		breaks = max(strings.Count(text, "\r"), 1)
	}
	s.at, s.line = s.at+len(text), s.line+breaks
}

// afterStrayQuote shortens a malformed row to its first line if the second is a whole row, and so no part of a value.
func (s *scanner) afterStrayQuote(text string, fault error) (string, error) {
	first := s.lineEnd(text, 0)
	if first == len(text) || s.rescanned > 4*(MaxRowBytes+s.window.Start+int64(s.at)) {
		return text, fault
	}
	_, err := s.row(text[first:])
	whole := err == nil && s.width > 1 && len(s.cells) == s.width
	s.rescanned += int64(len(text))
	if s.cells = s.cells[:0]; whole {
		return text[:first], errUnclosed
	}
	return text, fault
}

// skipLines moves on to the given line, whatever those before it hold.
func (s *scanner) skipLines(line int) error {
	for s.line < line {
		text, _, err := s.cut(func(text string) (int, error) { return s.lineEnd(text, 0), nil })
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(text) > MaxRowBytes:
			return fmt.Errorf("line %d: %w", s.line, errTooLong)
		}
		s.advance(text)
	}
	return nil
}

// peek returns up to n of the bytes that come next, and whether they are the last.
func (s *scanner) peek(n int) (text []byte, last bool, err error) {
	for len(s.window.Data)-s.at <= n && s.window.More() {
		if err := s.window.Slide(s.at); err != nil {
			return nil, false, err
		}
		s.at = 0
	}
	text = s.window.Data[s.at:]
	return text[:min(len(text), n)], len(text) <= n, nil
}
