// Package expr is NiFi's Expression Language. A property's text is compiled once
// into closures, with every type checked, and then evaluated for each FlowFile.
package expr

import (
	"slices"

	"github.com/weirflow/weir/internal/lang/java"
)

// Attributes is what an expression reads. Nil means that there are none.
//
// It may also have Names() []string, which anyMatchingAttribute and
// allMatchingAttributes need, and StateValue(name string) (string, bool), which
// getStateValue reads.
type Attributes interface {
	Lookup(name string) (string, bool)
}

// Options says where names other than attributes come from. Either may be nil.
type Options struct {
	// Parameter resolves #{name} inside ${...} while compiling. Those outside are Substitute's job.
	Parameter func(name string) (string, bool)
	// Fallback is asked, while evaluating, for a name that the attributes lack.
	Fallback func(name string) (string, bool)
}

// Template is a property's text, compiled. It is safe for concurrent use.
type Template struct {
	source      string
	expressions []node
	literals    []string // Before each expression, and after the last.
	references  []string
}

// Compile compiles text, in which ${...} is an expression and $${...} stands for ${...}.
// A fault in the text is an *Error.
func Compile(text string, o Options) (*Template, error) {
	c := compiler{Options: o, functions: functions, source: text}
	return c.template()
}

// A compiler holds what all the expressions of one template share.
type compiler struct {
	Options
	functions  map[string]function // A field because evaluateELString, which is in the table, compiles too.
	source     string
	references map[string]int // Each attribute's place in order of first use.
}

func (c *compiler) template() (*Template, error) {
	t := &Template{source: c.source}
	spans := findSpans(c.source, false)
	if len(spans) == 0 {
		t.literals = []string{unescapePlainText(c.source)}
		return t, nil
	}
	c.references = map[string]int{}
	end := 0
	for _, s := range spans {
		p := parser{compiler: c, text: c.source[:s.end], at: s.start}
		expression, err := p.wholeExpression()
		if err != nil {
			return nil, err
		}
		t.literals = append(t.literals, unescapeBefore(c.source[end:s.start], expression.isAttribute))
		t.expressions = append(t.expressions, expression)
		end = s.end
	}
	t.literals = append(t.literals, unescapeUpToBrace(c.source[end:]))
	t.references = make([]string, len(c.references))
	for name, place := range c.references {
		t.references[place] = name
	}
	return t, nil
}

// Eval returns the text with each expression replaced by its result. Null is "".
func (t *Template) Eval(a Attributes) (string, error) { return t.eval(scope{attributes: a}, nil) }

// EvalQuoted is Eval with quote applied to the result of each expression that is not null.
func (t *Template) EvalQuoted(a Attributes, quote func(string) string) (string, error) {
	return t.eval(scope{attributes: a}, quote)
}

func (t *Template) eval(s scope, quote func(string) string) (string, error) {
	if len(t.expressions) == 0 {
		return t.literals[0], nil
	}
	if t.isOneExpression() {
		return t.result(0, s, quote)
	}
	out := make([]byte, 0, 256)
	for i := range t.expressions {
		result, err := t.result(i, s, quote)
		if err != nil {
			return "", err
		}
		if len(out)+len(result) > java.MaxTextBytes {
			return "", java.ErrTextTooLong
		}
		out = append(append(out, t.literals[i]...), result...)
	}
	return string(append(out, t.literals[len(t.expressions)]...)), nil
}

func (t *Template) result(i int, s scope, quote func(string) string) (string, error) {
	v, err := t.expressions[i].eval(s)
	switch {
	case err != nil || v.isNull():
		return "", err
	case quote != nil:
		return quote(v.String()), nil
	}
	return v.String(), nil
}

func (t *Template) isOneExpression() bool {
	return len(t.expressions) == 1 && t.literals[0] == "" && t.literals[1] == ""
}

// Constant returns the template's value if it has no expression.
func (t *Template) Constant() (string, bool) {
	if len(t.expressions) > 0 {
		return "", false
	}
	return t.literals[0], true
}

// References returns the attributes that the template names, once each and in
// order. It cannot include names that are computed or matched by a pattern.
func (t *Template) References() []string { return slices.Clone(t.references) }

// IsCondition reports whether the template is one expression that gives a boolean, and nothing else.
func (t *Template) IsCondition() bool {
	return t.isOneExpression() && t.expressions[0].kind == booleanKind
}

// String returns the text as it was written.
func (t *Template) String() string { return t.source }
