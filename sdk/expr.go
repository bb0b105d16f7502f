package sdk

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/sdk/record"
)

// Attributes is what an expression reads. A *File is one.
type Attributes = record.Attributes

// Expr is a property in NiFi's Expression Language. It is compiled once, and evaluated for each FlowFile to a T,
// which is any plain property type. It is safe for concurrent use.
type Expr[T any] struct{ compiled *compiled[T] }

type compiled[T any] struct {
	name     string
	text     string
	property *decl.Property
	template *expr.Template
	constant bool
	value    T
	last     atomic.Pointer[parsed[T]] // a text mostly comes again, and parsing it may mean compiling it
}

type parsed[T any] struct {
	text  string
	value T
}

// IsSet tells whether the property has a value or a default.
func (e Expr[T]) IsSet() bool { return e.compiled != nil }

// Eval evaluates the expression against attributes, which may be nil. A property that is not set gives T's zero.
func (e Expr[T]) Eval(attributes Attributes) (T, error) { return e.EvalQuoted(attributes, nil) }

// EvalQuoted is like Eval, but passes the result of each ${...} through quote, so that data cannot become syntax.
func (e Expr[T]) EvalQuoted(attributes Attributes, quote func(string) string) (value T, err error) {
	c := e.compiled
	if c == nil {
		return value, nil
	}
	if c.constant {
		return c.value, nil
	}
	var text string
	if quote == nil {
		text, err = c.template.Eval(attributes)
	} else {
		text, err = c.template.EvalQuoted(attributes, quote)
	}
	if plain, ok := any(&value).(*string); ok && err == nil && c.property.Values == nil {
		*plain = text
		return value, nil
	}
	if err == nil {
		value, err = c.parse(text)
	}
	if err != nil {
		return value, fmt.Errorf("evaluate %q: %w", c.name, err)
	}
	return value, nil
}

func (c *compiled[T]) parse(text string) (T, error) {
	if last := c.last.Load(); last != nil && last.text == text {
		return last.value, nil
	}
	next := &parsed[T]{text: strings.Clone(text)}
	err := c.property.Parse(text, &next.value)
	if err == nil {
		c.last.Store(next)
	}
	return next.value, err
}

// Constant returns the value if it is the same for every FlowFile.
func (e Expr[T]) Constant() (value T, ok bool) {
	if e.compiled == nil {
		return value, true
	}
	return e.compiled.value, e.compiled.constant
}

// IsCondition tells whether the property is one ${...} that gives true or false.
func (e Expr[T]) IsCondition() bool { return e.compiled != nil && e.compiled.template.IsCondition() }

// References returns the names of the attributes and variables that the expression reads.
func (e Expr[T]) References() []string {
	if e.compiled == nil {
		return nil
	}
	return e.compiled.template.References()
}

// String returns the property as it was written.
func (e Expr[T]) String() string {
	if e.compiled == nil {
		return ""
	}
	return e.compiled.text
}

func (e *Expr[T]) special() decl.Special {
	return decl.Special{
		Describe: func(p *decl.Property) any {
			p.Expression = decl.Attributes
			return new(T)
		},
		Bind: func(s decl.Setting) error {
			template, err := s.Template()
			if err != nil {
				return err
			}
			c := &compiled[T]{name: s.Name, text: s.Text, property: s.Property(), template: template}
			e.compiled = c
			if text, constant := template.Constant(); constant {
				c.constant = true
				c.value, err = c.parse(text)
			}
			return err
		},
	}
}
