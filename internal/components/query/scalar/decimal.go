package scalar

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// quotientDigits is the least that a quotient which does not end is worked out to. It is that of IEEE's decimal128.
const quotientDigits = 34

var errTooManyDigits = fmt.Errorf("a number has more than the limit of %d digits", convert.MaxDigits)

// exactly never rounds a sum or a product of numbers within the limit.
var exactly = apd.Context{MaxExponent: apd.MaxExponent, MinExponent: apd.MinExponent, Traps: apd.DefaultTraps}

func withDigits(digits int64, rounding apd.Rounder) *apd.Context {
	c := exactly
	c.Precision, c.Rounding = uint32(digits), rounding
	return &c
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}

func cutSign(s string) (sign, rest string) {
	if rest, ok := strings.CutPrefix(s, "-"); ok {
		return "-", rest
	}
	return "", strings.TrimPrefix(s, "+")
}

// parseNumber reads a number as SQL spells it, which unlike JSON allows +1, 007, 1. and .5.
func parseNumber(text string) (value, bool) {
	sign, mantissa := cutSign(text)
	exponent := ""
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		mantissa, exponent = mantissa[:i], mantissa[i:]
		if _, digits := cutSign(exponent[1:]); digits == "" || !allDigits(digits) {
			return null, false
		}
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return null, false
	}
	if whole == mantissa && exponent == "" {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return record.Int(n), true
		}
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return record.Decimal(sign + cmp.Or(strings.TrimLeft(whole, "0"), "0") + fraction + exponent), true
}

func tooLong(d *apd.Decimal) bool {
	scale := -int64(d.Exponent)
	return max(d.NumDigits()-min(scale, 0), scale) > convert.MaxDigits
}

// setDecimal sets d to a number. A float counts as the decimal that it prints as.
func setDecimal(d *apd.Decimal, v value) error {
	if s, ok := toShort(v); ok {
		d.SetFinite(s.digits, -int32(s.scale))
		return nil
	}
	text := v.Text()
	switch f, bits := v.Float(); {
	case !isFinite(f):
		return fmt.Errorf("%v is no exact number", f)
	case v.Kind() == record.KindFloat:
		text = strconv.FormatFloat(f, 'e', -1, bits)
	case len(text) > 2*convert.MaxDigits:
		return errTooManyDigits
	}
	if _, _, err := d.SetString(text); err != nil || tooLong(d) {
		return errTooManyDigits
	}
	return nil
}

func decimalValue(d *apd.Decimal) (value, error) {
	if tooLong(d) {
		return null, errTooManyDigits
	}
	if d.IsZero() {
		d.Negative, d.Exponent = false, min(d.Exponent, 0)
	}
	return record.Decimal(d.Text('f')), nil
}

// integerValue returns a whole number as an integer where 64 bits hold it.
func integerValue(d *apd.Decimal) (value, error) {
	if n, err := d.Int64(); err == nil {
		return record.Int(n), nil
	}
	return decimalValue(d)
}

// divide rounds a quotient to quotientDigits, or to as many digits as x and y have together if that is more.
func divide(result, x, y *apd.Decimal) error {
	scale := min(x.Exponent-y.Exponent, 0)
	digits := max(quotientDigits, x.NumDigits()+y.NumDigits())
	if _, err := withDigits(digits, apd.RoundHalfEven).Quo(result, x, y); err != nil {
		return err
	}
	// As on paper, 10.00 / 4 is 2.50: the zeros that the division added go, and those of the dividend stay.
	if result.Reduce(result); result.Exponent > scale {
		return rescale(result, scale, apd.RoundDown)
	}
	return nil
}

func rescale(d *apd.Decimal, exponent int32, rounding apd.Rounder) error {
	_, err := withDigits(4*convert.MaxDigits, rounding).Quantize(d, d, exponent)
	return err
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

func floatOf(f float64, bits int) value {
	if bits == 32 {
		f = float64(float32(f))
	}
	return record.Float(f, bits)
}

// toFloat returns the nearest double to a number.
func toFloat(v value) (float64, error) {
	text := v.Text()
	switch f, bits := v.Float(); {
	case v.Kind() == record.KindInt:
		return float64(v.Int()), nil
	case bits == 32:
		text = strconv.FormatFloat(f, 'g', -1, 32)
	case v.Kind() == record.KindFloat:
		return f, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large for a DOUBLE", convert.Describe(v))
	}
	return f, nil
}

// toInt returns a value that is, or spells, a whole number of 64 bits.
func toInt(v value) (int64, error) {
	number := Spelled(v)
	if number.Kind() == record.KindInt {
		return number.Int(), nil
	}
	var d apd.Decimal
	if FamilyOf(number) == familyNumber && setDecimal(&d, number) == nil {
		if n, err := d.Int64(); err == nil {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%s is not a whole number of 64 bits", convert.Describe(v))
}

// Plain returns a number in the one form that all equal to it have: 1.50 as 1.5, and 2.0 as 2.
func Plain(v record.Value) (record.Value, error) {
	var d apd.Decimal
	if v.Kind() != record.KindDecimal {
		return v, nil
	}
	if err := setDecimal(&d, v); err != nil {
		return null, err
	}
	d.Reduce(&d)
	return integerValue(&d)
}
