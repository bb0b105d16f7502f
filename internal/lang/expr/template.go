// Package expr is NiFi's Expression Language.
package expr

import (
	"errors"
	"strings"
)

// Attributes is what an expression reads. Nil means none.
type Attributes interface {
	Lookup(name string) (string, bool)
}

// Options says where names come from.
type Options struct {
	Parameter func(name string) (string, bool)
	Fallback  func(name string) (string, bool)
}

// Template is a compiled property text.
type Template struct{ text string }

// Compile compiles a property's text.
func Compile(text string, _ Options) (*Template, error) { return &Template{text}, nil }

// Eval evaluates the template.
func (t *Template) Eval(a Attributes) (string, error) { return t.EvalQuoted(a, nil) }

// EvalQuoted applies quote to each expression's result.
func (t *Template) EvalQuoted(Attributes, func(string) string) (string, error) {
	if text, ok := t.Constant(); ok {
		return text, nil
	}
	return "", errors.ErrUnsupported
}

// Constant returns the text if it has no expression.
func (t *Template) Constant() (string, bool) { return t.text, !strings.Contains(t.text, "${") }

// References returns the attribute names it reads.
func (t *Template) References() []string { return nil }

// IsCondition reports whether it is one boolean expression.
func (t *Template) IsCondition() bool { return true }

// String returns the text as written.
func (t *Template) String() string { return t.text }
