// Package jsonstring reads and writes JSON's strings, which are most of its bytes, eight bytes at a time. Its results
// are those of jsontext, to which it leaves all that is rare.
package jsonstring

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// plainRun returns where the next quote, backslash or control character stands, or the end of text, and whether
// all before it is ASCII.
func plainRun(text []byte, pos int) (end int, ascii bool) {
	var seen uint64
	for ; pos+8 <= len(text); pos += 8 {
		word := binary.LittleEndian.Uint64(text[pos:])
		// A subtraction sets the high bit of the first ASCII byte that is below what is subtracted.
		quotes, backslashes := word^'"'*eachByte, word^'\\'*eachByte
		if stops := ((quotes - eachByte) | (backslashes - eachByte) | (word - ' '*eachByte)) &^ word & highBits; stops != 0 {
			seen |= word & (stops ^ (stops - 1))
			return pos + bits.TrailingZeros64(stops)/8, seen&highBits == 0
		}
		seen |= word
	}
	for ; pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\'; pos++ {
		seen |= uint64(text[pos])
	}
	return pos, seen&highBits == 0
}

// unescaped is what each letter after a backslash stands for, apart from u.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Scan checks the string whose opening quote is at start. It returns the place after the closing quote, or 0 if the
// string is not valid, and whether it has a backslash.
func Scan(text []byte, start int) (end int, escaped bool) {
	end, ascii := plainRun(text, start+1)
	simple := true
	for end+1 < len(text) && text[end] == '\\' {
		escaped, simple = true, simple && unescaped[text[end+1]] != 0
		var alsoASCII bool
		end, alsoASCII = plainRun(text, end+2)
		ascii = ascii && alsoASCII
	}
	switch {
	case end == len(text) || text[end] != '"':
	case !simple && !jsontext.Value(text[start:end+1]).IsValid():
	case ascii || utf8.Valid(text[start:end]):
		return end + 1, escaped
	}
	return 0, false
}

// AppendUnquoted appends the text of a string that Scan has passed.
func AppendUnquoted(dst, quoted []byte) []byte {
	out := dst
	for at := 1; ; at += 2 {
		end, _ := plainRun(quoted, at)
		if out = append(out, quoted[at:end]...); quoted[end] == '"' {
			return out
		}
		plain := unescaped[quoted[end+1]]
		if plain == 0 {
			out, _ = jsontext.AppendUnquote(dst, quoted)
			return out
		}
		out, at = append(out, plain), end
	}
}

// AppendQuoted appends text as a string. It fails if that is not UTF-8.
func AppendQuoted(dst []byte, text string) ([]byte, error) {
	raw := unsafe.Slice(unsafe.StringData(text), len(text)) // only read
	out := append(dst, '"')
	for at := 0; ; at++ {
		end, ascii := plainRun(raw, at)
		if !ascii && !utf8.Valid(raw[at:end]) || end < len(raw) && raw[end] < ' ' {
			return jsontext.AppendQuote(dst, text)
		}
		if out = append(out, raw[at:end]...); end == len(raw) {
			return append(out, '"'), nil
		}
		out, at = append(out, '\\', raw[end]), end
	}
}
