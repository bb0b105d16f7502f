package engine

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"modernc.org/sqlite"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// form is how a callback hands a value to SQLite. Null is NULL in every form but asListItem.
type form uint8

const (
	asValue      form = iota
	asFlag            // 1 or 0
	asKey             // the same for equal values
	asSpelledKey      // the same for text and the value that it spells too
	asSortKey         // a key of values that must be of one family
	asKeyedValue      // a value behind its sort key
	asListItem        // hexadecimal, for group_concat
	asItems           // a JSON array of hexadecimal values, for json_each
)

// site is an expression that SQLite calls back for.
type site struct {
	eval scalar.Func
	form form
	at   int
}

// callBack is the SQL function weir(session, site, inputs...).
func callBack(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	s, _ := sessions.Load(args[0])
	r := s.(*session).run
	result, err := r.evaluate(int(args[1].(int64)), args[2:])
	if err != nil {
		r.fault = err // SQLite would keep only its text
	}
	return result, err
}

func (r *Run) evaluate(id int, args []driver.Value) (driver.Value, error) {
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	r.row.Inputs = r.row.Inputs[:0]
	for _, arg := range args {
		r.row.Inputs = append(r.row.Inputs, r.codec.decode(arg))
	}
	s := &r.plan.sites[id]
	v, err := s.eval(&r.row)
	if err != nil || v.Kind() == record.KindNull && s.form != asListItem {
		return nil, err
	}
	result, err := r.hand(v, s.form, &r.families[id])
	return result, r.query.place(s.at, err)
}

// hand puts v in a form. seen is the family of the values that the site gave before.
func (r *Run) hand(v record.Value, f form, seen *scalar.Family) (driver.Value, error) {
	c := &r.codec
	if f == asSortKey || f == asKeyedValue {
		family := scalar.FamilyOf(v)
		if *seen != 0 && *seen != family {
			return nil, fmt.Errorf("%s cannot be put in order with %s; CAST them to one type", family, *seen)
		}
		*seen = family
	}
	switch f {
	case asFlag:
		return oneOrZero(v), nil
	case asKey, asSortKey:
		c.buffer = scalar.AppendKey(c.buffer[:0], v)
	case asSpelledKey:
		c.buffer = scalar.AppendKey(c.buffer[:0], scalar.Spelled(v))
	case asKeyedValue:
		key := scalar.AppendKey(append(c.buffer[:0], tagKeyed), v)
		c.buffer = c.append(key, v)
		c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(len(c.buffer)-len(key)))
	case asListItem:
		return hex.EncodeToString(c.append(nil, v)), nil
	case asItems:
		return c.items(v)
	default:
		return c.encode(v), nil
	}
	return c.buffer, nil
}

func (c *codec) items(v record.Value) (string, error) {
	if v.Kind() != record.KindArray {
		return "", fmt.Errorf("UNNEST needs an array, and %s is none", convert.Describe(v))
	}
	return "[" + listOf(v.Array(), func(_ int, item record.Value) string {
		if item.Kind() == record.KindNull {
			return "null"
		}
		return `"` + hex.EncodeToString(c.append(nil, item)) + `"`
	}) + "]", nil
}

// totals has the aggregates that add numbers up, by their names in SQLite.
var totals = map[string]func(*scalar.Total) (record.Value, error){
	"weir_sum":         (*scalar.Total).Sum,
	"weir_avg":         (*scalar.Total).Average,
	"weir_var_pop":     func(t *scalar.Total) (record.Value, error) { return t.Variance(false, false) },
	"weir_var_samp":    func(t *scalar.Total) (record.Value, error) { return t.Variance(true, false) },
	"weir_stddev_pop":  func(t *scalar.Total) (record.Value, error) { return t.Variance(false, true) },
	"weir_stddev_samp": func(t *scalar.Total) (record.Value, error) { return t.Variance(true, true) },
}

// total is one group's aggregate. Its argument is a number or null.
type total struct {
	numbers scalar.Total
	result  func(*scalar.Total) (record.Value, error)
	codec   codec
}

func (t *total) add(stored driver.Value, sign int64) error {
	if stored == nil {
		return nil
	}
	return t.numbers.Add(t.codec.decode(stored), sign)
}

func (t *total) Step(_ *sqlite.FunctionContext, args []driver.Value) error { return t.add(args[0], 1) }

func (t *total) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	return t.add(args[0], -1)
}

func (t *total) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	v, err := t.result(&t.numbers)
	return t.codec.encode(v), err
}

func (t *total) Final(*sqlite.FunctionContext) {}
