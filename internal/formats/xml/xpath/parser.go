package xpath

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const maxPathDepth = 64

var token = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:[\pL_][\pL\pN\pM_.·-]*|\*)`
	return regexp.MustCompile(`"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|::|\.\.|//|[!<>]=|` + name + `(?::` + name + `)?|\S`)
})

// parser compiles a path. After its first fault it sees only the end of the text.
type parser struct {
	text   string
	tokens [][]int // those still to come
	depth  int
	err    error
}

func compile(text string) (expression, error) {
	p := parser{text: text, tokens: token().FindAllStringIndex(text, -1)}
	e := p.expression()
	if len(p.tokens) > 0 {
		p.fail("expected an operator or the end")
	}
	return e, p.err
}

// peek returns the token n places ahead, or "" past the end.
func (p *parser) peek(n int) string {
	if n >= len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[n][0]:p.tokens[n][1]]
}

func (p *parser) next() string {
	text := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return text
}

func (p *parser) accept(text string) bool { return p.peek(0) == text && p.next() != "" }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected %s", text)
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err != nil {
		return
	}
	place := "at the end"
	if len(p.tokens) > 0 {
		place = fmt.Sprintf("at character %d", utf8.RuneCountInString(p.text[:p.tokens[0][0]])+1)
	}
	p.err, p.tokens = fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...)), nil
}

func (p *parser) wantNodes(e expression, user string) {
	if e.kind != nodesKind {
		p.fail("%s takes nodes, and not a text, number or boolean", user)
	}
}

func (p *parser) expression() expression {
	if p.depth++; p.depth > maxPathDepth {
		p.fail("brackets nest deeper than the limit of %d", maxPathDepth)
	}
	defer func() { p.depth-- }()
	return p.operation(0)
}

// operators stand in rows, from those that bind the least.
var operators = [...][]string{{"or"}, {"and"}, {"=", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "div", "mod"}}

func (p *parser) operation(level int) expression {
	if level == len(operators) {
		return p.signed()
	}
	left := p.operation(level + 1)
	for slices.Contains(operators[level], p.peek(0)) {
		left = binary(p.next(), left, p.operation(level+1))
	}
	return left
}

func binary(operator string, left, right expression) expression {
	a, b := left.eval, right.eval
	switch operator {
	case "or":
		return expression{kind: truthKind, eval: func(f focus) value { return truthValue(f.spend(1) && a(f).truth() || b(f).truth()) }}
	case "and":
		return expression{kind: truthKind, eval: func(f focus) value { return truthValue(f.spend(1) && a(f).truth() && b(f).truth()) }}
	case "+", "-", "*", "div", "mod":
		return expression{kind: numberKind, eval: func(f focus) value {
			f.spend(1)
			return numberValue(calculate(operator, f.numberOf(a(f)), f.numberOf(b(f))))
		}}
	}
	return expression{kind: truthKind, eval: func(f focus) value { return truthValue(f.spend(1) && f.compare(operator, a(f), b(f))) }}
}

func (p *parser) signed() expression {
	signs := 0
	for p.accept("-") {
		signs++
	}
	e := p.union()
	if signs == 0 {
		return e
	}
	return binary("*", constant(numberValue(float64(1-signs%2*2))), e)
}

func (p *parser) union() expression {
	e := p.path()
	for p.accept("|") {
		left, right := e, p.path()
		p.wantNodes(left, "|")
		p.wantNodes(right, "|")
		e = expression{eval: func(f focus) value {
			return value{nodes: f.ordered(append(left.eval(f).nodes, right.eval(f).nodes...))}
		}}
	}
	return e
}

func constant(v value) expression {
	return expression{kind: v.kind, eval: func(focus) value { return v }}
}

// primary returns false, having read nothing, if a location path stands there.
func (p *parser) primary() (expression, bool) {
	switch text := p.peek(0); {
	case p.accept("("):
		e := p.expression()
		p.expect(")")
		return e, true
	case isQuoted(text):
		return constant(textValue(p.next()[1 : len(text)-1])), true
	case strings.IndexAny(strings.TrimPrefix(text, "."), "0123456789") == 0:
		e := constant(numberValue(parseNumber(p.next())))
		e.nth, _ = strconv.Atoi(text)
		return e, true
	case isName(text) && p.peek(1) == "(" && kindTest(text) == nil:
		return p.call(), true
	}
	return expression{}, false
}

func isQuoted(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }

func isName(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return first == '*' || first == '_' || unicode.IsLetter(first)
}

func (p *parser) predicates() (all []expression) {
	for p.accept("[") {
		all = append(all, p.expression())
		p.expect("]")
	}
	return all
}
