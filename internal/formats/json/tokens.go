package json

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

// errMalformed stops the builder at text that is not JSON, or is cut short. The scanner then finds out which.
var errMalformed = errors.New("not valid JSON")

// next moves past white space, and returns the byte that follows, or 0 at the end.
func (b *builder) next() byte {
	for ; b.pos < len(b.text); b.pos++ {
		if c := b.text[b.pos]; !isSpace(c) {
			return c
		}
	}
	return 0
}

// skips moves past the next byte that is not white space, if that is c.
func (b *builder) skips(c byte) bool {
	if b.next() != c {
		return false
	}
	b.pos++
	return true
}

func (b *builder) literal(word string, v record.Value) (record.Value, error) {
	if end := b.pos + len(word); end <= len(b.text) && string(b.text[b.pos:end]) == word {
		b.pos = end
		return v, nil
	}
	return v, errMalformed
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// plainRun returns where the next quote, backslash or control character stands, or the end of text, and whether
// all before it is ASCII. It looks at eight bytes at a time.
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

// string reads the string whose opening quote is at b.pos.
func (b *builder) string() (string, bool) {
	start := b.pos + 1
	end, ascii := plainRun(b.text, start)
	if end == len(b.text) || b.text[end] != '"' {
		return b.escapedString(end)
	}
	b.pos = end + 1
	return formats.Share(b.text[start:end]), ascii || utf8.Valid(b.text[start:end])
}

func (b *builder) escapedString(end int) (string, bool) {
	for end+1 < len(b.text) && b.text[end] == '\\' {
		end, _ = plainRun(b.text, end+2)
	}
	if end == len(b.text) {
		return "", false
	}
	var err error
	b.scratch, err = jsontext.AppendUnquote(b.scratch[:0], b.text[b.pos:end+1])
	b.pos = end + 1
	return b.arena.Text(b.scratch), err == nil
}

// digits moves past a run of digits, and returns its length and, if that is at most 19, its value.
func (b *builder) digits() (count int, value uint64) {
	text := b.text[b.pos:]
	for ; count < len(text) && text[count]-'0' <= 9; count++ {
		value = value*10 + uint64(text[count]-'0')
	}
	b.pos += count
	return count, value
}

func (b *builder) at(c byte) bool {
	if b.pos == len(b.text) || b.text[b.pos] != c {
		return false
	}
	b.pos++
	return true
}

// number gives an integer if 64 bits hold it, and otherwise keeps the digits as they are.
func (b *builder) number() (record.Value, error) {
	start := b.pos
	negative := b.at('-')
	count, value := b.digits()
	valid, whole := count == 1 || count > 1 && b.text[b.pos-count] != '0', true
	if b.at('.') {
		fraction, _ := b.digits()
		valid, whole = valid && fraction > 0, false
	}
	if b.at('e') || b.at('E') {
		_ = b.at('+') || b.at('-')
		exponent, _ := b.digits()
		valid, whole = valid && exponent > 0, false
	}
	text := formats.Share(b.text[start:b.pos])
	const alwaysFit = 18
	switch {
	case !valid:
		return record.Value{}, errMalformed
	case whole && count <= alwaysFit && negative:
		return record.Int(-int64(value)), nil
	case whole && count <= alwaysFit:
		return record.Int(int64(value)), nil
	case whole && count == alwaysFit+1:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return record.Int(n), nil
		}
	}
	return record.Decimal(text), nil
}
