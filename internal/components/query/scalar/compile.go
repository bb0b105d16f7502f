// Package scalar gives SQL's operators and functions their meaning over record values.
//
// None of it is left to SQLite, which has no decimals, reads '4x' as 4, and answers a division by zero with null.
package scalar

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk/record"
)

type value = record.Value

var null value

// Row is what an expression reads. It is not safe for concurrent use.
type Row struct {
	Inputs []record.Value
	Now    time.Time

	stack []value // arguments of the calls under way
}

// Func is a compiled expression. It is safe for concurrent use.
type Func func(*Row) (record.Value, error)

// Operand is a compiled expression, and its value if that is the same for every row.
type Operand struct {
	Eval     Func
	Constant *record.Value
}

// Constant returns an operand that is always v.
func Constant(v record.Value) Operand {
	return Operand{func(*Row) (value, error) { return v, nil }, &v}
}

// Input returns an operand that reads one of the row's inputs.
func Input(i int) Operand {
	return Operand{Eval: func(row *Row) (value, error) { return row.Inputs[i], nil }}
}

// Then returns an operand that gives what next makes of o's value, unless that is null.
func (o Operand) Then(next func(record.Value) (record.Value, error)) Operand {
	return Operand{Eval: func(row *Row) (value, error) {
		v, err := o.Eval(row)
		if err != nil || isNull(v) {
			return null, err
		}
		return next(v)
	}}
}

func isNull(v value) bool { return v.Kind() == record.KindNull }

// body is a function of arguments none of which is null. It must not keep the slice.
type body func(args []value) (value, error)

// function has one of body, prepare and lazy. With the first two, a null argument gives null.
type function struct {
	least, most int
	body        body
	prepare     func(*sqlselect.Expr, []Operand) (body, error)
	lazy        func(*sqlselect.Expr, []Operand, placer) (Func, error)
	varies      bool // from call to call, or from FlowFile to FlowFile
}

// placer adds to an error the place in the query that it came from.
type placer func(error) error

const many = sqlselect.MaxTokens

var functions = sync.OnceValue(func() map[string]function {
	all := map[string]function{}
	for _, family := range []func() map[string]function{
		logicFunctions, numberFunctions, textFunctions, patternFunctions, timeFunctions, castFunctions, nestedFunctions,
	} {
		maps.Copy(all, family())
	}
	return all
})

// KeepsNull tells whether the named function gives null whenever an argument is null.
func KeepsNull(name string) bool {
	f, ok := functions()[name]
	return ok && f.lazy == nil
}

// Compile makes the call e, which stands in sql, of operands. One of constants is worked out at once.
// others are further function names to suggest for a misspelt one.
func Compile(sql string, e *sqlselect.Expr, args []Operand, others []string) (Operand, error) {
	place := func(err error) error {
		if err == nil {
			return nil
		}
		return sqlselect.ErrorAt(sql, e.At, err)
	}
	f, ok := functions()[e.Name]
	if !ok {
		return Operand{}, place(unknownFunction(e.Name, others))
	}
	if err := CheckCount(e.Name, len(args), f.least, f.most); err != nil {
		return Operand{}, place(err)
	}
	eval, err := f.compile(e, args, place)
	if err != nil {
		return Operand{}, place(err)
	}
	if f.varies || slices.ContainsFunc(args, func(o Operand) bool { return o.Constant == nil }) {
		return Operand{Eval: eval}, nil
	}
	v, err := eval(&Row{})
	return Constant(v), err
}

func unknownFunction(name string, others []string) error {
	if name == "ROW" {
		return errors.New("a row of values, as in (a, b), is not supported; compare each value")
	}
	if near, ok := suggest.Nearest(name, append(slices.Sorted(maps.Keys(functions())), others...)); ok {
		return fmt.Errorf("the function %s is not supported; did you mean %s?", name, near)
	}
	return fmt.Errorf("the function %s is not supported", name)
}

// CheckCount refuses a call with too few or too many arguments.
func CheckCount(name string, count, least, most int) error {
	switch {
	case least <= count && count <= most:
		return nil
	case most == 1 && least == 1:
		return fmt.Errorf("%s takes 1 argument, not %d", name, count)
	case most == least:
		return fmt.Errorf("%s takes %d arguments, not %d", name, least, count)
	case most == many:
		return fmt.Errorf("%s takes %d or more arguments, not %d", name, least, count)
	}
	return fmt.Errorf("%s takes %d to %d arguments, not %d", name, least, most, count)
}

func (f function) compile(e *sqlselect.Expr, args []Operand, place placer) (_ Func, err error) {
	if f.lazy != nil {
		return f.lazy(e, args, place)
	}
	if f.prepare != nil {
		if f.body, err = f.prepare(e, args); err != nil {
			return nil, err
		}
	}
	return eager(args, false, f.body, place), nil
}

// eager evaluates every argument and then run, which sees nulls only if it takes them.
func eager(args []Operand, takesNull bool, run body, place placer) Func {
	return func(row *Row) (value, error) {
		base := len(row.stack)
		defer func() { row.stack = row.stack[:base] }()
		for _, arg := range args {
			v, err := arg.Eval(row)
			if err != nil || isNull(v) && !takesNull {
				return null, err
			}
			row.stack = append(row.stack, v)
		}
		v, err := run(row.stack[base:])
		return v, place(err)
	}
}

// takingNull declares a function that sees null arguments.
func takingNull(least, most int, run body) function {
	return function{least: least, most: most, lazy: func(_ *sqlselect.Expr, args []Operand, place placer) (Func, error) {
		return eager(args, true, run, place), nil
	}}
}

// compiledFrom returns a function that compiles the arguments from the second on, such as a pattern. Where those are
// constants it does so once, and reports their fault now.
func compiledFrom[T any](args []Operand, compile func([]value) (T, error)) (func([]value) (T, error), error) {
	var constants []value
	for _, arg := range args[1:] {
		if arg.Constant == nil || isNull(*arg.Constant) {
			return func(args []value) (T, error) { return compile(args[1:]) }, nil
		}
		constants = append(constants, *arg.Constant)
	}
	compiled, err := compile(constants)
	return func([]value) (T, error) { return compiled, nil }, err
}
