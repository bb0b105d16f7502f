package expr

import (
	"errors"

	"github.com/weirflow/weir/internal/lang/java"
)

var logicFunctions = map[string]function{
	"isNull":  testSubject(value.isNull),
	"notNull": testSubject(func(v value) bool { return !v.isNull() }),
	"isEmpty": testSubject(isBlank),
	"equals":  on(anyKind, anyKind).gives(booleanKind, equals),
	"in":      on(textKind, textKind).orMore().gives(booleanKind, in),

	"and":    on(booleanKind, booleanKind).gives(booleanKind, argumentIf(func(v value) bool { return !v.isFalse() })),
	"or":     on(booleanKind, booleanKind).gives(booleanKind, argumentIf(func(v value) bool { return !v.isTrue() })),
	"not":    on(booleanKind).gives(booleanKind, always(not)),
	"ifElse": on(booleanKind, textKind, textKind).gives(textKind, ifElse),

	"replaceNull":  on(textKind, textKind).gives(textKind, argumentIf(value.isNull)),
	"replaceEmpty": on(textKind, textKind).gives(textKind, argumentIf(isBlank)),
}

func isBlank(v value) bool { return java.IsBlank(v.text) }

func testSubject(test func(value) bool) function {
	return on(textKind).gives(booleanKind, always(func(s, _, _ value) (value, error) { return boolean(test(s)), nil }))
}

// argumentIf gives the argument when the subject passes a test, and otherwise
// the subject, without evaluating the argument.
func argumentIf(test func(value) bool) builder {
	return func(c *call) (evaluator, error) {
		subject, argument := c.subject.eval, c.args[0].eval
		return func(s scope) (value, error) {
			v, err := subject(s)
			if err == nil && test(v) {
				return argument(s)
			}
			return v, err
		}, nil
	}
}

func not(s, _, _ value) (value, error) {
	if s.isNull() {
		return null, errors.New("the subject is null; is an attribute missing?")
	}
	return boolean(s.isFalse()), nil
}

func ifElse(c *call) (evaluator, error) {
	subject, ifTrue, ifFalse := c.subject.eval, c.args[0].eval, c.args[1].eval
	return func(s scope) (value, error) {
		switch v, err := subject(s); {
		case err != nil:
			return null, err
		case v.isTrue():
			return ifTrue(s)
		}
		return ifFalse(s)
	}, nil
}

// equals compares values of different kinds as text, so 1 equals '1' but not 1.0.
func equals(c *call) (evaluator, error) {
	comparableText := func(v value) string {
		if v.kind == dateKind {
			v = whole(v.number)
		}
		return v.String()
	}
	return c.apply(&no, func(s, other, _ value) (value, error) {
		if s.kind == other.kind && s.kind != decimalKind || other.isNull() {
			return boolean(s == other), nil
		}
		return boolean(comparableText(s) == comparableText(other)), nil
	}), nil
}

func in(c *call) (evaluator, error) {
	return func(s scope) (value, error) {
		v, err := c.subject.eval(s)
		if err != nil || v.isNull() {
			return no, err
		}
		for _, arg := range c.args {
			if candidate, err := arg.eval(s); err != nil || candidate == v {
				return boolean(true), err
			}
		}
		return no, nil
	}, nil
}
