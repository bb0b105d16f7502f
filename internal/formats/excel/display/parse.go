package display

import (
	"strings"
	"unicode/utf8"
)

type kind uint8

const (
	literal kind = iota
	gap          // room that only lines cells up
	digit        // 0, # or ?
	point
	comma
	percent
	exponent // E+ or E-
	slash
	general
	textPlace
	datePart    // a run of y, m, d, h or s, in lower case
	elapsedPart // the same in brackets
	halfOfDay
)

type token struct {
	kind kind
	text string
}

// maxCodeBytes holds any format of the 255 characters that Excel allows.
const maxCodeBytes = 1 << 10

// Parse reads a format's code. What it does not know stands for itself, and a code that is empty or too long is General.
func Parse(code string) *Format {
	if code == "" || len(code) > maxCodeBytes {
		code = "General"
	}
	f := &Format{sections: make([]section, 1)}
	for code != "" {
		s := &f.sections[len(f.sections)-1]
		switch code[0] {
		case ';':
			f.sections, code = append(f.sections, section{}), code[1:]
		case '[':
			var inside string
			inside, code, _ = strings.Cut(code[1:], "]")
			s.addBracketed(inside)
		default:
			var t token
			t, code = nextToken(code)
			s.tokens = append(s.tokens, t)
		}
	}
	return f
}

// addBracketed passes over colours and locales.
func (s *section) addBracketed(inside string) {
	switch lower := strings.ToLower(inside); {
	case strings.HasPrefix(inside, "$"):
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.tokens = append(s.tokens, token{literal, currency})
	case lower != "" && strings.Trim(lower, "hms") == "":
		s.tokens = append(s.tokens, token{elapsedPart, lower})
	case s.condition == nil:
		s.condition = conditionOf(inside)
	}
}

func nextToken(code string) (_ token, rest string) {
	for _, word := range [...]token{{general, "General"}, {halfOfDay, "AM/PM"}, {halfOfDay, "A/P"}, {exponent, "E+"}, {exponent, "E-"}} {
		if size := len(word.text); len(code) >= size && strings.EqualFold(code[:size], word.text) {
			return token{word.kind, code[:size]}, code[size:]
		}
	}
	first, rest := cutCharacter(code)
	switch letter := strings.ToLower(first); letter {
	case `"`:
		text, rest, _ := strings.Cut(rest, `"`)
		return token{literal, text}, rest
	case `\`:
		text, rest := cutCharacter(rest)
		return token{literal, text}, rest
	case "_":
		_, rest := cutCharacter(rest)
		return token{gap, " "}, rest
	case "*": // it fills the cell, which NiFi takes to be three wide
		text, rest := cutCharacter(rest)
		return token{gap, strings.Repeat(text, 3)}, rest
	case "y", "m", "d", "h", "s":
		rest = strings.TrimLeft(code, letter+strings.ToUpper(letter))
		return token{datePart, strings.Repeat(letter, len(code)-len(rest))}, rest
	}
	kinds := [...]kind{literal, digit, digit, digit, point, comma, percent, slash, textPlace}
	return token{kinds[strings.IndexByte("0#?.,%/@", first[0])+1], first}, rest
}

func cutCharacter(text string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}
