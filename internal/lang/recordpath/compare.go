package recordpath

import (
	"slices"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// operator compares two values that are not null.
type operator struct {
	sign  string
	holds func(a, b record.Value) bool
}

// operators lists a sign before any that it starts with.
var operators = []operator{
	{"=", equal},
	{"!=", func(a, b record.Value) bool { return !equal(a, b) }},
	{"<=", ordered(-1, 0)},
	{">=", ordered(0, 1)},
	{"<", ordered(-1)},
	{">", ordered(1)},
}

// comparison gives a boolean for each value on its left, against the first on its right that is not null.
type comparison struct {
	operator
	left, right node
}

func (c *comparison) eval(x *run, s scope) error {
	base := len(x.stack)
	if err := c.right.eval(x, s); err != nil {
		return err
	}
	var right record.Value
	for i := base; i < len(x.stack) && isNull(right); i++ {
		right = x.stack[i].Value
	}
	if x.drop(base, len(x.stack)); isNull(right) {
		return nil
	}
	if err := c.left.eval(x, s); err != nil {
		return err
	}
	for i := base; i < len(x.stack); i++ {
		left := x.stack[i].Value
		x.stack[i] = Field{Name: c.sign, Value: record.Bool(!isNull(left) && c.holds(left, right))}
	}
	return nil
}

func isCondition(n node) bool {
	c, isCall := n.(*call)
	_, compares := n.(*comparison)
	return compares || isCall && c.filter
}

func isNull(v record.Value) bool { return v.Kind() == record.KindNull }

func ordered(wanted ...int) func(a, b record.Value) bool {
	return func(a, b record.Value) bool {
		order, ok := compare(a, b)
		return ok && slices.Contains(wanted, order)
	}
}

// compare orders dates, and whatever can be read as numbers.
func compare(a, b record.Value) (int, bool) {
	if isMoment(a) && isMoment(b) {
		return a.Time().Compare(b.Time()), true
	}
	a, okA := toNumber(a)
	b, okB := toNumber(b)
	if !okA || !okB {
		return 0, false
	}
	return compareNumbers(a, b)
}

// equal takes numbers by their worth, and a text as equal to the value that it spells. So "007" is not 7.
func equal(a, b record.Value) bool {
	if b.Kind() == record.KindString {
		a, b = b, a
	}
	switch spelled := a.Kind() == record.KindString; {
	case spelled && b.Kind() == record.KindString:
		return a.Text() == b.Text()
	case isNumber(a) && isNumber(b), isMoment(a) && isMoment(b), spelled && isNumber(b) && b.Kind() != record.KindInt:
		order, ok := compare(a, b)
		return ok && order == 0
	case spelled && !holdsOthers(b):
		text, err := textOf(b)
		return err == nil && text == a.Text()
	case a.Kind() == record.KindArray && b.Kind() == record.KindArray:
		return slices.EqualFunc(a.Array(), b.Array(), same)
	case a.Kind() == b.Kind() && holdsOthers(a):
		return sameEntries(a, b)
	}
	return convert.Equal(a, b)
}

// same is equal for what lies inside an array, map or record.
func same(a, b record.Value) bool {
	return (a.Kind() == record.KindString) == (b.Kind() == record.KindString) && equal(a, b)
}

// sameEntries ignores the order of fields or keys.
func sameEntries(a, b record.Value) bool {
	x, _ := convert.AsRecord(a)
	y, _ := convert.AsRecord(b)
	if len(x.Values) != len(y.Values) {
		return false
	}
	finder := convert.NewFinder(y.Schema)
	for i, v := range x.Values {
		if at := finder.Index(x.Schema.Fields[i].Name); at < 0 || !same(v, y.Values[at]) {
			return false
		}
	}
	return true
}
