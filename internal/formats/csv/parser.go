package csv

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

var (
	errUnclosed   = errors.New("a quote is not closed")
	errAfterQuote = errors.New("text follows a closing quote; a quote within a value must be doubled")
	errBackslash  = errors.New(`text follows a closing quote; if \" stands for a quote here, set the Escape Character`)
	errColumns    = fmt.Errorf("the row has more than the limit of %d values", MaxColumns)
)

// parser cuts one row from the front of a text, which it takes to be all that there is.
type parser struct {
	Dialect
	stops   [256]bool
	rowEnd  string
	unwrap  bool // drop one more pair of quotes from around a value
	arena   formats.Arena
	scratch []byte

	cells  []record.Value
	filled bool // some cell says something, if only that it is null
	quoted int
}

func newParser(d Dialect) parser {
	return parser{Dialect: d, stops: d.stops(), rowEnd: d.otherRowEnd()}
}

// row returns where the row ends, after its line break. A malformed row ends with the line on which that shows.
func (p *parser) row(text string) (end int, err error) {
	p.cells, p.filled, p.quoted = p.cells[:0], false, 0
	if startsWith(text, p.Comment) {
		return p.lineEnd(text, 0), nil
	}
	for at := 0; ; at += len(p.Separator) {
		if len(p.cells) == MaxColumns {
			return p.lineEnd(text, at), errColumns
		}
		if opening := p.skipPadding(text, at, p.Trim); startsWith(text[opening:], p.Quote) {
			if at, err = p.quotedCell(text, opening+len(p.Quote)); err != nil {
				return at, err
			}
		} else {
			at = p.bareCell(text, at)
		}
		if startsWith(text[at:], p.Separator) {
			continue
		}
		if n := p.breakAt(text[at:]); n > 0 || at == len(text) {
			return at + n, nil
		}
		if p.Escape == "" && strings.Contains(text[:at], `\`+p.Quote) {
			return p.lineEnd(text, at), errBackslash
		}
		return p.lineEnd(text, at), errAfterQuote
	}
}

// empty tells whether the row says nothing. A lone "" is how a row of nulls is written.
func (p *parser) empty() bool { return !p.filled && p.quoted != 1 }

func (p *parser) skipPadding(text string, at int, allowed bool) int {
	for allowed && at < len(text) && (text[at] == ' ' || text[at] == '\t') && !startsWith(text[at:], p.Separator) {
		at++
	}
	return at
}

// breakAt returns the length of the row's end that text starts with, or 0.
func (p *parser) breakAt(text string) int {
	switch {
	case startsWith(text, p.rowEnd):
		return len(p.rowEnd)
	case strings.HasPrefix(text, "\n"):
		return 1
	case p.Dump:
		return 0
	case strings.HasPrefix(text, "\r\n"):
		return 2
	case strings.HasPrefix(text, "\r"):
		return 1
	}
	return 0
}

func (p *parser) lineEnd(text string, at int) int {
	for ; at < len(text); at++ {
		if p.stops[text[at]] {
			if n := p.breakAt(text[at:]); n > 0 {
				return at + n
			}
		}
	}
	return at
}

// nextStop returns the place of the first byte that may mean something, or the length of text.
func (p *parser) nextStop(text string) int {
	stops := &p.stops
	for i := range len(text) {
		if stops[text[i]] {
			return i
		}
	}
	return len(text)
}

func (p *parser) bareCell(text string, start int) (end int) {
	escaped := false
	for end = start; end < len(text); end++ {
		end += p.nextStop(text[end:])
		if rest := text[end:]; rest == "" || startsWith(rest, p.Separator) || p.breakAt(rest) > 0 {
			break
		} else if startsWith(rest, p.Escape) {
			escaped, end = true, end+p.escapeLength(rest)-1
		}
	}
	value := text[start:end]
	switch {
	case p.Null != "" && (value == p.Null || p.Trim && strings.TrimSpace(value) == p.Null):
		p.cells, p.filled = append(p.cells, record.Value{}), true
	case escaped:
		p.add(p.unescape(value, false))
	default:
		p.add(value)
	}
	return end
}

// escapeLength returns the length of the escape that text starts with, and of what it protects.
func (p *parser) escapeLength(text string) int {
	rest := text[len(p.Escape):]
	if startsWith(rest, p.Separator) {
		return len(p.Escape) + len(p.Separator)
	}
	_, size := utf8.DecodeRuneInString(rest)
	return len(p.Escape) + size
}

func (p *parser) quotedCell(text string, start int) (end int, err error) {
	escaped, quote := false, -1
	for end = start; ; {
		if quote < end { // or a long run of escapes would search for the same quote again and again
			n := strings.Index(text[end:], p.Quote)
			if n < 0 {
				return len(text), errUnclosed
			}
			quote = end + n
		}
		if p.Escape != "" {
			if n := strings.Index(text[end:quote], p.Escape); n >= 0 {
				escaped, end = true, end+n+p.escapeLength(text[end+n:])
				continue
			}
		}
		if end = quote + len(p.Quote); !startsWith(text[end:], p.Quote) {
			break
		}
		escaped, end = true, end+len(p.Quote)
	}
	value := text[start:quote]
	if p.quoted++; escaped {
		value = p.unescape(value, true)
	}
	if p.unwrap && len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	p.add(value)
	p.filled = p.filled || value != "" && !p.Trim
	return p.skipPadding(text, end, true), nil
}

func (p *parser) add(value string) {
	if p.Trim && value != "" && (!isGraphicASCII(value[0]) || !isGraphicASCII(value[len(value)-1])) {
		value = strings.TrimSpace(value)
	}
	if value == "" && !p.Dump {
		p.cells = append(p.cells, record.Value{})
		return
	}
	p.cells = append(p.cells, record.String(value))
	p.filled = p.filled || p.Dump || strings.TrimSpace(value) != ""
}

func isGraphicASCII(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

func (p *parser) unescape(value string, quoted bool) string {
	out := p.scratch[:0]
	for at := 0; at < len(value); {
		switch rest := value[at:]; {
		case quoted && rest[0] == p.Quote[0] && strings.HasPrefix(rest, p.Quote):
			out, at = append(out, p.Quote...), at+2*len(p.Quote)
		case p.Escape != "" && rest[0] == p.Escape[0] && strings.HasPrefix(rest, p.Escape):
			n := p.escapeLength(rest)
			out, at = append(out, p.meaning(rest[:n])...), at+n
		default:
			out, at = append(out, rest[0]), at+1
		}
	}
	if p.scratch = out; cap(out) > formats.MaxPooled {
		p.scratch = nil
	}
	return p.arena.Text(out)
}

// meaning returns what an escape stands for. One that protects nothing stays as it is.
func (p *parser) meaning(escape string) string {
	switch protected := escape[len(p.Escape):]; {
	case protected == "":
	case protected == p.Escape, protected == p.Quote, protected == p.Comment, strings.Contains(p.Separator, protected),
		strings.Contains(p.rowEnd, protected), strings.Contains("\r\n\t\b\f", protected):
		return protected
	case protected == "0" && p.Dump:
		return "\x00"
	default:
		if i := strings.Index("rntbf", protected); i >= 0 {
			return "\r\n\t\b\f"[i : i+1]
		}
	}
	return escape
}
