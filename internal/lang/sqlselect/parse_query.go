package sqlselect

import (
	"fmt"
	"strings"
)

func (p *parser) query() *Query {
	defer p.descend()()
	var with []Named
	if p.take("WITH") {
		if p.sees("RECURSIVE") {
			p.fail("WITH RECURSIVE is not supported")
		}
		with = list(p, p.namedQuery)
	}
	parenthesized := p.sees("(")
	q := p.setOperations(p.intersections, "UNION", "EXCEPT", "MINUS")
	if parenthesized && (q.With != nil || q.OrderBy != nil || q.Limit >= 0 || q.Offset > 0) {
		q = &Query{At: q.At, Inner: q, Limit: -1}
	}
	q.With = with
	q.OrderBy = p.orderBy()
	p.limits(q)
	return q
}

func (p *parser) namedQuery() Named {
	n := Named{Name: p.name(), Columns: p.columnNames()}
	p.need("AS")
	n.Query = p.subquery()
	return n
}

func (p *parser) subquery() *Query {
	p.need("(")
	defer p.need(")")
	return p.query()
}

// seesSubquery tells a query in parentheses from an expression in them, which may itself start with a query.
func (p *parser) seesSubquery() bool {
	opened := 0
	for p.ahead(opened).key == "(" && opened <= MaxDepth {
		opened++
	}
	if key := p.ahead(opened).key; opened == 0 || key != "SELECT" && key != "WITH" && key != "VALUES" {
		return false
	}
	for i, depth := opened, opened; opened > 1 && p.ahead(i).kind != end; i++ {
		switch p.ahead(i).key {
		case "(":
			depth++
		case ")":
			if depth--; depth == 1 {
				return strings.Contains(" UNION EXCEPT MINUS INTERSECT ORDER LIMIT OFFSET FETCH ", " "+p.ahead(i+1).key+" ")
			}
		}
	}
	return true
}

func (p *parser) intersections() *Query { return p.setOperations(p.simpleQuery, "INTERSECT") }

func (p *parser) setOperations(operand func() *Query, operators ...string) *Query {
	q := operand()
	for {
		at := p.peek().at
		operator := strings.Replace(p.takeAny(operators...), "MINUS", "EXCEPT", 1)
		if operator == "" {
			return q
		}
		all := p.takeAny("ALL", "DISTINCT") == "ALL"
		if all && operator != "UNION" {
			p.failAt(at, "%s ALL is not supported", operator)
		}
		q = &Query{At: at, Limit: -1, Set: &Set{Operator: operator, All: all, Left: q, Right: operand()}}
	}
}

func (p *parser) simpleQuery() *Query {
	q := &Query{At: p.peek().at, Limit: -1}
	switch {
	case p.sees("("):
		return p.subquery()
	case p.take("SELECT"):
		q.Select = p.selection()
	case p.take("VALUES"):
		q.Values = list(p, p.row)
	default:
		p.expected("SELECT")
	}
	return q
}

func (p *parser) row() []*Expr {
	if !p.take("(") && !p.take("ROW", "(") {
		return []*Expr{p.expr()}
	}
	defer p.need(")")
	return list(p, p.expr)
}

func (p *parser) selection() *Select {
	s := &Select{Distinct: p.takeAny("DISTINCT", "ALL") == "DISTINCT"}
	if p.sees("TOP") && p.ahead(1).kind == number {
		p.fail("TOP is not supported; write LIMIT at the end")
	}
	s.Items = list(p, p.item)
	if p.take("FROM") {
		s.From = p.sources()
	}
	s.Where = p.clause("WHERE")
	if s.Grouped = p.take("GROUP", "BY"); s.Grouped && !p.take("(", ")") {
		if p.sees("ROLLUP", "(") || p.sees("CUBE", "(") || p.sees("GROUPING", "SETS") {
			p.fail("ROLLUP, CUBE and GROUPING SETS are not supported; write UNION ALL")
		}
		for _, e := range list(p, p.expr) {
			if e.Name == "ROW" {
				s.GroupBy = append(s.GroupBy, e.Args...)
			} else {
				s.GroupBy = append(s.GroupBy, e)
			}
		}
	}
	s.Having = p.clause("HAVING")
	if p.take("WINDOW") {
		s.Windows = map[string]*Window{}
		for more := true; more; more = p.take(",") {
			name := strings.ToUpper(p.name())
			p.need("AS")
			s.Windows[name] = p.window()
		}
	}
	s.Qualify = p.clause("QUALIFY")
	return s
}

func (p *parser) clause(keyword string) *Expr {
	if p.take(keyword) {
		return p.expr()
	}
	return nil
}

func (p *parser) item() Item {
	item := Item{At: p.peek().at}
	if p.peek().isName() && p.ahead(1).key == "." && p.ahead(2).key == "*" {
		item.Table = p.name()
		p.need(".")
	}
	if p.take("*") {
		p.statement.Star = true
		return item
	}
	item.Expr, item.Alias = p.expr(), p.alias()
	return item
}

func (p *parser) alias() string {
	if p.take("AS") || p.peek().isName() {
		return p.name()
	}
	return ""
}

func (p *parser) sources() []*Source {
	sources := []*Source{p.source()}
	for {
		if p.take(",") || p.take("CROSS", "JOIN") {
			sources = append(sources, p.source())
			continue
		}
		outer := p.takeAny("LEFT", "RIGHT", "FULL")
		if outer != "" {
			p.take("OUTER")
		} else if !p.take("INNER") && !p.sees("JOIN") {
			return sources
		}
		p.need("JOIN")
		source := p.source()
		p.need("ON")
		source.Outer, source.On = outer, p.expr()
		sources = append(sources, source)
	}
}

func (p *parser) source() *Source {
	s := &Source{At: p.peek().at}
	switch {
	case p.take("UNNEST", "("), p.take("LATERAL", "UNNEST", "("):
		s.Unnest = p.expr()
		p.need(")")
		s.Ordinality = p.take("WITH", "ORDINALITY")
	case p.sees("(") && p.ahead(1).isName() && !p.seesSubquery():
		p.fail("joins in parentheses are not supported; write a SELECT there")
	case p.sees("("):
		s.Query = p.subquery()
	default:
		if s.Table = p.name(); p.sees("(") {
			p.failAt(s.At, "table functions such as %s are not supported", s.Table)
		}
	}
	if s.Alias = p.alias(); s.Alias != "" {
		s.Columns = p.columnNames()
	}
	return s
}

func (p *parser) orderBy() []Order {
	if !p.take("ORDER", "BY") {
		return nil
	}
	return list(p, func() Order {
		o := Order{Expr: p.expr(), Descending: p.takeAny("ASC", "DESC") == "DESC"}
		// Unless told otherwise, Calcite sorts null as the highest value.
		o.NullsFirst = p.take("NULLS", "FIRST") || !p.take("NULLS", "LAST") && o.Descending
		return o
	})
}

func (p *parser) limits(q *Query) {
	limit := func() {
		if q.Limit < 0 && p.take("LIMIT") && !p.take("ALL") {
			if q.Limit = p.count(); p.take(",") {
				q.Offset, q.Limit = q.Limit, p.count()
			}
		}
	}
	limit()
	if p.take("OFFSET") {
		q.Offset = p.count()
		p.takeAny("ROW", "ROWS")
		limit()
	}
	if q.Limit < 0 && (p.take("FETCH", "FIRST") || p.take("FETCH", "NEXT")) {
		if q.Limit = 1; p.peek().kind == number {
			q.Limit = p.count()
		}
		p.takeAny("ROW", "ROWS")
		p.need("ONLY")
	}
}

func (p *parser) window() *Window {
	if !p.take("(") {
		return &Window{Base: strings.ToUpper(p.name())}
	}
	defer p.need(")")
	w := &Window{}
	if p.peek().isName() && !p.sees("PARTITION") && !p.sees("ROWS") && !p.sees("RANGE") {
		w.Base = strings.ToUpper(p.name())
	}
	if p.take("PARTITION", "BY") {
		w.PartitionBy = list(p, p.expr)
	}
	w.OrderBy = p.orderBy()
	at := p.peek().at
	if unit := p.takeAny("ROWS", "RANGE"); unit != "" {
		between := p.take("BETWEEN")
		from, fromRank := p.frameBound(unit)
		to, toRank := "CURRENT ROW", 0
		if between {
			p.need("AND")
			to, toRank = p.frameBound(unit)
		}
		if fromRank > toRank || fromRank == 2 || toRank == -2 {
			p.failAt(at, "this frame ends before it starts")
		}
		w.Frame = fmt.Sprintf("%s BETWEEN %s AND %s", unit, from, to)
	}
	return w
}

// frameBound also ranks the bound, from -2 for the first row to 2 for the last.
func (p *parser) frameBound(unit string) (bound string, rank int) {
	switch {
	case p.take("CURRENT", "ROW"):
		return "CURRENT ROW", 0
	case p.take("UNBOUNDED"):
		bound, rank = "UNBOUNDED", 2
	case unit == "RANGE":
		p.fail("RANGE with a distance is not supported; write ROWS")
	default:
		bound, rank = fmt.Sprint(p.count()), 1
	}
	if p.take("PRECEDING") {
		return bound + " PRECEDING", -rank
	}
	p.need("FOLLOWING")
	return bound + " FOLLOWING", rank
}
