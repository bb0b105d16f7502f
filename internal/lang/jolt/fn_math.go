package jolt

import (
	"math"
	"math/big"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

func toInteger(v record.Value) (record.Value, bool) {
	if n, ok := toNumber(v); ok {
		return truncate(n)
	}
	return null, false
}

func toDouble(v record.Value) (record.Value, bool) {
	n, ok := toNumber(v)
	return record.Float(double(n), 64), ok
}

func abs(v record.Value) (record.Value, bool) {
	n, ok := toNumber(v)
	switch n.Kind() {
	case record.KindFloat:
		f, bits := n.Float()
		return record.Float(math.Abs(f), bits), true
	case record.KindDecimal:
		return record.Decimal(strings.TrimPrefix(n.Text(), "-")), true
	}
	if n.Int() < 0 {
		return integerSubtract(record.Int(0), n)
	}
	return n, ok
}

// extreme finds the largest number, or with -1 the smallest. An integer wins a tie.
func extreme(sign int) function {
	return func(_ *machine, items []record.Value) (best record.Value, _ bool) {
		for _, item := range items {
			n, ok := toNumber(item)
			if !ok {
				continue
			}
			if isNull(best) {
				best = n
			} else if order := compareNumbers(n, best) * sign; order > 0 || order == 0 && !isFraction(n) {
				best = n
			}
		}
		return best, !isNull(best)
	}
}

func addDoubles(items []record.Value) (sum float64, count int) {
	for _, item := range items {
		if n, ok := toNumber(item); ok {
			sum, count = sum+double(n), count+1
		}
	}
	return sum, count
}

func doubleSum(_ *machine, items []record.Value) (record.Value, bool) {
	sum, _ := addDoubles(items)
	return record.Float(sum, 64), true
}

func average(_ *machine, items []record.Value) (record.Value, bool) {
	sum, count := addDoubles(items)
	return record.Float(sum/float64(count), 64), count > 0
}

// areSmall tells whether two values are integers whose sum, difference and product fit 64 bits.
func areSmall(a, b record.Value) bool {
	_, first := smallInteger(a)
	_, second := smallInteger(b)
	return first && second
}

func integerSum(_ *machine, items []record.Value) (record.Value, bool) {
	sum := record.Int(0)
	for _, item := range items {
		if n, ok := toInteger(item); areSmall(sum, n) {
			sum = record.Int(sum.Int() + n.Int())
		} else if ok {
			sum = integerOf(new(big.Int).Add(exact(sum).Num(), exact(n).Num()))
		}
	}
	return sum, true
}

func integerSubtract(a, b record.Value) (record.Value, bool) {
	switch {
	case areSmall(a, b):
		return record.Int(a.Int() - b.Int()), true
	case !isNumber(a) || !isNumber(b) || isFraction(a) || isFraction(b):
		return null, false
	}
	return integerOf(new(big.Int).Sub(exact(a).Num(), exact(b).Num())), true
}

func doubleSubtract(a, b record.Value) (record.Value, bool) {
	return record.Float(double(a)-double(b), 64), isFraction(a) && isFraction(b)
}

// multiply is exact, unless one side is a float already.
func multiply(a, b record.Value) (record.Value, bool) {
	a, first := toNumber(a)
	b, second := toNumber(b)
	switch {
	case !first || !second:
		return null, false
	case areSmall(a, b):
		return record.Int(a.Int() * b.Int()), true
	case a.Kind() == record.KindFloat || b.Kind() == record.KindFloat:
		return record.Float(double(a)*double(b), 64), true
	}
	product := new(big.Rat).Mul(exact(a), exact(b))
	if isFraction(a) || isFraction(b) {
		return fractionOf(product), true
	}
	return integerOf(product.Num()), true
}

func divide(a, b record.Value) (record.Value, bool) {
	a, first := toDouble(a)
	b, second := toDouble(b)
	return record.Float(double(a)/double(b), 64), first && second && double(b) != 0
}

// rounded makes a function of (places, [rounding], a, b). valueOf says which digits of the result are rounded.
func rounded(operate func(a, b record.Value) (record.Value, bool), valueOf func(record.Value) *big.Rat) function {
	return func(_ *machine, arguments []record.Value) (record.Value, bool) {
		places, ok := smallInteger(arguments[0])
		rounding, operands := "HALF_UP", arguments[1:]
		if len(operands) == 3 {
			rounding, operands = strings.ToUpper(operands[0].Text()), operands[1:]
		}
		if _, known := roundings[rounding]; !ok || !known || len(operands) != 2 {
			return null, false
		}
		result, ok := operate(operands[0], operands[1])
		if !ok || !isFraction(result) || !isFinite(result) {
			return result, ok && isFinite(result)
		}
		r := round(valueOf(result), places, rounding)
		if r == nil {
			return null, false
		}
		if result.Kind() == record.KindFloat {
			f, _ := r.Float64()
			return record.Float(f, 64), true
		}
		return fractionOf(r), true
	}
}
