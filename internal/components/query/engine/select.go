package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

var always = scalar.Constant(record.Bool(true))

// relation is SQL whose columns are c0, c1 and so on, and then origin.
type relation struct {
	sql       string
	columns   []column
	hasOrigin bool // or else that column is null
	extends   bool // UNION ALL can follow the SQL as it is
}

// result is one column of a select list, from an expression or else from SQL.
type result struct {
	column
	expr *sqlselect.Expr
	sql  string
}

func (b *binder) query(q *sqlselect.Query, outer scope) relation {
	if b.selects++; b.selects > maxSelects {
		b.fail(q.At, "the query has more than the limit of %d parts, such as SELECT and UNION", maxSelects)
	}
	if b.err != nil {
		return relation{}
	}
	for _, named := range q.With {
		outer.with = &namedQuery{named, outer.with}
	}
	var r relation
	switch {
	case q.Select != nil:
		r = b.selection(q, q.Select, outer)
	case q.OrderBy != nil, q.Limit >= 0, q.Offset > 0, q.Inner != nil:
		body := cmp.Or(q.Inner, &sqlselect.Query{At: q.At, Values: q.Values, Set: q.Set, Limit: -1})
		r = b.selection(q, &sqlselect.Select{Items: []sqlselect.Item{{At: q.At}}, From: []*sqlselect.Source{{At: q.At, Query: body}}}, outer)
	case q.Set != nil:
		r = b.setOperation(q, outer)
	default:
		r = b.values(q, outer)
	}
	r.sql = b.sized(q.At, r.sql)
	return r
}

func (b *binder) results(s *sqlselect.Select, sc scope) (all []result) {
	for _, item := range s.Items {
		if item.Expr != nil {
			all = append(all, result{column: b.describe(item, len(all), sc), expr: item.Expr})
			continue
		}
		before := len(all)
		for _, source := range sc.sources {
			for i, c := range source.columns {
				if item.Table == "" || strings.EqualFold(item.Table, source.name) {
					all = append(all, result{column: c, sql: source.sqlOf(i)})
				}
			}
		}
		switch {
		case len(all) == before:
			b.fail(item.At, "%s names no table of FROM", strings.TrimPrefix(item.Table+".*", "."))
		case sc.grouped:
			b.fail(item.At, "* is not allowed with GROUP BY or an aggregate; name the columns")
		}
	}
	if len(all) > maxNames {
		b.fail(s.Items[0].At, "the result has more than the limit of %d columns", maxNames)
	}
	return all
}

func (b *binder) describe(item sqlselect.Item, place int, sc scope) column {
	c := column{name: fmt.Sprint("EXPR$", place), stated: scalar.TypeOf(item.Expr)}
	if path := item.Expr.Path; path != nil {
		if r, ok := b.resolve(item.Expr, sc); ok && len(r.within) == 0 {
			if c = r.source.columns[r.column]; c.star {
				c = column{tables: c.tables, field: r.name}
			}
		}
		c.name = path[len(path)-1]
	}
	c.name = cmp.Or(item.Alias, c.name)
	return c
}

func isGrouped(q *sqlselect.Query, s *sqlselect.Select) bool {
	return s.Grouped || s.Having != nil || contains(s.Qualify, isAggregate) ||
		slices.ContainsFunc(s.Items, func(item sqlselect.Item) bool { return contains(item.Expr, isAggregate) }) ||
		slices.ContainsFunc(q.OrderBy, func(o sqlselect.Order) bool { return contains(o.Expr, isAggregate) })
}

// selection works out the values in one SELECT, and leaves QUALIFY, DISTINCT and ORDER BY to others around it.
func (b *binder) selection(q *sqlselect.Query, s *sqlselect.Select, outer scope) relation {
	sc := b.from(s, outer)
	sc.grouped = isGrouped(q, s)
	sc.clause, sc.mayGroup, sc.mayWindow = "the WINDOW of a SELECT without groups", sc.grouped, true
	if max(len(s.GroupBy), len(q.OrderBy)) > maxNames {
		b.fail(q.At, "GROUP BY or ORDER BY has more than the limit of %d keys", maxNames)
		return relation{}
	}
	sc.results = b.results(s, sc)
	for _, key := range s.GroupBy {
		if i := b.positioned(key, sc); i >= 0 && sc.results[i].expr != nil {
			key = sc.results[i].expr
		}
		sc.groupBy = append(sc.groupBy, key)
	}

	var r relation
	var values []string
	for _, result := range sc.results {
		if result.expr != nil {
			result.sql = b.emit(asValue, result.expr, sc)
		}
		r.columns, values = append(r.columns, result.column), append(values, result.sql)
	}
	sc.seesAliases = true
	order := listOf(q.OrderBy, func(_ int, o sqlselect.Order) string {
		i := b.selected(o.Expr, sc)
		if i < 0 {
			if s.Distinct && !slices.ContainsFunc(r.columns, func(c column) bool { return c.star }) && b.readsUnselected(o.Expr, sc) {
				b.fail(o.Expr.At, "with DISTINCT, ORDER BY can use only what is selected")
			}
			i, values = len(values), append(values, b.emit(asValue, o.Expr, sc))
		}
		return b.reform(o.Expr.At, asSortKey, fmt.Sprint("c", i)) + direction(o)
	})

	origin := "NULL"
	if i := slices.IndexFunc(sc.sources, func(s *source) bool { return s.hasOrigin }); i >= 0 && !sc.grouped && !s.Distinct {
		origin, r.hasOrigin = sc.sources[i].alias+".origin", true
	}
	list := listOf(values, func(i int, sql string) string { return fmt.Sprintf("%s AS c%d", sql, i) }) + ", " + origin + " AS origin"
	if s.Qualify != nil {
		list += ", " + b.test(s.Qualify, sc) + " AS qualifies"
	}
	if sc.grouped {
		list += ", count(*)" // makes it one group where nothing else would
	}
	clauses := b.clauses(s, sc)
	r.sql = "SELECT " + list + sc.fromSQL() + clauses
	if s.Qualify == nil && !s.Distinct && !sc.grouped && order == "" && q.Limit < 0 && q.Offset == 0 {
		r.extends = true
		return r
	}

	r.sql = "SELECT " + columnList(r.columns) + ", origin FROM " + fenced(r.sql)
	if s.Qualify != nil {
		r.sql += " WHERE qualifies"
	}
	if s.Distinct {
		r.sql += b.distinctBy(q.At, r.columns)
	}
	if order != "" {
		r.sql += " ORDER BY " + order
	}
	r.sql += fmt.Sprintf(" LIMIT %d OFFSET %d", q.Limit, q.Offset)
	return r
}

func (b *binder) clauses(s *sqlselect.Select, sc scope) (sql string) {
	if s.Where != nil {
		sql += " WHERE " + b.indexed(s.Where, sc.in("WHERE")) + b.test(s.Where, sc.in("WHERE"))
	}
	if sc.groupBy != nil {
		sql += " GROUP BY " + b.keys(sc.groupBy, sc.in("GROUP BY"))
	}
	if s.Having != nil {
		having := sc.in("HAVING")
		having.mayGroup, having.grouped = true, true
		sql += " HAVING " + b.test(s.Having, having)
	}
	return sql
}

// positioned returns the place of the result that a bare number stands for, or -1 if e is none.
func (b *binder) positioned(e *sqlselect.Expr, sc scope) int {
	if e.Value.Kind() != record.KindInt {
		return -1
	}
	n := e.Value.Int()
	if n < 1 || n > int64(len(sc.results)) || slices.ContainsFunc(sc.results[:n], func(r result) bool { return r.star }) {
		b.fail(e.At, "%d is not the place of a selected column that comes before any *", n)
		return -1
	}
	return int(n - 1)
}

// selected returns the place of the result that e stands for by its place or name, or -1.
func (b *binder) selected(e *sqlselect.Expr, sc scope) int {
	if r := sc.aliased(e); r != nil {
		e = r.expr
		return slices.IndexFunc(sc.results, func(r result) bool { return r.expr == e })
	}
	return b.positioned(e, sc)
}

// readsUnselected tells whether e may differ between rows whose results are the same.
func (b *binder) readsUnselected(e *sqlselect.Expr, sc scope) bool {
	if sc.aliased(e) != nil || slices.ContainsFunc(sc.results, func(r result) bool { return b.same(r.expr, e, sc) }) {
		return false
	}
	if e.Kind == sqlselect.Column {
		r, ok := b.resolve(e, sc)
		return !ok || !slices.ContainsFunc(sc.results, func(selected result) bool { return selected.sql == r.source.sqlOf(r.column) })
	}
	return e.Over != nil || isAggregate(e) || slices.ContainsFunc(e.Args, func(arg *sqlselect.Expr) bool { return b.readsUnselected(arg, sc) })
}

func columnList(columns []column) string {
	return listOf(columns, func(i int, _ column) string { return fmt.Sprint("c", i) })
}

func (b *binder) distinctBy(at int, columns []column) string {
	return " GROUP BY " + listOf(columns, func(i int, _ column) string { return b.reform(at, asKey, fmt.Sprint("c", i)) })
}

func (b *binder) values(q *sqlselect.Query, outer scope) (r relation) {
	sc := scope{level: &level{outer: outer}, with: outer.with, clause: "VALUES"}
	for i := range q.Values[0] {
		r.columns = append(r.columns, column{name: fmt.Sprint("EXPR$", i)})
	}
	rows := listOf(q.Values, func(_ int, row []*sqlselect.Expr) string {
		if len(row) != len(r.columns) || len(row) > maxNames {
			b.fail(row[0].At, "the rows of VALUES must have the same number of columns, and at most %d", maxNames)
		}
		return "(" + listOf(row, func(_ int, e *sqlselect.Expr) string { return b.emit(asValue, e, sc) }) + ")"
	})
	names := listOf(r.columns, func(i int, _ column) string { return fmt.Sprintf("column%d AS c%d", i+1, i) })
	r.sql = "SELECT " + names + ", NULL AS origin FROM (VALUES " + rows + ")"
	return r
}

// setOperation groups the rows of both sides by their keys, since SQLite's own operators would tell 1 from 1.0.
func (b *binder) setOperation(q *sqlselect.Query, outer scope) relation {
	left, right := b.query(q.Set.Left, outer), b.query(q.Set.Right, outer)
	if !slices.EqualFunc(left.columns, right.columns, func(x, y column) bool { return x.star == y.star }) {
		b.fail(q.At, "both sides of %s must select as many columns, with any * in the same place", q.Set.Operator)
		return relation{}
	}
	var r relation
	for i, c := range left.columns {
		other := right.columns[i]
		if c.padded = c.padded || other.padded; c.star {
			c.tables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.tables, other.tables))))
		} else if c.tables == nil || c.field != other.field || !slices.Equal(c.tables, other.tables) {
			c = column{name: c.name}
		}
		r.columns = append(r.columns, c)
	}
	if q.Set.All {
		if !left.extends {
			left.sql = "SELECT * FROM (" + left.sql + ")"
		}
		r.sql, r.hasOrigin, r.extends = left.sql+" UNION ALL SELECT * FROM ("+right.sql+")", left.hasOrigin || right.hasOrigin, true
		return r
	}
	r.sql = fmt.Sprintf("SELECT %s, NULL AS origin FROM %s%s%s", columnList(r.columns),
		fenced(fmt.Sprintf("SELECT *, 0 AS side FROM (%s) UNION ALL SELECT *, 1 FROM (%s)", left.sql, right.sql)),
		b.distinctBy(q.At, r.columns),
		map[string]string{"INTERSECT": " HAVING sum(side) NOT IN (0, count(*))", "EXCEPT": " HAVING sum(side) = 0"}[q.Set.Operator])
	return r
}
