package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"github.com/weirflow/weir/internal/lang/java"
)

// A mathMethod is the overloads of one method of java.lang.Math. NiFi picks one
// by the exact kinds of the operands, and converts nothing.
type mathMethod struct {
	name         string
	decimal      func(x float64) value
	whole        func(x int64) (int64, error)
	decimals     func(x, y float64) float64
	wholes       func(x, y int64) (int64, error)
	decimalWhole func(x float64, y int) float64
}

var errOverflow = errors.New("the result overflows")

var mathMethods = map[string]mathMethod{
	"sqrt": ofDecimal(math.Sqrt), "cbrt": ofDecimal(math.Cbrt), "exp": ofDecimal(math.Exp), "expm1": ofDecimal(math.Expm1),
	"log": ofDecimal(math.Log), "log10": ofDecimal(log10), "log1p": ofDecimal(math.Log1p),
	"sin": ofDecimal(math.Sin), "cos": ofDecimal(math.Cos), "tan": ofDecimal(math.Tan),
	"asin": ofDecimal(math.Asin), "acos": ofDecimal(math.Acos), "atan": ofDecimal(math.Atan),
	"sinh": ofDecimal(math.Sinh), "cosh": ofDecimal(math.Cosh), "tanh": ofDecimal(math.Tanh),
	"ceil": ofDecimal(math.Ceil), "floor": ofDecimal(math.Floor), "rint": ofDecimal(math.RoundToEven),
	"signum": ofDecimal(signum), "ulp": ofDecimal(ulp),

	"toDegrees":   ofDecimal(func(x float64) float64 { return x * (180 / math.Pi) }),
	"toRadians":   ofDecimal(func(x float64) float64 { return x * (math.Pi / 180) }),
	"nextUp":      ofDecimal(func(x float64) float64 { return math.Nextafter(x, math.Inf(1)) }),
	"nextDown":    ofDecimal(func(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }),
	"round":       {decimal: round},
	"getExponent": {decimal: func(x float64) value { return whole(int64(math.Float64bits(x)>>52&0x7ff) - 1023) }},
	"abs":         {decimal: ofDecimal(math.Abs).decimal, whole: func(x int64) (int64, error) { return max(x, -x), nil }},

	"pow": {decimals: pow}, "atan2": {decimals: math.Atan2}, "hypot": {decimals: math.Hypot},
	"IEEEremainder": {decimals: math.Remainder}, "copySign": {decimals: math.Copysign}, "nextAfter": {decimals: math.Nextafter},
	"scalb": {decimalWhole: math.Ldexp},

	"max": {decimals: func(x, y float64) float64 { return max(x, y) }, wholes: func(x, y int64) (int64, error) { return max(x, y), nil }},
	"min": {decimals: func(x, y float64) float64 { return min(x, y) }, wholes: func(x, y int64) (int64, error) { return min(x, y), nil }},

	"floorDiv": {wholes: dividing(floorDiv)},
	"ceilDiv":  {wholes: dividing(ceilDiv)},
	"floorMod": {wholes: dividing(func(x, y int64) int64 { return x - y*floorDiv(x, y) })},
	"ceilMod":  {wholes: dividing(func(x, y int64) int64 { return x - y*ceilDiv(x, y) })},

	"addExact":       {wholes: exactly((*big.Int).Add)},
	"subtractExact":  {wholes: exactly((*big.Int).Sub)},
	"multiplyExact":  {wholes: exactly((*big.Int).Mul)},
	"multiplyHigh":   {wholes: exactly(func(z, x, y *big.Int) *big.Int { return z.Rsh(z.Mul(x, y), 64) })},
	"divideExact":    {wholes: dividingExactly(func(x, y int64) int64 { return x / y })},
	"floorDivExact":  {wholes: dividingExactly(floorDiv)},
	"ceilDivExact":   {wholes: dividingExactly(ceilDiv)},
	"incrementExact": {whole: func(x int64) (int64, error) { return checked(x+1, x != math.MaxInt64) }},
	"decrementExact": {whole: func(x int64) (int64, error) { return checked(x-1, x != math.MinInt64) }},
	"negateExact":    {whole: func(x int64) (int64, error) { return checked(-x, x != math.MinInt64) }},
	"absExact":       {whole: func(x int64) (int64, error) { return checked(max(x, -x), x != math.MinInt64) }},
	"toIntExact":     {whole: func(x int64) (int64, error) { return checked(x, x == int64(int32(x))) }},

	"unsignedMultiplyHigh": {wholes: func(x, y int64) (int64, error) {
		high, _ := bits.Mul64(uint64(x), uint64(y))
		return int64(high), nil
	}},
}

var mathWithoutSubject = alone(textKind).gives(numberKind, func(c *call) (evaluator, error) {
	methods, err := newMemo(c.args[0], named("method without a subject", map[string]func() float64{"random": rand.Float64}))
	return func(s scope) (value, error) {
		name, err := c.args[0].eval(s)
		if err != nil || name.isNull() {
			return null, err
		}
		method, err := methods.get(name)
		if err != nil {
			return null, err
		}
		return decimal(method()), nil
	}, err
})

func mathWithSubject(c *call) (evaluator, error) {
	binary := len(c.args) == 2
	find := func(name string) (*mathMethod, error) {
		m, err := named("method", mathMethods)(name)
		m.name = name
		return &m, err
	}
	return compiling(find, null, func(value) value { return null }, func(x value, m *mathMethod, y value) (value, error) {
		if binary && y.isNull() {
			return null, nil
		}
		return m.call(x, y)
	})(c)
}

func (m *mathMethod) call(x, y value) (value, error) {
	switch kinds := [2]kind{x.kind, y.kind}; {
	case kinds == [2]kind{decimalKind} && m.decimal != nil:
		return m.decimal(x.float()), nil
	case kinds == [2]kind{decimalKind, decimalKind} && m.decimals != nil:
		return decimal(m.decimals(x.float(), y.float())), nil
	case kinds == [2]kind{decimalKind, wholeKind} && m.decimalWhole != nil:
		return decimal(m.decimalWhole(x.float(), int(int32(y.number)))), nil
	case kinds == [2]kind{wholeKind} && m.whole != nil:
		n, err := m.whole(x.number)
		return whole(n), err
	case kinds == [2]kind{wholeKind, wholeKind} && m.wholes != nil:
		n, err := m.wholes(x.number, y.number)
		return whole(n), err
	}
	operands := x.kind.String()
	if !y.isNull() {
		operands += " and " + y.kind.String()
	}
	return null, fmt.Errorf("%s does not take %s; toDecimal() and toNumber() convert", m.name, operands)
}

func ofDecimal(f func(float64) float64) mathMethod {
	return mathMethod{decimal: func(x float64) value { return decimal(f(x)) }}
}

func checked(n int64, fits bool) (int64, error) {
	if !fits {
		return 0, errOverflow
	}
	return n, nil
}

func exactly(op func(z, x, y *big.Int) *big.Int) func(x, y int64) (int64, error) {
	return func(x, y int64) (int64, error) {
		z := op(new(big.Int), big.NewInt(x), big.NewInt(y))
		return checked(z.Int64(), z.IsInt64())
	}
}

func dividingExactly(divide func(x, y int64) int64) func(x, y int64) (int64, error) {
	return func(x, y int64) (int64, error) {
		if x == math.MinInt64 && y == -1 {
			return 0, errOverflow
		}
		return dividing(divide)(x, y)
	}
}

func floorDiv(x, y int64) int64 {
	if x%y != 0 && (x < 0) != (y < 0) {
		return x/y - 1
	}
	return x / y
}

func ceilDiv(x, y int64) int64 {
	if x%y != 0 && (x < 0) == (y < 0) {
		return x/y + 1
	}
	return x / y
}

// round takes halves up, where Go takes them away from zero.
func round(x float64) value {
	down := math.Floor(x)
	if x-down >= 0.5 {
		down++
	}
	return whole(java.ToLong(down))
}

func signum(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func ulp(x float64) float64 {
	switch x = math.Abs(x); {
	case math.IsInf(x, 0):
		return x
	case x == math.MaxFloat64:
		return x - math.Nextafter(x, 0)
	}
	return math.Nextafter(x, math.Inf(1)) - x
}

// log10 is exact for powers of ten, as Java's is and Go's is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if n := math.Round(result); math.Abs(n) <= 308 && math.Pow10(int(n)) == x {
		return n
	}
	return result
}

// pow rounds once for a whole exponent. Go rounds at each multiplication, which
// shows in the last digits of, say, compound interest.
func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if math.IsNaN(y) || math.IsInf(y, 0) && math.Abs(x) == 1 {
		return math.NaN()
	}
	if y != math.Trunc(y) || math.Abs(y) > 1<<20 || y == 0 || rough == 0 || math.IsInf(rough, 0) || math.IsNaN(rough) {
		return rough
	}
	const precision = 160
	result, square := big.NewFloat(1).SetPrec(precision), big.NewFloat(x).SetPrec(precision)
	for n := int(math.Abs(y)); n > 0; n /= 2 {
		if n%2 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if y < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	exact, _ := result.Float64()
	return exact
}
