package recordpath

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	blanks   = " \t\r\n\f"
	nameEnds = blanks + `/[]*"',=?<>()`
)

// scanner cuts a path into words. Blanks may stand between any two.
type scanner struct {
	text string
	at   int
}

// rest skips blanks, and returns what is left.
func (s *scanner) rest() string {
	rest := strings.TrimLeft(s.text[s.at:], blanks)
	s.at = len(s.text) - len(rest)
	return rest
}

func (s *scanner) sees(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s.rest(), prefix) {
			return true
		}
	}
	return false
}

func (s *scanner) take(word string) bool {
	if !s.sees(word) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *scanner) seesString() bool { return s.sees(`'`, `"`) }

func (s *scanner) fail(offset int, format string, args ...any) error {
	return errorAt(s.text, offset, fmt.Errorf(format, args...))
}

func (s *scanner) expected(what string) error {
	if s.rest() == "" {
		return s.fail(s.at, "expected %s, but the path ends", what)
	}
	if s.seesCurlyQuote() {
		return s.fail(s.at, "a curly quote starts no text; use ' or \"")
	}
	return s.fail(s.at, "expected %s, not %.20q", what, s.rest())
}

func (s *scanner) seesCurlyQuote() bool {
	r, _ := utf8.DecodeRuneInString(s.rest())
	return strings.ContainsRune("‘’“”", r)
}

// name reads a name without quotes, or nothing.
func (s *scanner) name() string {
	name := s.rest()
	if end := strings.IndexAny(name, nameEnds); end > 0 && strings.HasPrefix(name[end-1:], "!=") {
		name = name[:end-1]
	} else if end >= 0 {
		name = name[:end]
	}
	if strings.HasPrefix(name, ".") || s.seesCurlyQuote() {
		return ""
	}
	s.at += len(name)
	return name
}

// integer reads digits and their sign, or nothing.
func (s *scanner) integer() string {
	rest := s.rest()
	sign := len(rest) - len(strings.TrimPrefix(rest, "-"))
	end := sign + leadingDigits(rest[sign:])
	if end == sign {
		return ""
	}
	s.at += end
	return rest[:end]
}

// number is integer, with a fraction if one follows.
func (s *scanner) number() string {
	whole := s.integer()
	after, point := strings.CutPrefix(s.text[s.at:], ".")
	n := leadingDigits(after)
	if whole == "" || !point || n == 0 {
		return whole
	}
	s.at += 1 + n
	return whole + "." + after[:n]
}

func leadingDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }

// quoted reads the text that seesString saw. As in NiFi, \\ and any unknown escape stay as written, for regexes' sake.
func (s *scanner) quoted() (string, error) {
	var text []byte
	for i := s.at + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == s.text[s.at]:
			s.at = i + 1
			return string(text), nil
		case c != '\\' || i+1 == len(s.text):
			text = append(text, c)
		default:
			i++
			if known := strings.IndexByte(`"'rnt`, s.text[i]); known >= 0 {
				text = append(text, "\"'\r\n\t"[known])
			} else {
				text = append(text, c, s.text[i])
			}
		}
	}
	return "", s.fail(s.at, "this quote is never closed")
}
