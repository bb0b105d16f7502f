package sqlselect

import (
	"cmp"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

func (p *parser) function() *Expr {
	name := p.advance()
	e := call(name.at, name.key)
	p.need("(")
	p.arguments(e)
	p.need(")")
	if p.take("WITHIN", "GROUP", "(") {
		e.OrderBy = p.orderBy()
		p.need(")")
	}
	if p.take("FILTER", "(", "WHERE") {
		e.Filter = p.expr()
		p.need(")")
	}
	if p.take("RESPECT", "NULLS"); p.sees("IGNORE", "NULLS") {
		p.fail("IGNORE NULLS is not supported")
	}
	if p.take("OVER") {
		e.Over = p.window()
	}
	return e
}

// separators has the keywords that may stand for the commas of a call.
var separators = map[string][]string{
	"SUBSTRING": {"FROM", "FOR"},
	"OVERLAY":   {"PLACING", "FROM", "FOR"},
	"POSITION":  {"IN", "FROM"},
}

func (p *parser) arguments(e *Expr) {
	switch e.Name {
	case "CAST", "TRY_CAST", "SAFE_CAST":
		e.Args = []*Expr{p.expr()}
		p.need("AS")
		p.typeName(e)
	case "EXTRACT":
		e.Word = p.unit()
		p.need("FROM")
		e.Args = []*Expr{p.expr()}
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		e.Word = p.unit()
		p.need(",")
		e.Args = list(p, p.expr)
	case "FLOOR", "CEIL", "CEILING":
		if e.Args = list(p, p.expr); p.take("TO") {
			e.Word = p.unit()
		}
	case "TRIM":
		p.trimArguments(e)
	case "SUBSTRING", "OVERLAY", "POSITION":
		e.Args = []*Expr{p.sum()}
		for _, keyword := range separators[e.Name] {
			if p.takeAny(keyword, ",") == "" {
				break
			}
			e.Args = append(e.Args, p.sum())
		}
	default:
		if e.Star = p.take("*"); !e.Star && !p.sees(")") {
			e.Distinct = p.takeAny("DISTINCT", "ALL") == "DISTINCT"
			e.Args = list(p, p.expr)
			e.OrderBy = p.orderBy()
		}
	}
}

// trimArguments gives TRIM the text, and then what to trim from it.
func (p *parser) trimArguments(e *Expr) {
	e.Word = cmp.Or(p.takeAny("BOTH", "LEADING", "TRAILING"), "BOTH")
	cut := literal(e.At, record.String(" "))
	if !p.take("FROM") {
		first := p.expr()
		if !p.take("FROM") {
			e.Args = []*Expr{first, cut}
			return
		}
		cut = first
	}
	e.Args = []*Expr{p.expr(), cut}
}

func (p *parser) unit() string {
	if p.peek().kind != word {
		p.expected("a unit of time, such as DAY")
	}
	return strings.TrimSuffix(strings.TrimPrefix(p.advance().key, "SQL_TSI_"), "S")
}

func (p *parser) typeName(e *Expr) {
	if p.peek().kind != word {
		p.expected("a type")
	}
	if e.Word = p.advance().key; e.Word == "DOUBLE" {
		p.take("PRECISION")
	} else if p.take("VARYING") {
		e.Word = "VAR" + strings.TrimSuffix(e.Word, "ACTER")
	}
	if p.take("(") {
		e.Sizes = list(p, func() int { return int(min(p.count(), 1<<30)) })
		p.need(")")
	}
	switch {
	case p.take("WITH", "LOCAL", "TIME", "ZONE"), p.take("WITH", "TIME", "ZONE"):
		e.Word += " WITH TIME ZONE"
	case p.take("WITHOUT", "TIME", "ZONE"):
	case p.sees("ARRAY"), p.sees("FORMAT"):
		p.fail("CAST with %s is not supported", p.peek().key)
	}
}
