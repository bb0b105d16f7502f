package java

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// MaxTextBytes is the longest text that a replacement or an expression may build.
const MaxTextBytes = 256 << 20

// ErrTextTooLong reports a result past MaxTextBytes.
var ErrTextTooLong = fmt.Errorf("the result is longer than the limit of %d MiB", MaxTextBytes>>20)

// Length counts UTF-16 code units, as Java's String.length does.
func Length(s string) int {
	units := 0
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// Substring cuts s at UTF-16 offsets, and reports whether they are in range.
// Half a surrogate pair becomes "?", as when Java writes it as UTF-8.
func Substring(s string, start, end int) (string, bool) {
	if start < 0 || end < start {
		return "", false
	}
	from, splitAtStart, ok := byteOffset(s, start)
	if !ok || start == end {
		return "", ok
	}
	prefix := ""
	if splitAtStart {
		prefix, from, start = "?", from+utf8.UTFMax, start+1
	}
	size, splitAtEnd, ok := byteOffset(s[from:], end-start)
	if !ok {
		return "", false
	}
	if splitAtEnd {
		return prefix + s[from:from+size] + "?", true
	}
	return prefix + s[from:from+size], true
}

// byteOffset finds the character that holds a UTF-16 offset. It is split when
// the offset falls between its two surrogates.
func byteOffset(s string, units int) (offset int, split, ok bool) {
	for i, r := range s {
		if units < utf16.RuneLen(r) {
			return i, units > 0, true
		}
		units -= utf16.RuneLen(r)
	}
	return len(s), false, units == 0
}

// Trim is Java's String.trim: it removes spaces and ASCII control characters only.
func Trim(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// IsBlank is Java's String.isBlank. A no-break space is not blank.
func IsBlank(s string) bool { return strings.TrimLeftFunc(s, isWhitespace) == "" }

func isWhitespace(r rune) bool {
	switch r {
	case 0x85, 0xA0, 0x2007, 0x202F:
		return false
	}
	return unicode.IsSpace(r) || r >= 0x1C && r <= 0x1F
}

// ToUpper is Java's String.toUpperCase, where ß becomes SS.
func ToUpper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// ToLower is Java's String.toLowerCase, where a final Σ becomes ς.
func ToLower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// EqualsIgnoreCase is Java's String.equalsIgnoreCase.
func EqualsIgnoreCase(a, b string) bool {
	for _, r := range a {
		other, size := utf8.DecodeRuneInString(b)
		if size == 0 || r != other && foldCase(r) != foldCase(other) {
			return false
		}
		b = b[size:]
	}
	return b == ""
}

func foldCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// HashCode is Java's String.hashCode.
func HashCode(s string) int32 {
	var hash int32
	for _, r := range s {
		if utf16.RuneLen(r) == 2 {
			var high rune
			high, r = utf16.EncodeRune(r)
			hash = 31*hash + high
		}
		hash = 31*hash + r
	}
	return hash
}

// Excerpt quotes the start of s, for a message about a text of any size.
func Excerpt(s string) string {
	if start := fmt.Sprintf("%.60s", s); len(start) < len(s) {
		return strconv.Quote(start) + "..."
	}
	return strconv.Quote(s)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
