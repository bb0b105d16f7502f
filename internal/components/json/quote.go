package json

import (
	"math/bits"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// appendQuote is jsontext.AppendQuote, which is most of what AttributesToJSON does, reading eight bytes at a time. It
// leaves to that the rare text with a control character or bad UTF-8.
func appendQuote(dst []byte, text string) ([]byte, error) {
	out, copied := append(dst, '"'), 0
	var seen uint64
	for at := 0; at < len(text); {
		word := wordAt(text[at:])
		seen |= word
		special := below(word, ' ') | below(word^'"'*ones, 1) | below(word^'\\'*ones, 1)
		if special == 0 {
			at += 8
			continue
		}
		if at += bits.TrailingZeros64(special) / 8; text[at] < ' ' {
			return jsontext.AppendQuote(dst, text)
		}
		out = append(append(out, text[copied:at]...), '\\')
		copied, at = at, at+1
	}
	if seen&highBits != 0 && !utf8.ValidString(text) {
		return jsontext.AppendQuote(dst, text)
	}
	return append(append(out, text[copied:]...), '"'), nil
}

const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// below has its lowest bit in the first byte of word that is less than limit.
func below(word, limit uint64) uint64 { return (word - limit*ones) &^ word & highBits }

// wordAt returns the first eight bytes of text, lowest first, filled up with spaces.
func wordAt(text string) uint64 {
	if len(text) >= 8 {
		return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
			uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	}
	word := uint64(' ' * ones)
	for i := len(text) - 1; i >= 0; i-- {
		word = word<<8 | uint64(text[i])
	}
	return word
}
