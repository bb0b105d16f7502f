package scalar

import (
	"cmp"
	"errors"
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/sdk/record"
)

var (
	errDivisionByZero = errors.New("division by zero")
	errNoFloat        = errors.New("the result is no finite number")
)

// operator works in the widest kind of its two numbers. Integers that overflow go on as decimals.
type operator struct {
	integers   func(a, b int64) (result int64, fits bool)
	decimals   func(result, x, y *apd.Decimal) error
	floats     func(a, b float64) float64
	divides    bool
	multiplies bool
}

func exact(apply func(result, x, y *apd.Decimal) (apd.Condition, error)) func(result, x, y *apd.Decimal) error {
	return func(result, x, y *apd.Decimal) error {
		_, err := apply(result, x, y)
		return err
	}
}

var (
	addition = operator{
		integers: func(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) },
		decimals: exact(exactly.Add),
		floats:   func(a, b float64) float64 { return a + b },
	}
	subtraction = operator{
		integers: func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) },
		decimals: exact(exactly.Sub),
		floats:   func(a, b float64) float64 { return a - b },
	}
	multiplication = operator{
		integers:   multiplyIntegers,
		decimals:   exact(exactly.Mul),
		floats:     func(a, b float64) float64 { return a * b },
		multiplies: true,
	}
	division = operator{
		integers: func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
		decimals: divide,
		floats:   func(a, b float64) float64 { return a / b },
		divides:  true,
	}
	remainder = operator{
		integers: func(a, b int64) (int64, bool) { return a % b, true },
		decimals: exact(withDigits(apd.MaxExponent, apd.RoundDown).Rem),
		floats:   math.Mod,
		divides:  true,
	}
)

func multiplyIntegers(a, b int64) (product int64, fits bool) {
	return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)
}

// numeric reads every argument as a number before it runs. Blank text gives null.
func numeric(least, most int, run body) function {
	return function{least: least, most: most, body: func(args []value) (_ value, err error) {
		for i, arg := range args {
			if FamilyOf(arg) == familyNumber {
				continue
			}
			if args[i], err = AsNumber(arg); isNull(args[i]) {
				return null, err
			}
		}
		return run(args)
	}}
}

func (o *operator) apply(args []value) (value, error) {
	a, b := record.Int(0), args[0] // -x is 0 - x
	if len(args) == 2 {
		a, b = args[0], args[1]
	}
	if o.divides && compareAlike(b, record.Int(0)) == 0 {
		return null, errDivisionByZero
	}
	if a.Kind() == record.KindInt && b.Kind() == record.KindInt {
		if n, fits := o.integers(a.Int(), b.Int()); fits {
			return record.Int(n), nil
		}
	}
	if a.Kind() == record.KindFloat || b.Kind() == record.KindFloat {
		return floatResult(o.floats, a, b)
	}
	if result, ok := o.applyShort(a, b); ok {
		return result, nil
	}
	var numbers [3]apd.Decimal
	result, x, y := &numbers[0], &numbers[1], &numbers[2]
	if err := cmp.Or(setDecimal(x, a), setDecimal(y, b)); err != nil {
		return null, err
	}
	if err := o.decimals(result, x, y); err != nil {
		return null, err
	}
	return decimalValue(result)
}

// floatResult refuses to make NaN or an infinity out of finite numbers.
func floatResult(apply func(a, b float64) float64, a, b value) (value, error) {
	x, errA := toFloat(a)
	y, errB := toFloat(b)
	result := apply(x, y)
	if err := cmp.Or(errA, errB); err != nil {
		return null, err
	}
	if !isFinite(result) && isFinite(x) && isFinite(y) {
		return null, errNoFloat
	}
	return record.Float(result, 64), nil
}
