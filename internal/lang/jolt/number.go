package jolt

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk/record"
)

var errTooManyDigits = fmt.Errorf("a function was given a number of more than the limit of %d digits", convert.MaxDigits)

func isNumber(v record.Value) bool {
	return v.Kind() == record.KindInt || v.Kind() == record.KindDecimal || v.Kind() == record.KindFloat
}

// isFraction tells whether v is what Java would hold as a double: 4.0 is, and 4 is not.
func isFraction(v record.Value) bool {
	return v.Kind() == record.KindFloat || v.Kind() == record.KindDecimal && strings.ContainsAny(v.Text(), ".eE")
}

func isFinite(v record.Value) bool {
	f, _ := v.Float()
	return !math.IsNaN(f) && !math.IsInf(f, 0)
}

// smallInteger reads an argument that counts something.
func smallInteger(v record.Value) (int, bool) {
	n := v.Int()
	return int(n), v.Kind() == record.KindInt && n == int64(int32(n))
}

// toNumber returns a number, or the one that a text spells in one of Java's ways.
func toNumber(v record.Value) (record.Value, bool) {
	if !isText(v) {
		return v, isNumber(v)
	}
	text := v.Text()
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return record.Int(n), true
	}
	f, err := java.ParseDouble(text)
	if err != nil {
		return null, false
	}
	if text = strings.TrimPrefix(java.Trim(text), "+"); jsontext.Value(text).IsValid() {
		return record.Decimal(text), true
	}
	return record.Float(f, 64), true
}

// double returns the float that is nearest to a number.
func double(v record.Value) float64 {
	switch v.Kind() {
	case record.KindInt:
		return float64(v.Int())
	case record.KindDecimal:
		f, _ := strconv.ParseFloat(v.Text(), 64) // one out of range is infinite
		return f
	}
	f, _ := v.Float()
	return f
}

// exact returns the value of a finite number. That of a float is what it prints as.
func exact(v record.Value) *big.Rat {
	if v.Kind() == record.KindInt {
		return new(big.Rat).SetInt64(v.Int())
	}
	text, _ := scalarText(v)
	digits, power, _ := strings.Cut(strings.ToLower(text), "e")
	exponent, _ := strconv.ParseFloat(power, 64)
	if float64(len(digits))+math.Abs(exponent) > convert.MaxDigits {
		panic(failure{errTooManyDigits})
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

func integerOf(n *big.Int) record.Value {
	if n.IsInt64() {
		return record.Int(n.Int64())
	}
	return record.Decimal(n.String())
}

// fractionOf writes a number whose digits end, with at least one after the point, as Java writes a double.
func fractionOf(r *big.Rat) record.Value {
	places, _ := r.FloatPrec()
	return record.Decimal(r.FloatString(max(places, 1)))
}

// truncate drops the fraction of a number.
func truncate(v record.Value) (record.Value, bool) {
	switch {
	case v.Kind() == record.KindInt:
		return v, true
	case !isFinite(v):
		return null, false
	}
	r := exact(v)
	return integerOf(new(big.Int).Quo(r.Num(), r.Denom())), true
}

func compareNumbers(a, b record.Value) int {
	if a.Kind() == record.KindInt && b.Kind() == record.KindInt {
		return cmp.Compare(a.Int(), b.Int())
	}
	// Rounding keeps order, so only numbers with the same nearest float need their digits.
	if order := cmp.Compare(double(a), double(b)); order != 0 || !isFinite(a) || !isFinite(b) {
		return order
	}
	return exact(a).Cmp(exact(b))
}

// roundings tell, by Java's names, whether a number that does not fit moves away from zero. half compares what would
// be cut off with one half, and odd is about the last digit that stays.
var roundings = map[string]func(negative, odd bool, half int) bool{
	"UP":        func(_, _ bool, _ int) bool { return true },
	"DOWN":      func(_, _ bool, _ int) bool { return false },
	"CEILING":   func(negative, _ bool, _ int) bool { return !negative },
	"FLOOR":     func(negative, _ bool, _ int) bool { return negative },
	"HALF_UP":   func(_, _ bool, half int) bool { return half >= 0 },
	"HALF_DOWN": func(_, _ bool, half int) bool { return half > 0 },
	"HALF_EVEN": func(_, odd bool, half int) bool { return half > 0 || half == 0 && odd },

	"UNNECESSARY": nil,
}

// round keeps that many places after the point. It returns nil if the rounding refuses to round.
func round(r *big.Rat, places int, rounding string) *big.Rat {
	away := roundings[rounding]
	if max(places, -places) > convert.MaxDigits {
		panic(failure{errTooManyDigits})
	}
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	scaled := new(big.Rat).Mul(r, scale)
	kept, cut := new(big.Int).QuoRem(scaled.Num(), scaled.Denom(), new(big.Int))
	switch {
	case cut.Sign() == 0:
	case away == nil:
		return nil
	case away(r.Sign() < 0, kept.Bit(0) == 1, cut.Lsh(cut, 1).CmpAbs(scaled.Denom())):
		kept.Add(kept, big.NewInt(int64(r.Sign())))
	}
	return scaled.Quo(scaled.SetInt(kept), scale)
}
