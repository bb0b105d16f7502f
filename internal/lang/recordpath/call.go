package recordpath

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

const (
	unlimited = math.MaxInt
	// maxOptions is the most arguments that follow the subject of a function that maps values.
	maxOptions = 2
)

// function is an entry of the table in functions.go.
type function struct {
	least, most int // arguments
	filter      bool
	// bind readies one call of the function, and refuses literal arguments that can never work.
	bind func(args []node) (body, error)
}

// body pushes the results of a call.
type body func(x *run, s scope, c *call) error

type call struct {
	*function
	name string
	at   int
	args []node
	body body
}

func (c *call) prepare() (err error) {
	switch n := len(c.args); {
	case n >= c.least && n <= c.most:
		c.body, err = c.bind(c.args)
		return err
	case c.most == unlimited:
		return fmt.Errorf("takes %d or more arguments, not %d", c.least, n)
	case c.least < c.most:
		return fmt.Errorf("takes %d to %d arguments, not %d", c.least, c.most, n)
	case c.least == 1:
		return fmt.Errorf("takes 1 argument, not %d", n)
	default:
		return fmt.Errorf("takes %d arguments, not %d", c.least, n)
	}
}

func (c *call) eval(x *run, s scope) error {
	err := c.body(x, s, c)
	if err == nil && x.visits > MaxVisits {
		err = errTooManyVisits
	}
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*Error](err); placed {
		return err
	}
	return errorAt(x.text, c.at, fmt.Errorf("%s: %w", c.name, err))
}

// give pushes a value that the call made, in the place of whatever lies on the stack from base on.
func (c *call) give(x *run, base int, v record.Value) {
	x.drop(base, len(x.stack))
	x.push(Field{Name: c.name, Value: v})
}

// required returns the first field of an argument that must select one.
func (c *call) required(x *run, s scope, arg int) (Field, error) {
	f, found, err := x.first(c.args[arg], s)
	if err == nil && !found {
		err = fmt.Errorf("argument %d selects nothing", arg+1)
	}
	return f, err
}

func pushAll(x *run, s scope, args []node) error {
	for _, arg := range args {
		if err := arg.eval(x, s); err != nil {
			return err
		}
	}
	return nil
}

// takes declares a function whose calls need no preparing.
func takes(least, most int, run body) *function {
	return &function{least: least, most: most, bind: func([]node) (body, error) { return run, nil }}
}

// options holds the first value of each argument after the subject, or null.
type options [maxOptions]record.Value

// mapper makes a result of one value of a function's first argument, its subject.
type mapper func(subject record.Value, with options) (record.Value, error)

// nulls says whether a mapper sees a null subject, or that gives no result.
type nulls bool

const (
	skipNulls nulls = false
	keepNulls nulls = true
)

func mapping(least, most int, keep nulls, change mapper) *function {
	return takes(least, most, change.each(keep))
}

// each maps every value of the subject. A result has the name and place of the field that it was made from.
func (change mapper) each(keep nulls) body {
	return func(x *run, s scope, c *call) error {
		base := len(x.stack)
		if err := c.args[0].eval(x, s); err != nil {
			return err
		}
		var with options
		end := base
		for i := base; i < len(x.stack); i++ {
			f := x.stack[i]
			if isNull(f.Value) && keep == skipNulls {
				continue
			}
			if end == base {
				if err := with.read(x, s, c.args[1:]); err != nil {
					return err
				}
			}
			v, err := change(f.Value, with)
			if err == nil {
				err = x.build(len(v.Text()) + len(v.Bytes()))
			}
			if err != nil {
				return err
			}
			x.stack[end] = f.with(v, c.name)
			end++
		}
		x.drop(end, len(x.stack))
		return nil
	}
}

func (o *options) read(x *run, s scope, args []node) error {
	for i, arg := range args {
		f, _, err := x.first(arg, s)
		if err != nil {
			return err
		}
		o[i] = f.Value
	}
	return nil
}

// with returns f holding v. A literal takes the name of the function.
func (f Field) with(v record.Value, function string) Field {
	if f.Type != nil && !convert.Fits(v, f.Type) {
		f.Type = nil
	}
	if f.Name == "" && f.parent == nil {
		f.Name = function
	}
	f.Value = v
	return f
}

// plain writes dates and times as ISO 8601.
var plain = new(convert.Formats)

func textOf(v record.Value) (string, error) { return plain.Text(v) }

// compiler turns an argument into something costly, such as a regex, and keeps the last one.
type compiler[T any] struct {
	compile func(string) (T, error)
	last    atomic.Pointer[compiled[T]]
}

type compiled[T any] struct {
	text   string
	result T
	err    error
}

// compiling returns a compiler for an argument, and the fault of one that is a literal.
func compiling[T any](compile func(string) (T, error), args []node, arg int) (*compiler[T], error) {
	c := &compiler[T]{compile: compile}
	if arg >= len(args) {
		return c, nil
	}
	var err error
	if constant, ok := args[arg].(*literal); ok {
		_, err = c.of(constant.value)
	}
	return c, err
}

func (c *compiler[T]) of(v record.Value) (result T, err error) {
	text, err := textOf(v)
	if err != nil {
		return result, err
	}
	last := c.last.Load()
	if last == nil || last.text != text {
		last = &compiled[T]{text: strings.Clone(text)} // or it would keep its input alive
		last.result, last.err = c.compile(last.text)
		c.last.Store(last)
	}
	return last.result, last.err
}

// compiledMapping is mapping for a function whose second argument is compiled. Where that is null, so is the T.
func compiledMapping[T any](least, most int, keep nulls, compile func(string) (T, error),
	change func(subject record.Value, compiled T, with options) (record.Value, error),
) *function {
	return &function{least: least, most: most, bind: func(args []node) (body, error) {
		compiler, err := compiling(compile, args, 1)
		return mapper(func(subject record.Value, with options) (_ record.Value, err error) {
			var compiled T
			if !isNull(with[0]) {
				if compiled, err = compiler.of(with[0]); err != nil {
					return subject, err
				}
			}
			return change(subject, compiled, with)
		}).each(keep), err
	}}
}
