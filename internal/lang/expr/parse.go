package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/weirflow/weir/internal/lang/java"
)

const (
	maxNesting = 100
	maxCalls   = 1000 // In one chain.
)

// The grammar:
//
//	expression = "$" "{" subject { ":" call } "}"
//	subject    = name | string | expression | parameter | call
//	call       = name "(" [ argument { "," argument } ] ")"
//	argument   = string | number | "true" | "false" | "null" | expression | parameter

func (p *parser) wholeExpression() (node, error) {
	n, err := p.expression()
	if err == nil && p.at < len(p.text) {
		return n, p.expected("the end of the expression")
	}
	return n, err
}

func (p *parser) expression() (node, error) {
	start := p.at
	if !p.accept('$') || !p.accept('{') {
		return node{}, p.expected("${")
	}
	if p.depth++; p.depth > maxNesting {
		return node{}, p.fail(start, fmt.Errorf("expressions are nested deeper than the limit of %d", maxNesting))
	}
	n, selected, err := p.subject()
	reducer := ""
	for calls := 1; err == nil && p.accept(':'); calls++ {
		name, at := p.word()
		switch {
		case calls > maxCalls:
			return n, p.fail(at, fmt.Errorf("more functions are chained than the limit of %d", maxCalls))
		case reducer != "":
			return n, p.fail(at, fmt.Errorf("%s cannot follow %s; write ${literal(${...:%s(...)}):%s(...)}", name, reducer, reducer, name))
		case p.functions[name].reduces:
			reducer = name
		}
		n, err = p.call(&call{name: name, subject: n, selection: selected}, at)
	}
	if err != nil {
		return n, err
	}
	if !p.accept('}') {
		return n, p.expected(`":" or "}"`)
	}
	p.depth--
	if selected != nil {
		if n, err = selected.finish(n, reducer != ""); err != nil {
			return n, p.fail(start, err)
		}
	}
	return n, nil
}

func (p *parser) subject() (n node, selected *selection, err error) {
	switch c := p.peek(); {
	case p.sees("#{"):
		n, err = p.parameter()
		return n, nil, err
	case c == '$' || c == '\'' || c == '"':
		if n, err = p.argument(); err == nil {
			n, err = convert(n, textKind)
		}
		return p.attribute(n), nil, err
	}
	name, at := p.word()
	switch f, known := p.functions[name]; {
	case name == "":
		return n, nil, p.expected("an attribute name or a function")
	case p.sees("("):
		c := &call{name: name}
		n, err = p.call(c, at)
		return n, c.selection, err
	case known && f.subject == nullKind:
		return n, nil, p.fail(at, fmt.Errorf("%s is a function: write %[1]s(...), or '%[1]s' for the attribute", name))
	case name[0] >= '0' && name[0] <= '9' || name == "true" || name == "false" || name == "null":
		return n, nil, p.fail(at, fmt.Errorf("write '%s' for an attribute of that name, or literal(%[1]s) for the value", name))
	}
	return p.attribute(constant(textKind, text(name))), nil, nil
}

// attribute returns a node that reads the attribute whose name another node gives.
func (c *compiler) attribute(name node) node {
	fallback := c.Fallback
	n := node{kind: textKind, isAttribute: true}
	if fixed, ok := name.constantValue(); ok {
		c.refer(fixed.text)
		n.eval = func(s scope) (value, error) { return lookup(s.attributes, fallback, fixed.text), nil }
		return n
	}
	n.eval = func(s scope) (value, error) {
		v, err := name.eval(s)
		if err != nil || v.isNull() {
			return null, err
		}
		return lookup(s.attributes, fallback, v.text), nil
	}
	return n
}

func (c *compiler) refer(name string) {
	if _, seen := c.references[name]; !seen {
		c.references[name] = len(c.references)
	}
}

func lookup(a Attributes, fallback func(string) (string, bool), name string) value {
	if a != nil {
		if s, ok := a.Lookup(name); ok {
			return text(s)
		}
	}
	if fallback == nil {
		return null
	}
	return textIf(fallback(name))
}

// call reads the arguments of c, whose name is at the given offset, and compiles it.
func (p *parser) call(c *call, at int) (node, error) {
	if c.name == "" {
		return node{}, p.expected("a function")
	}
	c.compiler, c.offset = p.compiler, p.offset(at)
	f, err := c.function()
	if err != nil {
		return node{}, p.fail(at, err)
	}
	if !p.accept('(') {
		return node{}, p.expected(`"(" after ` + c.name)
	}
	for !p.accept(')') {
		if len(c.args) > 0 && !p.accept(',') {
			return node{}, p.expected(`"," or ")"`)
		}
		arg, err := p.argument()
		if err != nil {
			return node{}, err
		}
		c.args = append(c.args, arg)
	}
	return c.compile(f)
}

var decimalLiteral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func (p *parser) argument() (node, error) {
	switch c := p.peek(); {
	case c == '$':
		return p.expression()
	case c == '\'' || c == '"':
		return p.stringLiteral()
	case p.sees("#{"):
		return p.parameter()
	}
	word, at := p.word()
	switch {
	case word == "":
		return node{}, p.expected("an argument")
	case word == "true" || word == "false":
		return constant(booleanKind, boolean(word == "true")), nil
	case word == "null":
		return constant(textKind, null), nil
	case !decimalLiteral.MatchString(word):
		return node{}, p.fail(at, errors.New("an argument is 'text', a number, true, false, null or ${an expression}"))
	case strings.ContainsAny(word, ".eE"):
		f, err := java.ParseDouble(word)
		return constant(decimalKind, decimal(f)), err
	}
	v, err := parseWhole(word, 10)
	if err != nil {
		return node{}, p.fail(at, err)
	}
	return constant(wholeKind, v), nil
}

func (p *parser) parameter() (node, error) {
	at := p.at
	inside, _, closed := strings.Cut(p.text[at+len("#{"):], "}")
	if !closed {
		return node{}, p.fail(at, errors.New("the #{ is not closed"))
	}
	p.at += len("#{}") + len(inside)
	s, err := parameterValue(unquoteParameter(inside), p.Parameter)
	if err != nil {
		return node{}, p.fail(at, err)
	}
	return constant(textKind, text(s)), nil
}

// stringLiteral reads a quoted string, which may itself hold expressions.
func (p *parser) stringLiteral() (node, error) {
	at := p.at
	inside, err := p.quoted()
	if err != nil {
		return node{}, err
	}
	var parts []node
	end := 0
	for _, s := range findSpans(inside, false) {
		inner := parser{compiler: p.compiler, text: inside[:s.end], at: s.start, depth: p.depth, inString: true, stringAt: p.offset(at)}
		n, err := inner.wholeExpression()
		if err != nil {
			return n, err
		}
		before := inside[end:s.start]
		if n.isAttribute {
			before = halveTrailingDollars(before)
		}
		if before != "" {
			parts = append(parts, constant(textKind, text(unescapeQuoted(before))))
		}
		parts, end = append(parts, n), s.end
	}
	if end < len(inside) || len(parts) == 0 {
		parts = append(parts, constant(textKind, text(unescapeQuoted(inside[end:]))))
	}
	return concatenate(parts)
}

func concatenate(parts []node) (node, error) {
	if len(parts) == 1 {
		return convert(parts[0], textKind)
	}
	joined := &Template{expressions: parts, literals: make([]string, len(parts)+1)}
	return node{kind: textKind, eval: func(s scope) (value, error) {
		result, err := joined.eval(s, nil)
		return text(result), err
	}}, nil
}
