package sqlselect

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	quotedName
	text
	number
	sign
)

type token struct {
	kind tokenKind
	at   int
	text string // without quotes
	key  string // a word in capitals, or a sign
}

func (t token) String() string {
	if t.kind == end {
		return "the end of the query"
	}
	return fmt.Sprintf("%.40q", t.text)
}

func lex(sql string) ([]token, error) {
	var tokens []token
	for at := 0; at < len(sql); {
		rest := sql[at:]
		r, size := utf8.DecodeRuneInString(rest)
		var err error
		switch {
		case unicode.IsSpace(r), r == '\ufeff':
		case startsComment(rest):
			if size = commentSize(rest); size < 0 {
				err = errors.New("this comment is not closed")
			}
		case len(tokens) == MaxTokens:
			err = fmt.Errorf("the query has more than the limit of %d words and signs", MaxTokens)
		default:
			var t token
			t, size, err = scan(rest, r)
			t.at = at
			tokens = append(tokens, t)
		}
		if err != nil {
			return nil, ErrorAt(sql, at, err)
		}
		at += size
	}
	return append(tokens, token{at: len(sql)}), nil
}

func startsComment(s string) bool { return strings.HasPrefix(s, "--") || strings.HasPrefix(s, "/*") }

// commentSize returns -1 for a comment that is not closed.
func commentSize(s string) int {
	if s[0] == '-' {
		if n := strings.IndexAny(s, "\r\n"); n >= 0 {
			return n
		}
		return len(s)
	}
	if n := strings.Index(s[2:], "*/"); n >= 0 {
		return n + 4
	}
	return -1
}

// quotedSize returns the length of the text or name that s starts with, or -1 if it is not closed.
func quotedSize(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			if i++; i == len(s) || s[i] != s[0] {
				return i
			}
		}
	}
	return -1
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func skipDigits(s string, i int) int {
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return i
}

func wordSize(s string) int { return len(s) - len(strings.TrimLeftFunc(s, inWord)) }

func scan(s string, first rune) (token, int, error) {
	switch {
	case first == '\'', first == '"':
		size := quotedSize(s)
		if size < 0 {
			return token{}, 0, fmt.Errorf("this %c is not closed", first)
		}
		t := token{kind: text, text: strings.ReplaceAll(s[1:size-1], s[:1]+s[:1], s[:1])}
		if first == '"' {
			t.kind = quotedName
		}
		return t, size, nil
	case skipDigits(s, 0) > 0, first == '.' && skipDigits(s, 1) > 1:
		return scanNumber(s)
	case inWord(first):
		size := wordSize(s)
		return token{kind: word, text: s[:size], key: strings.ToUpper(s[:size])}, size, nil
	case first == '`':
		return token{}, 0, errors.New("a name goes in double quotes, not in backticks")
	case strings.ContainsRune("‘’“”„", first):
		return token{}, 0, fmt.Errorf("%c is a typographic quote; text goes in ' and a name in \"", first)
	}
	for _, pair := range []string{"<>", "!=", "<=", ">=", "||", "==", "::"} {
		if strings.HasPrefix(s, pair) {
			return token{kind: sign, text: pair, key: pair}, 2, nil
		}
	}
	if !strings.ContainsRune("+-*/%=<>(),.[];", first) {
		return token{}, 0, fmt.Errorf("%q has no meaning here", first)
	}
	return token{kind: sign, text: s[:1], key: s[:1]}, 1, nil
}

func scanNumber(s string) (token, int, error) {
	size := skipDigits(s, 0)
	if size < len(s) && s[size] == '.' {
		size = skipDigits(s, size+1)
	}
	if size+1 < len(s) && s[size]|0x20 == 'e' {
		digits := size + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if after := skipDigits(s, digits); after > digits {
			size = after
		}
	}
	if tail := wordSize(s[size:]); tail > 0 {
		return token{}, 0, fmt.Errorf("%.40s is no number; a name that starts with a digit goes in double quotes", s[:size+tail])
	}
	return token{kind: number, text: s[:size]}, size, nil
}
