package recordpath

import (
	"cmp"
	"fmt"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

func add[N int64 | float64](a, b N) N      { return a + b }
func subtract[N int64 | float64](a, b N) N { return a - b }
func multiply[N int64 | float64](a, b N) N { return a * b }
func divide[N int64 | float64](a, b N) N   { return a / b }

func requireNumber(v record.Value) (record.Value, error) {
	n, ok := toNumber(v)
	if !ok {
		return v, fmt.Errorf("%s is not a number", convert.Describe(v))
	}
	return n, nil
}

func numberOf(x *run, s scope, c *call) error {
	f, err := c.required(x, s, 0)
	if err == nil && !isNull(f.Value) && !isNumber(f.Value) {
		f = Field{Name: c.name, Value: f.Value}
		f.Value, err = requireNumber(f.Value)
	}
	x.push(f)
	return err
}

// calculates gives nothing if either side is null.
func calculates(op arithmetic) *function {
	return takes(2, 2, func(x *run, s scope, c *call) error {
		left, errLeft := c.required(x, s, 0)
		right, errRight := c.required(x, s, 1)
		if err := cmp.Or(errLeft, errRight); err != nil || isNull(left.Value) || isNull(right.Value) {
			return err
		}
		a, errLeft := requireNumber(left.Value)
		b, errRight := requireNumber(right.Value)
		if err := cmp.Or(errLeft, errRight); err != nil {
			return err
		}
		result, err := op.apply(a, b)
		x.push(Field{Name: c.name, Value: result})
		return err
	})
}
