package scalar

import (
	"cmp"
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/sdk/record"
)

// Total adds numbers up without rounding, floats too, so that one can be taken out again and their order does not count.
type Total struct {
	// Spread makes it keep the squares, which Variance needs.
	Spread bool

	sum, squares          apd.Decimal
	count                 int64
	decimals, floats      int64
	nans, highest, lowest int64
}

// Add puts a number in, or with a sign of -1 takes it out.
func (t *Total) Add(v record.Value, sign int64) error {
	t.count += sign
	if v.Kind() == record.KindDecimal {
		t.decimals += sign
	} else if v.Kind() == record.KindFloat {
		t.floats += sign
	}
	switch f, _ := v.Float(); {
	case math.IsNaN(f):
		t.nans += sign
	case math.IsInf(f, 1):
		t.highest += sign
	case math.IsInf(f, -1):
		t.lowest += sign
	default:
		return t.addFinite(v, sign)
	}
	return nil
}

func (t *Total) addFinite(v value, sign int64) error {
	var d apd.Decimal
	if err := setDecimal(&d, v); err != nil {
		return err
	}
	apply := addition.decimals
	if sign < 0 {
		apply = subtraction.decimals
	}
	if err := apply(&t.sum, &t.sum, &d); err != nil || !t.Spread {
		return err
	}
	return cmp.Or(multiplication.decimals(&d, &d, &d), apply(&t.squares, &t.squares, &d))
}

// result gives d the widest kind among the numbers.
func (t *Total) result(d *apd.Decimal) (value, error) {
	switch {
	case t.nans > 0, t.highest > 0 && t.lowest > 0:
		return record.Float(math.NaN(), 64), nil
	case t.highest > 0, t.lowest > 0:
		return record.Float(math.Inf(int(t.highest-t.lowest)), 64), nil
	case t.floats > 0:
		f, err := d.Float64()
		if err != nil {
			return null, errNoFloat
		}
		return record.Float(f, 64), nil
	case t.decimals > 0:
		return decimalValue(d)
	}
	return integerValue(d)
}

// Sum is null if there are no numbers.
func (t *Total) Sum() (record.Value, error) {
	if t.count == 0 {
		return null, nil
	}
	return t.result(new(apd.Decimal).Set(&t.sum))
}

// Average is a decimal for integers too.
func (t *Total) Average() (record.Value, error) {
	if t.count == 0 {
		return null, nil
	}
	var mean apd.Decimal
	if err := divide(&mean, &t.sum, apd.New(t.count, 0)); err != nil {
		return null, err
	}
	if t.floats == 0 {
		return decimalValue(&mean)
	}
	return t.result(&mean)
}

// Variance is that of a sample, or else of the whole population. With root it is the standard deviation.
func (t *Total) Variance(sample, root bool) (record.Value, error) {
	divisor := t.count
	if sample {
		divisor--
	}
	if divisor < 1 {
		return null, nil
	}
	if t.nans+t.highest+t.lowest > 0 {
		return record.Float(math.NaN(), 64), nil
	}
	var spread, square, pairs, variance apd.Decimal
	count := apd.New(t.count, 0)
	if err := cmp.Or(
		multiplication.decimals(&spread, &t.squares, count),
		multiplication.decimals(&square, &t.sum, &t.sum),
		subtraction.decimals(&spread, &spread, &square),
		multiplication.decimals(&pairs, count, apd.New(divisor, 0)),
		divide(&variance, &spread, &pairs),
	); err != nil {
		return null, err
	}
	f, err := variance.Float64()
	if err != nil {
		return null, errNoFloat
	}
	if root {
		f = math.Sqrt(f)
	}
	return record.Float(f, 64), nil
}
