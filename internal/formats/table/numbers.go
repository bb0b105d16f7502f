package table

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// plainNumber is the shape of a number in JSON's syntax, without an exponent.
type plainNumber struct{ whole, scale int }

func parsePlain(text string) (n plainNumber, ok bool) {
	text = strings.TrimPrefix(text, "-")
	n.whole = countDigits(text)
	switch {
	case n.whole == 0, n.whole > 1 && text[0] == '0':
		return n, false
	case n.whole == len(text):
		return n, true
	}
	n.scale = countDigits(text[n.whole+1:])
	return n, text[n.whole] == '.' && n.scale > 0 && n.whole+1+n.scale == len(text)
}

// couldBeGrouped tells whether the point of text, which has this shape, could also set off thousands.
func (n plainNumber) couldBeGrouped(text string) bool {
	return n.scale == 3 && n.whole <= 3 && text[len(text)-n.whole-len(".000")] != '0'
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// spelledNumber is a number as people write it.
type spelledNumber struct {
	readings
	// code says that reading it as a number drops something, as the zeros of 007, a plus or a currency.
	code bool
	// weak says that it might as well be a code, as 555 123 456, 12.345.678 and (12) might.
	weak bool
}

// parseNumber reads text with a decimal point, and with a decimal comma.
func parseNumber(text string) (n spelledNumber) {
	text, negative := strings.Map(narrow, text), false
	if inner, ok := enclosed(text, "(", ")"); ok {
		text, negative, n.weak = inner, true, true
	}
	text, sign := cutSign(text)
	if bare := strings.TrimFunc(text, isCurrency); len(bare) < len(text) {
		if text, n.code = strings.TrimSpace(bare), true; sign == 0 {
			text, sign = cutSign(text)
		}
	}
	if rest, ok := strings.CutSuffix(text, "-"); ok && sign == 0 {
		text, sign, n.weak = rest, '-', true
	}
	if negative && sign != 0 {
		return spelledNumber{}
	}
	text, exponent := cutExponent(text)
	fraction := strings.ContainsAny(text, ".,")
	n.code = n.code || sign == '+' || len(text) > 1 && text[0] == '0' && text[1]-'0' <= 9 ||
		exponent != "" && !fraction && exponent[1]-'0' <= 9 // such as the part number 12E3
	n.weak = !fraction && (n.weak || strings.Contains(text, " ")) || strings.Count(text, ".") > 1 && !strings.Contains(text, ",")
	for way, mark := range [...]string{decimalPoint: ".", decimalComma: ","} {
		if digits, ok := convert.Ungroup(text, mark, negative || sign == '-'); ok {
			n.readings[way] = record.Decimal(formats.Share(append(digits, exponent...)))
		}
	}
	return n
}

// narrow turns the full-width digits and signs of East Asian keyboards into ASCII.
func narrow(r rune) rune {
	if r >= '＋' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

func enclosed(text, before, after string) (string, bool) {
	text, starts := strings.CutPrefix(text, before)
	text, ends := strings.CutSuffix(text, after)
	return text, starts && ends
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func cutSign(text string) (rest string, sign byte) {
	if rest, ok := strings.CutPrefix(text, "\u2212"); ok {
		return rest, '-'
	}
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0]
	}
	return text, 0
}

func cutExponent(text string) (rest, exponent string) {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return text, ""
	}
	if power, err := strconv.Atoi(text[at+1:]); err != nil || max(power, -power) > convert.MaxDigits/2 || power < -convert.MaxDigits {
		return text, ""
	}
	return text[:at], text[at:]
}

// measure is the room that the numbers of a column need.
type measure struct {
	plainNumber
	notInteger bool // some number has a fraction, or is past 64 bits
}

const safeIntDigits = 18

func (m *measure) addPlain(text string, n plainNumber) {
	m.whole, m.scale = max(m.whole, n.whole), max(m.scale, n.scale)
	if n.scale > 0 {
		m.notInteger = true
	} else if n.whole > safeIntDigits {
		_, err := strconv.ParseInt(text, 10, 64)
		m.notInteger = m.notInteger || err != nil
	}
}

// add takes any number in JSON's syntax.
func (m *measure) add(text string) {
	digits, exponent := cutExponent(text)
	n, _ := parsePlain(digits)
	if exponent != "" {
		power, _ := strconv.Atoi(exponent[1:]) // cutExponent has read it
		n, m.notInteger = plainNumber{n.whole + power, n.scale - power}, true
	}
	m.addPlain(digits, n)
}

func (m *measure) fieldType() record.Type {
	switch {
	case !m.notInteger:
		return record.Type{Kind: record.KindInt, Precision: 64}
	case m.whole+m.scale > convert.MaxDigits:
		return record.Type{Kind: record.KindDecimal}
	}
	return record.Type{Kind: record.KindDecimal, Precision: max(m.whole+m.scale, 1), Scale: m.scale}
}
