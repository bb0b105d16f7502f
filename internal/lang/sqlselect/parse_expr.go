package sqlselect

import (
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

func call(at int, name string, args ...*Expr) *Expr {
	return &Expr{Kind: Call, At: at, Name: name, Args: args}
}

func literal(at int, v record.Value) *Expr { return &Expr{At: at, Value: v} }

func negated(e *Expr, not bool) *Expr {
	if not {
		return call(e.At, "NOT", e)
	}
	return e
}

func (p *parser) expr() *Expr {
	return p.connected("OR", func() *Expr { return p.connected("AND", p.negation) })
}

func (p *parser) connected(keyword string, operand func() *Expr) *Expr {
	first := operand()
	if !p.sees(keyword) {
		return first
	}
	e := call(p.peek().at, keyword, first)
	for p.take(keyword) {
		e.Args = append(e.Args, operand())
	}
	return e
}

func (p *parser) negation() *Expr {
	if at := p.peek().at; p.take("NOT") {
		defer p.descend()()
		return call(at, "NOT", p.negation())
	}
	e := p.sum()
	for {
		next := p.predicate(e)
		if next == nil {
			return e
		}
		e = next
	}
}

// predicate returns nil if no comparison or test follows left.
func (p *parser) predicate(left *Expr) *Expr {
	at := p.peek().at
	if operator := p.takeAny("=", "<>", "!=", "<", "<=", ">", ">="); operator != "" {
		if (p.sees("ALL") || p.sees("ANY") || p.sees("SOME")) && p.ahead(1).key == "(" {
			p.fail("a comparison with %s is not supported; write IN or EXISTS, or compare with MIN or MAX", p.peek().key)
		}
		return call(at, strings.Replace(operator, "!=", "<>", 1), left, p.sum())
	}
	if p.take("IS") {
		not := p.take("NOT")
		if p.take("DISTINCT", "FROM") {
			return negated(call(at, "IS DISTINCT FROM", left, p.sum()), not)
		}
		test := p.takeAny("NULL", "TRUE", "FALSE", "UNKNOWN", "EMPTY")
		if test == "" {
			p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
		}
		return negated(call(at, "IS "+strings.Replace(test, "UNKNOWN", "NULL", 1), left), not)
	}
	not := p.take("NOT")
	switch keyword := p.takeAny("BETWEEN", "IN", "LIKE", "ILIKE", "SIMILAR"); keyword {
	case "":
		if not {
			p.expected("BETWEEN, IN, LIKE or SIMILAR TO")
		}
		return nil
	case "BETWEEN":
		if p.takeAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC" {
			keyword = "BETWEEN SYMMETRIC"
		}
		low := p.sum()
		p.need("AND")
		return negated(call(at, keyword, left, low, p.sum()), not)
	case "IN":
		return negated(p.membership(at, left), not)
	default:
		if keyword == "SIMILAR" {
			p.need("TO")
			keyword = "SIMILAR TO"
		}
		e := call(at, keyword, left, p.sum())
		if p.take("ESCAPE") {
			e.Args = append(e.Args, p.sum())
		}
		return negated(e, not)
	}
}

func (p *parser) membership(at int, sought *Expr) *Expr {
	if p.seesSubquery() {
		return &Expr{Kind: Subquery, At: at, Name: "IN", Args: []*Expr{sought}, Query: p.subquery()}
	}
	defer p.descend()()
	p.need("(")
	defer p.need(")")
	return call(at, "IN", append([]*Expr{sought}, list(p, p.expr)...)...)
}

func (p *parser) sum() *Expr {
	e := p.product()
	for {
		at := p.peek().at
		switch operator := p.takeAny("+", "-"); {
		case operator == "":
			return e
		case p.seesInterval():
			e = p.interval(e, operator)
		default:
			e = call(at, operator, e, p.product())
		}
	}
}

func (p *parser) seesInterval() bool {
	return p.sees("INTERVAL") && (p.ahead(1).kind == text || p.ahead(1).kind == number)
}

func (p *parser) interval(moment *Expr, operator string) *Expr {
	at := p.advance().at
	amount := p.primary()
	e := call(at, "TIMESTAMPADD", call(at, operator, amount), moment)
	if e.Word = p.unit(); p.take("(") {
		p.count() // how many digits the amount may have
		p.need(")")
	}
	if p.sees("TO") {
		p.fail("an INTERVAL of several units is not supported; add one for each unit")
	}
	return e
}

// product also takes ||, which binds as tightly as * in Calcite.
func (p *parser) product() *Expr {
	e := p.signed()
	for {
		at := p.peek().at
		operator := p.takeAny("*", "/", "%", "||")
		if operator == "" {
			return e
		}
		e = call(at, operator, e, p.signed())
		if operator == "/" && !e.Args[0].isFraction() && !e.Args[1].isFraction() {
			e.MayTruncate, p.statement.Divides = true, true
		}
	}
}

func (e *Expr) isFraction() bool {
	return e.Value.Kind() == record.KindDecimal || e.Value.Kind() == record.KindFloat
}

func (p *parser) signed() *Expr {
	defer p.descend()()
	at := p.peek().at
	if operator := p.takeAny("+", "-"); operator != "" {
		return call(at, operator, p.signed())
	}
	e := p.primary()
	for {
		switch at := p.peek().at; {
		case p.take("["):
			e = call(at, "ITEM", e, p.expr())
			p.need("]")
		case p.take("."):
			e = call(at, "FIELD", e, literal(at, record.String(p.member())))
		default:
			return e
		}
	}
}

// member reads a name after a dot, where a keyword is no keyword.
func (p *parser) member() string {
	if p.peek().kind == word {
		return p.advance().text
	}
	return p.name()
}

func (p *parser) primary() *Expr {
	t := p.peek()
	if e := p.constant(); e != nil {
		return e
	}
	switch {
	case p.seesSubquery():
		return &Expr{Kind: Subquery, At: t.at, Query: p.subquery()}
	case p.take("EXISTS"):
		return &Expr{Kind: Subquery, At: t.at, Name: "EXISTS", Query: p.subquery()}
	case p.take("("):
		defer p.need(")")
		items := list(p, p.expr)
		if len(items) > 1 {
			return call(t.at, "ROW", items...)
		}
		return items[0]
	case p.take("CASE"):
		return p.cases(t.at)
	case p.take("ARRAY", "["), p.take("MAP", "["):
		defer p.need("]")
		return call(t.at, t.key, list(p, p.expr)...)
	case p.seesInterval():
		p.fail("an INTERVAL is supported only after + or -; write TIMESTAMPADD or TIMESTAMPDIFF")
	case t.kind == word && p.ahead(1).key == "(" && (t.isName() || t.key == "LEFT" || t.key == "RIGHT"):
		return p.function()
	case p.takeAny("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP", "PI") != "":
		return call(t.at, t.key)
	case t.isName():
		return p.column()
	case t.kind == word:
		p.expected("a value (a name that is a keyword goes in double quotes)")
	}
	p.expected("a value")
	return &Expr{}
}

func (p *parser) column() *Expr {
	e := &Expr{Kind: Column, At: p.peek().at, Path: []string{p.name()}}
	for p.take(".") {
		e.Path = append(e.Path, p.member())
	}
	// The first part is a field or a table. Any after the second lie within a field.
	for _, name := range e.Path[:min(2, len(e.Path))] {
		if !p.named[name] {
			p.named[name] = true
			p.statement.Names = append(p.statement.Names, name)
		}
	}
	return e
}

// cases gives CASE its conditions and results in turn, and then the ELSE. CASE OF has its subject before them,
// and for each condition an array of the values to match.
func (p *parser) cases(at int) *Expr {
	e := call(at, "CASE")
	if !p.sees("WHEN") {
		e = call(at, "CASE OF", p.expr())
	}
	p.need("WHEN")
	for more := true; more; more = p.take("WHEN") {
		if e.Name == "CASE" {
			e.Args = append(e.Args, p.expr())
		} else {
			e.Args = append(e.Args, call(p.peek().at, "ARRAY", list(p, p.expr)...))
		}
		p.need("THEN")
		e.Args = append(e.Args, p.expr())
	}
	otherwise := literal(at, record.Value{})
	if p.take("ELSE") {
		otherwise = p.expr()
	}
	p.need("END")
	e.Args = append(e.Args, otherwise)
	return e
}
