package scalar

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Family is a set of kinds whose values compare with each other.
type Family uint8

const (
	familyNull Family = iota + 1 // zero ends a list in a key
	familyBool
	familyNumber
	familyText
	familyBytes
	familyMoment
	familyTime
	familyArray
	familyRecord
)

// FamilyOf returns the family of v.
func FamilyOf(v record.Value) Family {
	switch v.Kind() {
	case record.KindNull:
		return familyNull
	case record.KindBool:
		return familyBool
	case record.KindInt, record.KindDecimal, record.KindFloat:
		return familyNumber
	case record.KindString:
		return familyText
	case record.KindBytes:
		return familyBytes
	case record.KindDate, record.KindDateTime, record.KindInstant:
		return familyMoment
	case record.KindTime:
		return familyTime
	case record.KindArray:
		return familyArray
	}
	return familyRecord
}

func (f Family) String() string {
	return [...]string{"", "nulls", "booleans", "numbers", "text", "bytes", "dates", "times", "arrays", "records"}[f]
}

// AppendKey appends bytes that order as v does within its family, and are the same for equal values such as 1 and 1.0.
// No key is the start of another, so keys can follow each other.
func AppendKey(dst []byte, v record.Value) []byte {
	family := FamilyOf(v)
	dst = append(dst, byte(family))
	switch family {
	case familyBool:
		if v.Bool() {
			return append(dst, 1)
		}
		return append(dst, 0)
	case familyNumber:
		return appendNumberKey(dst, v)
	case familyText:
		return appendTextKey(dst, v.Text())
	case familyBytes:
		return appendTextKey(dst, string(v.Bytes()))
	case familyMoment:
		return binary.BigEndian.AppendUint32(appendSigned(dst, v.Time().Unix()), uint32(v.Time().Nanosecond()))
	case familyTime:
		return appendSigned(dst, int64(v.SinceMidnight()))
	case familyArray:
		for _, item := range v.Array() {
			dst = AppendKey(dst, item)
		}
		return append(dst, 0)
	case familyRecord:
		// To SQL a record is its columns: their order does not count, and one that is absent is null.
		entries, _ := convert.Entries(v)
		for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b record.Entry) int { return strings.Compare(a.Key, b.Key) }) {
			if !isNull(entry.Value) {
				dst = AppendKey(appendTextKey(append(dst, 1), entry.Key), entry.Value)
			}
		}
		return append(dst, 0)
	}
	return dst
}

func appendSigned(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63)
}

func appendTextKey(dst []byte, s string) []byte {
	return append(append(dst, strings.ReplaceAll(s, "\x00", "\x00\xff")...), 0, 1)
}

// The first byte of a number's key. As in Java, NaN is above all.
const (
	keyLowest byte = iota
	keyNegative
	keyZero
	keyPositive
	keyHighest
	keyNaN
)

// appendNumberKey takes a float for the decimal that it prints as, so that the DOUBLE 0.1 equals the literal 0.1.
func appendNumberKey(dst []byte, v value) []byte {
	var buffer [32]byte
	switch f, bits := v.Float(); {
	case v.Kind() == record.KindInt:
		return appendDigitsKey(dst, string(strconv.AppendInt(buffer[:0], v.Int(), 10)))
	case v.Kind() == record.KindDecimal:
		return appendDigitsKey(dst, v.Text())
	case math.IsNaN(f):
		return append(dst, keyNaN)
	case math.IsInf(f, 1):
		return append(dst, keyHighest)
	case math.IsInf(f, -1):
		return append(dst, keyLowest)
	default:
		return appendDigitsKey(dst, string(strconv.AppendFloat(buffer[:0], f, 'e', -1, bits)))
	}
}

// appendDigitsKey writes the sign, the place of the first digit that is not zero, and the digits from there.
func appendDigitsKey(dst []byte, text string) []byte {
	text, negative := strings.CutPrefix(text, "-")
	var exponent int64
	for i := range len(text) {
		if text[i]|0x20 == 'e' {
			exponent, _ = strconv.ParseInt(text[i+1:], 10, 60) // past that it gives the largest
			text = text[:i]
			break
		}
	}
	whole, fraction, _ := strings.Cut(text, ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	exponent += int64(len(whole))
	switch {
	case whole == "" && fraction == "":
		return append(dst, keyZero)
	case whole == "":
		digits := strings.TrimLeft(fraction, "0")
		exponent, fraction = exponent-int64(len(fraction)-len(digits)), digits
	case fraction == "":
		whole = strings.TrimRight(whole, "0")
	}
	start := len(dst)
	dst = append(append(append(appendSigned(append(dst, keyPositive), exponent), whole...), fraction...), 0)
	if negative {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
		dst[start] = keyNegative
	}
	return dst
}
