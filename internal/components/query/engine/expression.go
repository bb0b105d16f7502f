package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// emit returns SQL that gives e in a form.
func (b *binder) emit(f form, e *sqlselect.Expr, sc scope) string {
	var in inputs
	o, sql := b.translate(e, sc, &in)
	if f == asValue && sql != "" {
		return sql
	}
	return b.callback(e.At, f, o, &in)
}

// emitThen returns SQL that gives, in a form, what next makes of e.
func (b *binder) emitThen(f form, e *sqlselect.Expr, sc scope, next func(record.Value) (record.Value, error)) string {
	var in inputs
	return b.callback(e.At, f, b.then(e.At, b.operand(e, sc, &in), next), &in)
}

func (b *binder) then(at int, o scalar.Operand, next func(record.Value) (record.Value, error)) scalar.Operand {
	q := b.Query // the closure must not keep the binder
	return o.Then(func(v record.Value) (record.Value, error) {
		v, err := next(v)
		return v, q.place(at, err)
	})
}

func (b *binder) condition(e *sqlselect.Expr, sc scope, in *inputs) scalar.Operand {
	return b.then(e.At, b.operand(e, sc, in), scalar.AsBool)
}

func (b *binder) test(e *sqlselect.Expr, sc scope) string {
	return b.emitThen(asFlag, e, sc, scalar.AsBool)
}

func (b *binder) operand(e *sqlselect.Expr, sc scope, in *inputs) scalar.Operand {
	o, _ := b.translate(e, sc, in)
	return o
}

// translate compiles e. What only SQLite can work out, it adds to in. If that is all of e, it returns its SQL too.
func (b *binder) translate(e *sqlselect.Expr, sc scope, in *inputs) (_ scalar.Operand, sql string) {
	if !b.step(e.At) || e.Kind == sqlselect.Literal {
		return scalar.Constant(e.Value), ""
	}
	if r := sc.aliased(e); r != nil {
		sc.seesAliases = false
		return b.translate(r.expr, sc, in)
	}
	if sc.grouped && e.Kind != sqlselect.Column && slices.ContainsFunc(sc.groupBy, func(key *sqlselect.Expr) bool { return b.same(e, key, sc) }) {
		// Every row of the group gives the same, and SQLite lends the columns of one.
		sc = sc.in("GROUP BY")
	}
	switch {
	case e.Kind == sqlselect.Column:
		return b.column(e, sc, in)
	case e.Kind == sqlselect.Subquery:
		return b.subquery(e, sc, in)
	case e.Over != nil, isAggregate(e), rankings[e.Name] != nil:
		return b.aggregate(e, sc, in)
	}
	sc.dividing = sc.dividing || e.MayTruncate
	args := make([]scalar.Operand, len(e.Args))
	for i, arg := range e.Args {
		args[i] = b.operand(arg, sc, in)
	}
	o, err := scalar.Compile(b.statement.Text, e, args, aggregateNames)
	if b.keep(err); e.Star || e.Distinct || e.Filter != nil || e.OrderBy != nil {
		b.fail(e.At, "%s is no aggregate, so it takes no *, DISTINCT, FILTER or ORDER BY", e.Name)
	}
	if b.err != nil {
		return scalar.Constant(record.Value{}), ""
	}
	return o, ""
}

// aliased returns the result that e names, where a name given with AS comes before a field.
func (sc scope) aliased(e *sqlselect.Expr) *result {
	if !sc.seesAliases || len(e.Path) != 1 {
		return nil
	}
	i := slices.IndexFunc(sc.results, func(r result) bool { return r.expr != nil && strings.EqualFold(r.name, e.Path[0]) })
	if i < 0 {
		return nil
	}
	return &sc.results[i]
}

func flagToBool(v record.Value) (record.Value, error) { return record.Bool(v.Int() != 0), nil }

func (b *binder) subquery(e *sqlselect.Expr, sc scope, in *inputs) (_ scalar.Operand, sql string) {
	r := b.query(e.Query, sc)
	if e.Name == "EXISTS" {
		return in.add("EXISTS (" + r.sql + ")").Then(flagToBool), ""
	}
	if len(r.columns) != 1 || r.columns[0].star {
		b.fail(e.At, "this query must select one column, by name")
	}
	alias := b.alias()
	if e.Name == "" {
		var one inputs
		count, value := one.add("count(*)"), one.add(alias+".c0")
		tooMany := b.place(e.At, errors.New("this query must give at most one row, and gave more"))
		single := b.callback(e.At, asValue, scalar.Operand{Eval: func(row *scalar.Row) (record.Value, error) {
			if n, _ := count.Eval(row); n.Int() > 1 {
				return record.Value{}, tooMany
			}
			return value.Eval(row)
		}}, &one)
		sql = fmt.Sprintf("(SELECT %s FROM (SELECT * FROM (%s) LIMIT 2) AS %s)", single, r.sql, alias)
		return in.add(sql), sql
	}
	// Text equals the number that it spells, but not other text that spells it too. So either side may be read as what
	// it spells, but never both.
	sought := b.emit(asValue, e.Args[0], sc)
	among := func(soughtForm, foundForm form) string {
		return fmt.Sprintf("%s IN (SELECT %s FROM (%s) AS %s)", b.reform(e.At, soughtForm, sought), b.reform(e.At, foundForm, alias+".c0"), r.sql, alias)
	}
	sql = fmt.Sprintf("(%s OR %s OR %s)", among(asKey, asKey), among(asSpelledKey, asKey), among(asKey, asSpelledKey))
	return in.add(b.sized(e.At, sql)).Then(flagToBool), ""
}
