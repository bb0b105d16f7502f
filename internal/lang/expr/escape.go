package expr

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weirflow/weir/internal/lang/java"
)

// These give the results of Apache Commons Text, which NiFi uses.

const (
	jsonControls       = "\b\f\n\r\t"
	jsonControlLetters = "bfnrt"
)

func escapeJSON(s string) string {
	out := make([]byte, 0, 128)
	for _, r := range s {
		switch {
		case r == '"' || r == '\\' || r == '/':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case strings.ContainsRune(jsonControls, r):
			out = append(out, '\\', jsonControlLetters[strings.IndexRune(jsonControls, r)])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04X`, unit)
			}
		}
	}
	return string(out)
}

// unescapeJSON also reads Java's octal escapes, and drops any other backslash.
func unescapeJSON(s string) (string, error) {
	if !strings.Contains(s, `\`) {
		return s, nil
	}
	var units []uint16 // Two escapes may make one character.
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if s = s[size:]; r != '\\' {
			units = utf16.AppendRune(units, r)
			continue
		}
		switch {
		case s == "":
		case s[0] == 'u':
			digits := strings.TrimPrefix(strings.TrimLeft(s, "u"), "+")
			unit, err := strconv.ParseUint(digits[:min(len(digits), 4)], 16, 16)
			if err != nil || len(digits) < 4 {
				return "", fmt.Errorf(`\u needs four hexadecimal digits at %s`, java.Excerpt(s))
			}
			units, s = append(units, uint16(unit)), digits[4:]
		case isOctal(s[0]):
			var unit uint16
			for n := 0; n < 3 && s != "" && isOctal(s[0]) && unit < 32; n++ {
				unit, s = unit*8+uint16(s[0]-'0'), s[1:]
			}
			units = append(units, unit)
		case strings.IndexByte(jsonControlLetters, s[0]) >= 0:
			units, s = append(units, uint16(jsonControls[strings.IndexByte(jsonControlLetters, s[0])])), s[1:]
		case s[0] == '\\':
			units, s = append(units, '\\'), s[1:]
		}
	}
	return string(utf16.Decode(units)), nil
}

func isOctal(c byte) bool { return c >= '0' && c <= '7' }

func escapeCSV(s string) string {
	if !strings.ContainsAny(s, ",\"\r\n") {
		return s
	}
	return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
}

func unescapeCSV(s string) string {
	if len(s) < 2 || s[0] != '"' || s[len(s)-1] != '"' {
		return s
	}
	return strings.ReplaceAll(s[1:len(s)-1], `""`, `"`)
}

// escapeXML drops the characters that XML 1.0 forbids, and numbers those it discourages.
func escapeXML(s string) string {
	var out strings.Builder
	for _, r := range xmlEntities.escape(s) {
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0xFFFE, r == 0xFFFF:
		case r >= 0x7F && r <= 0x9F && r != 0x85:
			out.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// entities is a set of named characters.
type entities struct {
	names map[rune]string
	chars map[string]rune
}

var (
	xmlEntities = newEntities(map[string]string{"apos": "'", "quot": `"`, "amp": "&", "lt": "<", "gt": ">"}, utf8.MaxRune)
	html3       = newEntities(xml.HTMLEntity, 0xFF)
	html4       = newEntities(xml.HTMLEntity, utf8.MaxRune)
)

func newEntities(table map[string]string, highest rune) entities {
	e := entities{map[rune]string{}, map[string]rune{}}
	for name, char := range table {
		if r, _ := utf8.DecodeRuneInString(char); r <= highest {
			e.names[r], e.chars[name] = name, r
		}
	}
	return e
}

func (e entities) escape(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s {
		if name, ok := e.names[r]; ok {
			out.WriteString("&" + name + ";")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (e entities) unescape(s string) string {
	var out strings.Builder
	first := true
	for piece := range strings.SplitSeq(s, "&") {
		name, rest, closed := strings.Cut(piece, ";")
		switch r, known := e.char(name); {
		case first:
			out.WriteString(piece)
			first = false
		case closed && known:
			out.WriteString(string(r) + rest)
		default:
			out.WriteString("&" + piece)
		}
	}
	return out.String()
}

func (e entities) char(name string) (rune, bool) {
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		r, ok := e.chars[name]
		return r, ok
	}
	base := 10
	if digits != "" && (digits[0] == 'x' || digits[0] == 'X') {
		base, digits = 16, digits[1:]
	}
	code, err := strconv.ParseUint(digits, base, 31)
	return rune(code), err == nil && code <= utf8.MaxRune
}
