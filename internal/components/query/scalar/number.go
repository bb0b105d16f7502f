package scalar

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

func numberFunctions() map[string]function {
	all := map[string]function{
		"+":   numeric(1, 2, addition.apply),
		"-":   numeric(1, 2, subtraction.apply),
		"*":   numeric(2, 2, multiplication.apply),
		"/":   numeric(2, 2, division.apply),
		"%":   numeric(2, 2, remainder.apply),
		"MOD": numeric(2, 2, remainder.apply),
		"ABS": numeric(1, 1, func(args []value) (value, error) {
			if compareAlike(args[0], record.Int(0)) < 0 {
				return subtraction.apply(args)
			}
			return args[0], nil
		}),
		"SIGN": numeric(1, 1, func(args []value) (value, error) {
			return record.Int(int64(compareAlike(args[0], record.Int(0)))), nil
		}),
		"ROUND":    rounding(2, apd.RoundHalfUp),
		"TRUNCATE": rounding(2, apd.RoundDown),
		"FLOOR":    floorOrCeiling(false),
		"CEIL":     floorOrCeiling(true),
		"CEILING":  floorOrCeiling(true),
		"POWER":    numeric(2, 2, func(args []value) (value, error) { return floatResult(math.Pow, args[0], args[1]) }),
		"ATAN2":    numeric(2, 2, func(args []value) (value, error) { return floatResult(math.Atan2, args[0], args[1]) }),
		"PI":       {body: func([]value) (value, error) { return record.Float(math.Pi, 64), nil }},
		"RAND":     {varies: true, body: func([]value) (value, error) { return record.Float(rand.Float64(), 64), nil }},
		"RAND_INTEGER": {least: 1, most: 1, varies: true, body: func(args []value) (value, error) {
			bound, err := toInt(args[0])
			if err != nil || bound < 1 {
				return null, errors.New("RAND_INTEGER needs a whole number above 0")
			}
			return record.Int(rand.Int64N(bound)), nil
		}},
	}
	for name, apply := range map[string]func(float64) float64{
		"SQRT": math.Sqrt, "CBRT": math.Cbrt, "EXP": math.Exp, "LN": math.Log, "LOG10": math.Log10,
		"SIN": math.Sin, "COS": math.Cos, "TAN": math.Tan, "ASIN": math.Asin, "ACOS": math.Acos, "ATAN": math.Atan,
		"COT":     func(x float64) float64 { return 1 / math.Tan(x) },
		"DEGREES": func(x float64) float64 { return x * (180 / math.Pi) },
		"RADIANS": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		all[name] = numeric(1, 1, func(args []value) (value, error) {
			return floatResult(func(x, _ float64) float64 { return apply(x) }, args[0], record.Int(0))
		})
	}
	return all
}

func floorOrCeiling(up bool) function {
	return function{least: 1, most: 1, prepare: func(e *sqlselect.Expr, _ []Operand) (body, error) {
		switch {
		case e.Word != "":
			return roundMoment(e.Word, up)
		case up:
			return rounding(1, apd.RoundCeiling).body, nil
		}
		return rounding(1, apd.RoundFloor).body, nil
	}}
}

// rounding keeps the kind of its number, and adds no zeros to it.
func rounding(most int, mode apd.Rounder) function {
	return numeric(1, most, func(args []value) (_ value, err error) {
		var places int64
		if len(args) == 2 {
			if places, err = toInt(args[1]); err != nil {
				return null, err
			}
		}
		f, bits := args[0].Float()
		if !isFinite(f) {
			return args[0], nil
		}
		var d apd.Decimal
		if err := setDecimal(&d, args[0]); err != nil || places >= -int64(d.Exponent) {
			return args[0], err
		}
		if err := roundTo(&d, int32(-max(places, -convert.MaxDigits-1)), mode); err != nil {
			return null, err
		}
		switch args[0].Kind() {
		case record.KindInt:
			return integerValue(&d)
		case record.KindFloat:
			f, err := d.Float64()
			return floatOf(f, bits), err
		}
		return decimalValue(&d)
	})
}

// roundTo is rescale for every mode. Quantize gives zero for a number that lies wholly below the last place kept,
// which is wrong for the floor of -0.01.
func roundTo(d *apd.Decimal, exponent int32, mode apd.Rounder) error {
	if !d.IsZero() && int64(d.Exponent)+d.NumDigits() < int64(exponent) {
		d.Coeff.SetInt64(1)
		d.Exponent = exponent - 1
	}
	return rescale(d, exponent, mode)
}
