package scalar

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

var types = map[string]record.Type{
	"BOOLEAN": {Kind: record.KindBool},
	"TINYINT": {Kind: record.KindInt, Precision: 8}, "SMALLINT": {Kind: record.KindInt, Precision: 16},
	"INT": {Kind: record.KindInt, Precision: 32}, "INTEGER": {Kind: record.KindInt, Precision: 32},
	"BIGINT":  {Kind: record.KindInt, Precision: 64},
	"DECIMAL": {Kind: record.KindDecimal}, "DEC": {Kind: record.KindDecimal}, "NUMERIC": {Kind: record.KindDecimal},
	"REAL":  {Kind: record.KindFloat, Precision: 32},
	"FLOAT": {Kind: record.KindFloat, Precision: 64}, "DOUBLE": {Kind: record.KindFloat, Precision: 64},
	"CHAR": {Kind: record.KindString}, "CHARACTER": {Kind: record.KindString}, "VARCHAR": {Kind: record.KindString},
	"VARBINARY": {Kind: record.KindBytes},
	"DATE":      {Kind: record.KindDate}, "TIME": {Kind: record.KindTime}, "TIMESTAMP": {Kind: record.KindDateTime},
	"TIMESTAMP WITH TIME ZONE": {Kind: record.KindInstant},
}

const maxPadded = 65536

func castFunctions() map[string]function {
	cast := function{least: 1, most: 1, prepare: func(e *sqlselect.Expr, _ []Operand) (body, error) {
		to, err := newTarget(e.Word, e.Sizes)
		return func(args []value) (value, error) { return to.cast(args[0]) }, err
	}}
	try := function{least: 1, most: 1, prepare: func(e *sqlselect.Expr, _ []Operand) (body, error) {
		to, err := newTarget(e.Word, e.Sizes)
		return func(args []value) (value, error) {
			if v, err := to.cast(args[0]); err == nil {
				return v, nil
			}
			return null, nil
		}, err
	}}
	return map[string]function{"CAST": cast, "TRY_CAST": try, "SAFE_CAST": try}
}

// target is a type that CAST names.
type target struct {
	record.Type
	name   string
	size   int // of text, bytes or the fraction of a second; -1 for any
	padded bool
}

func newTarget(name string, sizes []int) (*target, error) {
	t, ok := types[name]
	if !ok {
		return nil, fmt.Errorf("CAST to %s is not supported; there are BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DECIMAL, REAL, DOUBLE, "+
			"CHAR, VARCHAR, VARBINARY, DATE, TIME and TIMESTAMP", name)
	}
	to := &target{Type: t, name: name, size: -1, padded: strings.HasPrefix(name, "CHAR")}
	switch {
	case len(sizes) == 0:
		if to.padded {
			to.size = 1
		}
	case t.Kind == record.KindDecimal && len(sizes) <= 2:
		if to.Precision = sizes[0]; len(sizes) == 2 {
			to.Scale = sizes[1]
		}
		if to.Precision < max(to.Scale, 1) || to.Precision > convert.MaxDigits {
			return nil, fmt.Errorf("a DECIMAL has 1 to %d digits, and no more than those after its point", convert.MaxDigits)
		}
		to.name = fmt.Sprintf("%s(%d, %d)", name, to.Precision, to.Scale)
	case len(sizes) > 1, t.Precision > 0, t.Kind == record.KindBool, t.Kind == record.KindDate:
		return nil, fmt.Errorf("%s does not take this size", name)
	case to.padded && sizes[0] > maxPadded:
		return nil, fmt.Errorf("a %s has at most %d characters", name, maxPadded)
	default:
		to.size = sizes[0]
	}
	return to, nil
}

// TypeOf returns the type that an expression states, and the zero type if only its values can tell.
func TypeOf(e *sqlselect.Expr) record.Type {
	name, sizes := pathTypes[e.Name], []int(nil)
	if strings.HasSuffix(e.Name, "CAST") {
		name, sizes = e.Word, e.Sizes
	}
	if to, err := newTarget(name, sizes); err == nil {
		return to.Type
	}
	return record.Type{}
}

var errUnfit = errors.New("does not fit")

func (to *target) cast(v value) (result value, err error) {
	switch {
	case to.Kind == record.KindString:
		return to.text(v)
	case to.Kind == record.KindBytes:
		return to.bytes(v)
	case isBlank(v):
		return null, nil
	case to.Kind == record.KindBool && FamilyOf(v) == familyNumber:
		return record.Bool(compareAlike(v, record.Int(0)) != 0), nil
	case to.Kind == record.KindBool:
		return AsBool(v)
	case to.Kind == record.KindInt, to.Kind == record.KindDecimal, to.Kind == record.KindFloat:
		result, err = to.number(v)
	default:
		result, err = to.moment(v)
	}
	if errors.Is(err, errUnfit) {
		err = fmt.Errorf("%s cannot be cast to %s", convert.Describe(v), to.name)
	}
	return result, err
}

func (to *target) text(v value) (value, error) {
	text, err := toText(v)
	if err != nil || to.size < 0 {
		return record.String(text), err
	}
	if text = text[:offset(text, to.size)]; to.padded {
		text += strings.Repeat(" ", to.size-utf8.RuneCountInString(text))
	}
	return record.String(text), nil
}

func (to *target) bytes(v value) (value, error) {
	data := v.Bytes()
	if v.Kind() == record.KindString {
		data = []byte(v.Text())
	} else if v.Kind() != record.KindBytes {
		return null, fmt.Errorf("%s cannot be cast to %s", convert.Describe(v), to.name)
	}
	if to.size >= 0 {
		data = data[:min(to.size, len(data))]
	}
	return record.Bytes(data), nil
}

var namedFloats = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

// number cuts a fraction off towards zero, as Calcite does.
func (to *target) number(v value) (value, error) {
	if f, ok := namedFloats[v.Text()]; ok && to.Kind == record.KindFloat {
		return record.Float(f, to.Precision), nil
	}
	number := Spelled(v)
	if FamilyOf(v) == familyMoment && v.Kind() != record.KindDate {
		number = record.Int(v.Time().UnixMilli())
	}
	if FamilyOf(number) != familyNumber {
		return null, errUnfit
	}
	if to.Kind == record.KindFloat {
		f, err := toFloat(number)
		if to.Precision == 32 && isFinite(f) && math.Abs(f) > math.MaxFloat32 {
			return null, errUnfit
		}
		return floatOf(f, to.Precision), err
	}
	var d apd.Decimal
	if err := setDecimal(&d, number); err != nil {
		return null, err
	}
	if to.Precision == 0 {
		return decimalValue(&d)
	}
	if err := rescale(&d, -int32(to.Scale), apd.RoundDown); err != nil {
		return null, err
	}
	if to.Kind == record.KindDecimal {
		if d.NumDigits() > int64(to.Precision) {
			return null, errUnfit
		}
		return decimalValue(&d)
	}
	n, err := d.Int64()
	if sign := n >> (to.Precision - 1); err != nil || sign != 0 && sign != -1 {
		return null, errUnfit
	}
	return record.Int(n), nil
}

// moment reads a number as milliseconds since 1970, which is how NiFi writes a timestamp.
func (to *target) moment(v value) (value, error) {
	if FamilyOf(Spelled(v)) == familyNumber {
		millis, err := toInt(v)
		// '20240301' is a date to its writer, and must not become a moment in 1970.
		if err != nil || v.Kind() == record.KindString {
			return null, errUnfit
		}
		v = record.Instant(time.UnixMilli(millis))
	}
	t, kind, err := toMoment(v, to.Kind != record.KindTime)
	if err != nil {
		return null, err
	}
	if to.size >= 0 && to.size < 9 {
		t = t.Truncate(time.Duration(math.Pow10(9 - to.size)))
	}
	if to.Kind != record.KindDateTime || kind != record.KindInstant {
		kind = to.Kind
	}
	return fromMoment(t, kind)
}
