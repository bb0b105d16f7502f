package csv

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// QuoteMode says which values are written in quotes.
type QuoteMode uint8

// The values of QuoteMode. A null is never quoted, so that it differs from text that looks like it.
const (
	QuoteMinimal QuoteMode = iota
	QuoteAll
	QuoteNonNumeric
	QuoteNone
)

// printer writes rows.
type printer struct {
	Writing
	special [256]bool // the bytes that may call for quotes or an escape
	scratch []byte
}

func newPrinter(w Writing) printer {
	p := printer{Writing: w, special: w.Dialect.stops()}
	d := &p.Dialect
	if d.Quote == "" {
		p.Quoting = QuoteNone
	} else {
		p.special[d.Quote[0]] = true
	}
	p.special[0] = p.special[0] || d.Dump
	if w.EscapeFormulas && p.Quoting != QuoteNone { // a spreadsheet may split at another separator than the one meant
		p.special[','], p.special[';'], p.special['\t'] = true, true, true
	}
	return p
}

// row appends values, whose names are in fields, as a row.
func (p *printer) row(dst []byte, values []record.Value, fields []record.Field) (_ []byte, err error) {
	d, start := &p.Dialect, len(dst)
	for i, v := range values {
		if i > 0 {
			dst = append(dst, d.Separator...)
		}
		if dst, err = p.cell(dst, v, i == 0); err != nil {
			return dst, convert.InField(fields[i].Name, err)
		}
	}
	if blank := len(dst)-start == (len(values)-1)*len(d.Separator); blank && p.Quoting != QuoteNone {
		dst = append(dst[:start], d.Quote+d.Quote+strings.Repeat(d.Separator, len(values)-1)...) // or it would be an empty row
	}
	if p.TrailingSeparator {
		dst = append(dst, d.Separator...)
	}
	return append(dst, d.RowEnd...), nil
}

func (p *printer) cell(dst []byte, v record.Value, first bool) (_ []byte, err error) {
	text, number := v.Text(), false
	switch kind := v.Kind(); kind {
	case record.KindNull:
		return append(dst, p.Dialect.Null...), nil
	case record.KindString:
		if !utf8.ValidString(text) {
			return dst, fmt.Errorf("%s is not UTF-8 text", convert.Describe(v))
		}
	default:
		if p.scratch, err = p.Formats.AppendText(p.scratch[:0], v); err != nil {
			return dst, err
		}
		text, number = formats.Share(p.scratch), kind == record.KindInt || kind == record.KindDecimal || kind == record.KindFloat
		if number && p.DecimalMark == ',' {
			text = strings.Replace(text, ".", ",", 1)
		}
	}
	if p.Dialect.Trim {
		text = strings.TrimSpace(text)
	}
	if p.EscapeFormulas && !number && startsFormula(text) {
		text = "'" + text
	}
	switch {
	case p.Quoting == QuoteNone:
		return p.escaped(dst, text, first)
	case p.Quoting == QuoteAll, p.Quoting == QuoteNonNumeric && !number, p.needsQuotes(text, first):
		return p.quoted(dst, text), nil
	}
	return append(dst, text...), nil
}

// startsFormula tells whether a spreadsheet would run text. A negative number is no formula.
func startsFormula(text string) bool {
	if digits, negative := strings.CutPrefix(text, "-"); negative && digits != "" && strings.Trim(digits, "0123456789.,") == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, " \n"))
	return strings.ContainsRune("=+-@\t\r＝＋－＠", first)
}

func (p *printer) needsQuotes(text string, first bool) bool {
	if text == "" {
		return first
	}
	for i := range len(text) {
		if p.special[text[i]] {
			return true
		}
	}
	// As in NiFi, and since many readers take # for the start of a comment.
	return text[0] <= '#' || text[len(text)-1] <= ' ' || text == p.Dialect.Null || first && p.misleadsAsFirst(text)
}

// misleadsAsFirst tells whether a reader would take the start of a row for something else.
func (p *printer) misleadsAsFirst(text string) bool {
	return startsWith(text, p.Dialect.Comment) || strings.HasPrefix(text, byteOrderMark)
}

func (p *printer) quoted(dst []byte, text string) []byte {
	d := &p.Dialect
	dst = append(dst, d.Quote...)
	for i := range len(text) {
		if p.special[text[i]] {
			if startsWith(text[i:], d.Quote) {
				dst = append(dst, d.Quote...)
			} else if startsWith(text[i:], d.Escape) {
				dst = append(dst, d.Escape...)
			}
		}
		dst = append(dst, text[i])
	}
	return append(dst, d.Quote...)
}

var errNoEscape = errors.New("the value needs quotes or an escape, but the Quote Mode is NONE and the Escape Character is empty")

func (p *printer) escaped(dst []byte, text string, first bool) ([]byte, error) {
	d := &p.Dialect
	for i, r := range text {
		character := text[i : i+utf8.RuneLen(r)]
		protect := p.special[text[i]] && (r == 0 || r == '\n' || r == '\r' || character == d.Escape ||
			startsWith(d.Separator, character) || startsWith(d.otherRowEnd(), character) ||
			character == d.Quote && strings.TrimSpace(text[:i]) == "") // further on, a quote is only text
		if !protect && (i > 0 || !first || character != d.Comment) {
			dst = append(dst, character...)
			continue
		}
		if d.Escape == "" {
			return dst, errNoEscape
		}
		if at := strings.IndexRune("\x00\n\r", r); at > 0 || at == 0 && d.Dump {
			character = "0nr"[at : at+1]
		}
		dst = append(append(dst, d.Escape...), character...)
	}
	return dst, nil
}
