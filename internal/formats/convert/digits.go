package convert

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// MaxDigits is the longest that a number may grow when it is written without an exponent.
const MaxDigits = 1000

// digits is a decimal number as it was written. It is worked on as text, so no digit is ever rounded.
type digits struct {
	negative        bool
	whole, fraction string
	point           int // how many of the digits lie before the point, once the exponent is applied
	first, end      int // the digits from the first to the last that is not 0
}

// parseDigits reads a number as people write it: JSON's form, or one like +1, 007, .5 or 5.
func parseDigits(text string) (d digits, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		d.negative, text = text[0] == '-', text[1:]
	}
	d.whole, text = cutDigits(text)
	if rest, found := strings.CutPrefix(text, "."); found {
		d.fraction, text = cutDigits(rest)
	}
	d.point, d.end = len(d.whole), len(d.whole)+len(d.fraction)
	if d.end == 0 {
		return d, false
	}
	if text != "" {
		exponent, err := strconv.ParseInt(text[1:], 10, 30)
		if err != nil || text[0] != 'e' && text[0] != 'E' {
			return d, false
		}
		d.point += int(exponent)
	}
	for d.first < d.end && d.at(d.first) == '0' {
		d.first++
	}
	for d.end > d.first && d.at(d.end-1) == '0' {
		d.end--
	}
	if d.first == d.end {
		d.first, d.end = d.point, d.point
	}
	return d, true
}

func cutDigits(text string) (run, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// digitsOf reads a number or a text.
func digitsOf(v record.Value) (digits, bool) {
	switch v.Kind() {
	case record.KindInt:
		return parseDigits(strconv.FormatInt(v.Int(), 10))
	case record.KindFloat:
		f, bits := v.Float()
		return parseDigits(strconv.FormatFloat(f, 'e', -1, bits))
	default:
		return parseDigits(v.Text())
	}
}

func (d *digits) at(i int) byte {
	switch {
	case i < 0 || i >= len(d.whole)+len(d.fraction):
		return '0'
	case i < len(d.whole):
		return d.whole[i]
	}
	return d.fraction[i-len(d.whole)]
}

// before and after count the digits that the number needs on each side of the point.
func (d *digits) before() int { return max(0, d.point-d.first) }
func (d *digits) after() int  { return max(0, d.end-d.point) }

// scale counts the digits after the point as written, trailing zeros included.
func (d *digits) scale() int { return max(0, len(d.whole)+len(d.fraction)-d.point) }

func (d *digits) fits(t *record.Type) bool {
	return t.Precision == 0 || d.after() <= t.Scale && d.before() <= t.Precision-t.Scale
}

// appendFixed writes the number with the given count of digits after the point, which is at least d.after().
func (d *digits) appendFixed(dst []byte, scale int) []byte {
	if d.negative && d.first < d.end {
		dst = append(dst, '-')
	}
	for i := min(d.first, d.point-1); i < d.point+scale; i++ {
		if i == d.point {
			dst = append(dst, '.')
		}
		dst = append(dst, d.at(i))
	}
	return dst
}

// HasExponent tells whether the text of a decimal has an exponent.
func HasExponent(decimal string) bool {
	for i := len(decimal) - 1; i > 0 && decimal[i] != '.'; i-- {
		if decimal[i] > '9' {
			return true
		}
	}
	return false
}

// appendPlain writes a number or a text as a number without an exponent.
func appendPlain(dst []byte, v record.Value) ([]byte, error) {
	d, ok := digitsOf(v)
	if !ok || d.before()+d.scale() > MaxDigits {
		return dst, fmt.Errorf("%s has more than the limit of %d digits when written without an exponent", Describe(v), MaxDigits)
	}
	return d.appendFixed(dst, d.scale()), nil
}

// AppendUnscaled appends the integer that stands for v in the decimal type t: -1234 for -12.34 at scale 2.
func AppendUnscaled(dst []byte, v record.Value, t *record.Type) ([]byte, error) {
	d, ok := digitsOf(v)
	if !ok {
		return dst, Mismatch(v, t)
	}
	if !d.fits(t) {
		return dst, wouldLose(v, t)
	}
	d.point += t.Scale
	if d.first == d.end {
		return append(dst, '0'), nil
	}
	return d.appendFixed(dst, 0), nil
}

// AppendScaled appends the decimal that an integer, given as text, stands for at a scale.
func AppendScaled(dst []byte, unscaled string, scale int) []byte {
	d, _ := parseDigits(unscaled)
	d.point -= scale
	return d.appendFixed(dst, max(scale, 0))
}
