package recordpath

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// quotientDigits is the fewest digits that a division which does not end is rounded to, as in IEEE's decimal128.
const quotientDigits = 34

var (
	errTooManyDigits  = fmt.Errorf("a number has more than the limit of %d digits", convert.MaxDigits)
	errDivisionByZero = errors.New("division by zero")
)

func isNumber(v record.Value) bool {
	return v.Kind() == record.KindInt || v.Kind() == record.KindDecimal || v.Kind() == record.KindFloat
}

func isMoment(v record.Value) bool {
	return v.Kind() == record.KindDate || v.Kind() == record.KindDateTime || v.Kind() == record.KindInstant
}

// toNumber reads a text as an integer or a decimal, and a date or time as milliseconds.
func toNumber(v record.Value) (record.Value, bool) {
	switch {
	case isMoment(v):
		return record.Int(v.Time().UnixMilli()), true
	case v.Kind() == record.KindTime:
		return record.Int(v.SinceMidnight().Milliseconds()), true
	case v.Kind() != record.KindString:
		return v, isNumber(v)
	}
	if n, err := strconv.ParseInt(strings.TrimSpace(v.Text()), 10, 64); err == nil {
		return record.Int(n), true
	}
	decimal, err := plain.To(v, &record.Type{Kind: record.KindDecimal})
	if err != nil || isNull(decimal) {
		return v, false
	}
	return decimal, true
}

func eitherIs(kind record.Kind, a, b record.Value) bool { return a.Kind() == kind || b.Kind() == kind }

func asFloat(v record.Value) float64 {
	if v.Kind() == record.KindDecimal {
		f, _ := strconv.ParseFloat(v.Text(), 64) // past its range it is infinite
		return f
	}
	f, _ := v.Float()
	return f + float64(v.Int())
}

// asDecimal takes a float as the number that it prints as, so that a 32-bit 0.1 equals '0.1'.
func asDecimal(d *apd.Decimal, v record.Value) error {
	text := v.Text()
	switch f, bits := v.Float(); {
	case v.Kind() == record.KindInt:
		d.SetInt64(v.Int())
		return nil
	case bits != 0:
		text = strconv.FormatFloat(f, 'e', -1, bits)
	}
	if len(text) > 2*convert.MaxDigits {
		return errTooManyDigits
	}
	if _, _, err := d.SetString(text); err != nil || tooLong(d) {
		return errTooManyDigits
	}
	return nil
}

func tooLong(d *apd.Decimal) bool {
	exponent := int64(d.Exponent)
	return max(d.NumDigits()+max(exponent, 0), -exponent) > convert.MaxDigits
}

func compareNumbers(a, b record.Value) (int, bool) {
	if a.Kind() == record.KindInt && b.Kind() == record.KindInt {
		return cmp.Compare(a.Int(), b.Int()), true
	}
	// Rounding keeps order, so doubles that differ settle it.
	f, g := asFloat(a), asFloat(b)
	_, bitsA := a.Float()
	_, bitsB := b.Float()
	if math.IsNaN(f) || math.IsNaN(g) {
		return 0, false
	} else if f != g && bitsA != 32 && bitsB != 32 {
		return cmp.Compare(f, g), true
	}
	var x, y apd.Decimal
	if asDecimal(&x, a) != nil || asDecimal(&y, b) != nil {
		return 0, false
	}
	return x.Cmp(&y), true
}

// arithmetic is one operation for each kind of number.
type arithmetic struct {
	integers func(a, b int64) int64
	floats   func(a, b float64) float64
	decimals func(c *apd.Context, result, a, b *apd.Decimal) (apd.Condition, error)
	divides  bool
}

// apply wraps two integers round at 64 bits, as NiFi does. A float makes a double, and decimals stay exact.
func (op arithmetic) apply(a, b record.Value) (record.Value, error) {
	switch {
	case eitherIs(record.KindFloat, a, b):
		if op.divides && asFloat(b) == 0 {
			return a, errDivisionByZero
		}
		return record.Float(op.floats(asFloat(a), asFloat(b)), 64), nil
	case !eitherIs(record.KindDecimal, a, b):
		if op.divides && b.Int() == 0 {
			return a, errDivisionByZero
		}
		return record.Int(op.integers(a.Int(), b.Int())), nil
	}
	var x, y, result apd.Decimal
	if err := cmp.Or(asDecimal(&x, a), asDecimal(&y, b)); err != nil {
		return a, err
	}
	if op.divides && y.IsZero() {
		return a, errDivisionByZero
	}
	if _, err := op.decimals(&apd.BaseContext, &result, &x, &y); err != nil || tooLong(&result) {
		return a, errTooManyDigits
	}
	result.Negative = result.Negative && !result.IsZero()
	return record.Decimal(result.Text('f')), nil
}

// quotient keeps the dividend's scale where that is enough, so 10.00 / 4 is 2.50.
func quotient(c *apd.Context, result, a, b *apd.Decimal) (apd.Condition, error) {
	c = c.WithPrecision(uint32(max(quotientDigits, a.NumDigits()+b.NumDigits())))
	c.Rounding = apd.RoundHalfEven
	condition, err := c.Quo(result, a, b)
	if err != nil {
		return condition, err
	}
	if result.Reduce(result); result.Exponent > a.Exponent {
		return c.WithPrecision(3*convert.MaxDigits).Quantize(result, result, a.Exponent)
	}
	return condition, nil
}
