package scalar

import (
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// short is the common exact number, whose digits fit 64 bits. Its sums and products need no big numbers.
type short struct {
	digits int64
	scale  int
}

func toShort(v value) (s short, ok bool) {
	if v.Kind() != record.KindDecimal {
		return short{digits: v.Int()}, v.Kind() == record.KindInt
	}
	text, negative := strings.CutPrefix(v.Text(), "-")
	if len(text) > 18 {
		return s, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.':
			s.scale = len(text) - i - 1
		case c < '0' || c > '9':
			return s, false
		default:
			s.digits = s.digits*10 + int64(c-'0')
		}
	}
	if negative {
		s.digits = -s.digits
	}
	return s, true
}

// at returns the digits at a scale no smaller than the number's own.
func (s short) at(scale int) (digits int64, fits bool) {
	digits, fits = s.digits, true
	for i := s.scale; i < scale && fits; i++ {
		digits, fits = multiplyIntegers(digits, 10)
	}
	return digits, fits
}

func (o *operator) applyShort(a, b value) (_ value, ok bool) {
	x, okX := toShort(a)
	y, okY := toShort(b)
	if !okX || !okY || o.divides {
		return null, false
	}
	scale := x.scale + y.scale
	if !o.multiplies {
		scale = max(x.scale, y.scale)
		x.digits, okX = x.at(scale)
		y.digits, okY = y.at(scale)
	}
	digits, fits := o.integers(x.digits, y.digits)
	if !okX || !okY || !fits {
		return null, false
	}
	var unscaled, text [40]byte
	return record.Decimal(string(convert.AppendScaled(text[:0], string(strconv.AppendInt(unscaled[:0], digits, 10)), scale))), true
}
