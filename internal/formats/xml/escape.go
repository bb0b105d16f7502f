package xml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/formats/charset"
)

// space is XML's white space.
const space = " \t\r\n"

var errTextNotUTF8 = errors.New("the text is not UTF-8")

// appendText escapes text for an element or an attribute. A character that the repertoire lacks becomes a reference.
func appendText(dst []byte, text string, attribute bool, in *repertoire) ([]byte, error) {
	copied := 0
	for i, r := range text {
		var escaped string
		switch {
		case r > '>' && r < utf8.RuneSelf:
			continue
		case r == '&':
			escaped = "&amp;"
		case r == '<':
			escaped = "&lt;"
		case r == '>':
			escaped = "&gt;"
		case r == '\r', attribute && (r == '"' || r == '\n' || r == '\t'), r >= utf8.RuneSelf && r < utf8.RuneError && !in.has(r):
			escaped = fmt.Sprintf("&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF:
			return dst, fmt.Errorf("XML cannot hold the character %U", r)
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			return dst, errTextNotUTF8
		case r >= utf8.RuneError && !in.has(r):
			escaped = fmt.Sprintf("&#%d;", r)
		default:
			continue
		}
		dst, copied = append(append(dst, text[copied:i]...), escaped...), i+utf8.RuneLen(r)
	}
	return append(dst, text[copied:]...), nil
}

// repertoire tells which characters a character set has. Nil has all.
type repertoire struct {
	set   charset.Charset
	known map[rune]bool
}

func newRepertoire(set charset.Charset) *repertoire {
	if set.IsUTF8() {
		return nil
	}
	return &repertoire{set, map[rune]bool{}}
}

func (r *repertoire) has(c rune) bool {
	if r == nil {
		return true
	}
	has, known := r.known[c]
	if !known {
		_, err := r.set.Encode([]byte(string(c)))
		has, r.known[c] = err == nil, err == nil
	}
	return has
}

// IsName tells whether name can be an element's as it is. It has no colon, since nothing would declare the prefix.
func IsName(name string) bool {
	if isPlainName(name) {
		return true
	}
	// The encoder is the one way to encoding/xml's tables of letters. They are the older, stricter ones, as in Java.
	return !strings.Contains(name, ":") && xml.NewEncoder(io.Discard).EncodeToken(xml.ProcInst{Target: name}) == nil
}

func isPlainName(name string) bool {
	for i := range len(name) {
		c := name[i]
		if letter := (c|' ')-'a' <= 'z'-'a' || c == '_'; !letter && (i == 0 || c-'0' > 9 && c != '-' && c != '.') {
			return false
		}
	}
	return name != ""
}

// legalName puts an underscore for each character that a name cannot have, and before a start that it cannot have.
func legalName(name string) string {
	if IsName(name) {
		return name
	}
	name = strings.Map(func(r rune) rune {
		if IsName("_" + string(r)) {
			return r
		}
		return '_'
	}, name)
	if !IsName(name) {
		return "_" + name
	}
	return name
}
