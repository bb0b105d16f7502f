package jsonpath

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// decimal is the number sign × 0.{whole}{fraction} × 10^exponent, whose first digit is not 0.
// Filters compare these, so that ids too long for a float stay apart.
type decimal struct {
	sign            int
	whole, fraction string
	exponent        int64
}

// parseDecimal accepts what Java's BigDecimal does.
func parseDecimal(text string) (d decimal, ok bool) {
	d.sign = 1
	if strings.HasPrefix(text, "-") {
		d.sign, text = -1, text[1:]
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	d.whole, text = cutDigits(text)
	if strings.HasPrefix(text, ".") {
		d.fraction, text = cutDigits(text[1:])
	}
	if d.whole == "" && d.fraction == "" {
		return d, false
	}
	if text != "" {
		exponent, err := strconv.ParseInt(text[1:], 10, 62) // Out of range, it gives the nearest.
		if text[0] != 'e' && text[0] != 'E' || errors.Is(err, strconv.ErrSyntax) {
			return d, false
		}
		d.exponent = exponent
	}
	d.whole = strings.TrimLeft(d.whole, "0")
	d.exponent += int64(len(d.whole))
	if d.whole == "" {
		significant := strings.TrimLeft(d.fraction, "0")
		if significant == "" {
			return decimal{}, true
		}
		d.exponent -= int64(len(d.fraction) - len(significant))
		d.fraction = significant
	}
	return d, true
}

// String returns the number as JSON.
func (d *decimal) String() string {
	if d.sign == 0 {
		return "0"
	}
	text := d.whole + d.fraction
	if scale := d.exponent - int64(len(text)); scale != 0 {
		text += "e" + strconv.FormatInt(scale, 10)
	}
	if d.sign < 0 {
		return "-" + text
	}
	return text
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

func (d *decimal) digits() int { return len(d.whole) + len(d.fraction) }

func (d *decimal) digit(i int) byte {
	switch {
	case i < len(d.whole):
		return d.whole[i]
	case i < d.digits():
		return d.fraction[i-len(d.whole)]
	}
	return '0'
}

// compareDecimals orders two numbers exactly; ok is false if either text is not a number.
func compareDecimals(left, right string) (order int, ok bool) {
	a, okA := parseDecimal(left)
	b, okB := parseDecimal(right)
	if a.sign != b.sign {
		return cmp.Compare(a.sign, b.sign), okA && okB
	}
	order = cmp.Compare(a.exponent, b.exponent)
	for i := 0; order == 0 && i < max(a.digits(), b.digits()); i++ {
		order = cmp.Compare(a.digit(i), b.digit(i))
	}
	return order * a.sign, okA && okB
}

// toFloat returns the double nearest to a number, which may be infinite.
func toFloat(number Value) float64 {
	f, _ := strconv.ParseFloat(number.Text(), 64)
	return f
}
