package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weirflow/weir/internal/lang/java"
)

// A function is a signature and a way to compile a call that fits it.
type function struct {
	subject  kind // nullKind for one that starts an expression.
	args     []kind
	optional int  // How many of the last arguments may be left out.
	variadic bool // The last argument may be repeated.
	result   kind
	reduces  bool // It makes one result from all the values of a selection.
	build    builder
}

// A builder compiles a call whose subject and arguments already have the right kinds.
type builder func(*call) (evaluator, error)

var functions = joinTables(
	textFunctions, regexFunctions, listFunctions, logicFunctions, numberFunctions, dateFunctions,
	encodingFunctions, jsonFunctions, sourceFunctions, selectionFunctions,
)

func joinTables(tables ...map[string]function) map[string]function {
	all := map[string]function{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

// on starts a signature with the kinds of the subject and the arguments.
func on(subject kind, args ...kind) function { return function{subject: subject, args: args} }

// alone starts the signature of a function that has no subject.
func alone(args ...kind) function { return function{args: args} }

func (f function) lastOptional(n int) function { f.optional = n; return f }
func (f function) orMore() function            { f.variadic = true; return f }
func (f function) reducing() function          { f.reduces = true; return f }

func (f function) gives(result kind, build builder) function {
	f.result, f.build = result, build
	return f
}

// A call is one use of a function.
type call struct {
	compiler  *compiler
	name      string
	offset    int
	subject   node
	args      []node
	selection *selection // What the expression's subject selects, if it is allAttributes or the like.
}

func (c *call) function() (function, error) {
	f, known := c.compiler.functions[c.name]
	hasSubject := c.subject.eval != nil
	switch {
	case !known:
		return f, unknown("function", c.name, slices.Sorted(maps.Keys(c.compiler.functions)))
	case c.name == "math" && !hasSubject:
		return mathWithoutSubject, nil
	case hasSubject && f.subject == nullKind:
		return f, fmt.Errorf("%s takes no subject; start an expression with it: ${%[1]s(...)}", c.name)
	case !hasSubject && f.subject != nullKind:
		return f, fmt.Errorf("%s needs a subject: ${attribute:%[1]s(...)}", c.name)
	}
	return f, nil
}

func (c *call) compile(f function) (node, error) {
	if err := c.fit(f); err != nil {
		return node{}, c.fail(err)
	}
	eval, err := f.build(c)
	if err != nil {
		return node{}, c.fail(err)
	}
	return node{kind: f.result, eval: func(s scope) (value, error) {
		v, err := eval(s)
		if len(v.text) > java.MaxTextBytes {
			err = java.ErrTextTooLong
		}
		if err != nil {
			return null, c.fail(err)
		}
		return v, nil
	}}, nil
}

// fail places an error at this call, unless a call inside it has done so.
func (c *call) fail(err error) error {
	if _, placed := errors.AsType[*Error](err); placed {
		return err
	}
	return errorAt(c.compiler.source, c.offset, fmt.Errorf("%s: %w", c.name, err))
}

// fit checks the call against a signature, and converts its subject and arguments.
func (c *call) fit(f function) (err error) {
	least, most := len(f.args)-f.optional, len(f.args)
	if given := len(c.args); given < least || given > most && !f.variadic {
		return fmt.Errorf("takes %s, not %d", f.arity(), given)
	}
	if f.subject != nullKind {
		if c.subject, err = convert(c.subject, f.subject); err != nil {
			return fmt.Errorf("subject: %w", err)
		}
	}
	for i, arg := range c.args {
		if c.args[i], err = convert(arg, f.args[min(i, most-1)]); err != nil {
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	return nil
}

func (f function) arity() string {
	switch most := len(f.args); {
	case f.variadic:
		return fmt.Sprintf("%d or more arguments", most)
	case f.optional > 0:
		return fmt.Sprintf("%d to %d arguments", most-f.optional, most)
	case most == 1:
		return "1 argument"
	default:
		return fmt.Sprintf("%d arguments", most)
	}
}

// arg returns an argument, or a constant in place of one that was left out.
func (c *call) arg(i int, leftOut value) node {
	if i < len(c.args) {
		return c.args[i]
	}
	return constant(leftOut.kind, leftOut)
}

// An operation is a function's work on its subject and first two arguments.
// An argument that was left out is null.
type operation func(subject, a, b value) (value, error)

// always compiles an operation that handles a null subject itself.
func always(op operation) builder {
	return func(c *call) (evaluator, error) { return c.apply(nil, op), nil }
}

// unlessNull compiles an operation that gives ifNull for a null subject.
func unlessNull(ifNull value, op operation) builder {
	return func(c *call) (evaluator, error) { return c.apply(&ifNull, op), nil }
}

// strictly is unlessNull for an operation to which a null argument is an error.
func strictly(ifNull value, op operation) builder {
	return func(c *call) (evaluator, error) {
		count := len(c.args)
		return c.apply(&ifNull, func(subject, a, b value) (value, error) {
			if count > 0 && a.isNull() || count > 1 && b.isNull() {
				return null, errNullArgument
			}
			return op(subject, a, b)
		}), nil
	}
}

func (c *call) apply(ifNull *value, op operation) evaluator {
	subject, args := c.subject.eval, c.args
	return func(s scope) (value, error) {
		v, err := subject(s)
		if err != nil {
			return null, err
		}
		if ifNull != nil && v.isNull() {
			return *ifNull, nil
		}
		var a, b value
		if len(args) > 0 {
			a, err = args[0].eval(s)
		}
		if len(args) > 1 && err == nil {
			b, err = args[1].eval(s)
		}
		if err != nil {
			return null, err
		}
		return op(v, a, b)
	}
}

// evalAll evaluates nodes into values, which is at least as long.
func evalAll(s scope, nodes []node, values []value) (err error) {
	for i := 0; i < len(nodes) && err == nil; i++ {
		values[i], err = nodes[i].eval(s)
	}
	return err
}

// A memo compiles an argument, such as a regex or a date pattern, and keeps the
// latest, so that only an argument that changes is compiled again.
type memo[T any] struct {
	compile func(string) (T, error)
	latest  atomic.Pointer[memoEntry[T]]
}

type memoEntry[T any] struct {
	source   string
	compiled T
}

// newMemo compiles a constant argument now, so that its faults show before the flow starts.
func newMemo[T any](arg node, compile func(string) (T, error)) (*memo[T], error) {
	m := &memo[T]{compile: compile}
	if v, ok := arg.constantValue(); ok && !v.isNull() {
		if _, err := m.get(v); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *memo[T]) get(arg value) (compiled T, err error) {
	if arg.isNull() {
		return compiled, errNullArgument
	}
	if e := m.latest.Load(); e != nil && e.source == arg.text {
		return e.compiled, nil
	}
	source := strings.Clone(arg.text) // It may be a slice of something large.
	if compiled, err = m.compile(source); err == nil {
		m.latest.Store(&memoEntry[T]{source, compiled})
	}
	return compiled, err
}

// compiling is unlessNull for an operation whose first argument must be compiled.
// If that argument is null, ifNullArgument gives the result, or else it is an error.
func compiling[T any](
	compile func(string) (T, error), ifNull value, ifNullArgument func(subject value) value,
	op func(subject value, compiled T, b value) (value, error),
) builder {
	return func(c *call) (evaluator, error) {
		m, err := newMemo(c.args[0], compile)
		return c.apply(&ifNull, func(subject, a, b value) (value, error) {
			if a.isNull() && ifNullArgument != nil {
				return ifNullArgument(subject), nil
			}
			compiled, err := m.get(a)
			if err != nil {
				return null, err
			}
			return op(subject, compiled, b)
		}), err
	}
}

// named looks a name up in a table, for compiling.
func named[T any](what string, table map[string]T) func(string) (T, error) {
	return func(name string) (T, error) {
		entry, ok := table[name]
		if !ok {
			return entry, unknown(what, name, slices.Sorted(maps.Keys(table)))
		}
		return entry, nil
	}
}
