package jsonpath

import (
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

type conditionKind uint8

const (
	conditionCompare conditionKind = iota
	conditionExists
	conditionNot
	conditionAll
	conditionAny
)

// condition is a filter, or a part of one.
type condition struct {
	kind        conditionKind
	terms       []*condition
	left, right operand
	operator    operator
}

// operand is a path, a literal or a regular expression. Reading a path fills in value.
type operand struct {
	path  *Path
	value Value
	regex *java.Regex
}

// group reads a condition in parentheses.
func (p *parser) group() (*condition, error) {
	if err := p.expect("("); err != nil {
		return nil, err
	}
	c, err := p.joined(conditionAny, "||", func() (*condition, error) {
		return p.joined(conditionAll, "&&", p.term)
	})
	if err != nil {
		return nil, err
	}
	if !p.takeAfterBlanks(")") {
		return nil, p.errorf("expected &&, || or )")
	}
	return c, nil
}

func (p *parser) joined(kind conditionKind, joiner string, term func() (*condition, error)) (*condition, error) {
	c := &condition{kind: kind}
	for more := true; more; more = p.takeAfterBlanks(joiner) {
		t, err := term()
		if err != nil {
			return nil, err
		}
		c.terms = append(c.terms, t)
	}
	if len(c.terms) == 1 {
		return c.terms[0], nil
	}
	return c, nil
}

func (p *parser) term() (*condition, error) {
	defer p.unnest()
	if err := p.nest(); err != nil {
		return nil, err
	}
	negated := p.takeAfterBlanks("!")
	p.skipBlanks()
	read := p.comparison
	switch beforePath := p.atAny("$@"); {
	case negated && !beforePath:
		read = p.term
	case p.atAny("("):
		read = p.group
	case beforePath:
		c, err := p.comparison()
		// In Jayway a ! before a path negates a test for existence, and no comparison.
		if err != nil || !negated || c.kind != conditionExists {
			return c, err
		}
		return not(c), nil
	}
	c, err := read()
	if negated {
		c = not(c)
	}
	return c, err
}

func not(c *condition) *condition { return &condition{kind: conditionNot, terms: []*condition{c}} }

func (p *parser) comparison() (*condition, error) {
	left, err := p.operand()
	if err != nil {
		return nil, err
	}
	p.skipBlanks()
	if left.path != nil && p.ended(")&|") {
		return &condition{kind: conditionExists, left: left}, nil
	}
	start := p.pos
	name := p.while("<>=~!")
	if name == "" {
		name = p.until(blanks + ")")
	}
	operator, known := operators[strings.ToLower(name)]
	switch {
	case name == "":
		return nil, p.errorf("expected an operator")
	case name == "=":
		return nil, p.errorAt(start, `unknown operator "="; did you mean ==?`)
	case !known:
		return nil, p.errorAt(start, "unknown operator %.20q", name)
	}
	right, err := p.operand()
	return &condition{kind: conditionCompare, left: left, operator: operator, right: right}, err
}

func (p *parser) operand() (o operand, err error) {
	switch p.skipBlanks(); {
	case p.atAny("$@"):
		o.path, err = p.path(endsOperand)
	case p.atAny("/"):
		o.regex, err = p.regex()
	default:
		o.value, err = p.literal()
	}
	return o, err
}

func (p *parser) regex() (*java.Regex, error) {
	start := p.pos
	pattern, err := p.delimited()
	if err != nil {
		return nil, err
	}
	if flags := p.while("dixmsuU"); flags != "" {
		pattern = "(?" + flags + ")" + pattern
	}
	regex, err := java.CompileRegex(pattern)
	if err != nil {
		return nil, p.errorAt(start, "%w", err)
	}
	return regex, nil
}
