package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// aggregates has the function of SQLite's, or of totals, that does the work of each.
var aggregates = map[string]string{
	"COUNT": "count", "APPROX_COUNT_DISTINCT": "count",
	"MIN": "min", "MAX": "max", "ANY_VALUE": "min",
	"EVERY": "min", "BOOL_AND": "min", "SOME": "max", "BOOL_OR": "max",
	"LISTAGG": "group_concat", "STRING_AGG": "group_concat", "ARRAY_AGG": "group_concat", "COLLECT": "group_concat",
	"SUM": "weir_sum", "AVG": "weir_avg",
	"VAR_POP": "weir_var_pop", "VAR_SAMP": "weir_var_samp", "VARIANCE": "weir_var_samp",
	"STDDEV_POP": "weir_stddev_pop", "STDDEV_SAMP": "weir_stddev_samp", "STDDEV": "weir_stddev_samp",
}

// ranking is a function that only a window has. Its arguments are letters: v for a value, n for a constant count.
type ranking struct {
	least     int
	arguments string
}

var rankings = map[string]*ranking{
	"ROW_NUMBER": {}, "RANK": {}, "DENSE_RANK": {}, "PERCENT_RANK": {}, "CUME_DIST": {}, "NTILE": {1, "n"},
	"LAG": {1, "vnv"}, "LEAD": {1, "vnv"}, "FIRST_VALUE": {1, "v"}, "LAST_VALUE": {1, "v"}, "NTH_VALUE": {2, "vn"},
}

var aggregateNames = slices.Concat(slices.Sorted(maps.Keys(aggregates)), slices.Sorted(maps.Keys(rankings)))

func isAggregate(e *sqlselect.Expr) bool { return e.Over == nil && aggregates[e.Name] != "" }

// aggregate translates an aggregate or a window function.
func (b *binder) aggregate(e *sqlselect.Expr, sc scope, in *inputs) (_ scalar.Operand, sql string) {
	inner := sc.in("an aggregate")
	if e.Over != nil {
		inner, inner.mayWindow, inner.seesAliases, inner.clause = sc, false, false, "a window function"
	}
	switch {
	case e.Over == nil && !isAggregate(e):
		b.fail(e.At, "%s needs OVER", e.Name)
	case aggregates[e.Name] == "" && rankings[e.Name] == nil:
		b.fail(e.At, "%s is not supported with OVER", e.Name)
	case e.Over == nil && !sc.mayGroup, e.Over != nil && !sc.mayWindow:
		b.fail(e.At, "%s is not allowed in %s", e.Name, sc.clause)
	case e.Over != nil && (e.Distinct || e.OrderBy != nil || e.Name == "APPROX_COUNT_DISTINCT"):
		b.fail(e.At, "DISTINCT and WITHIN GROUP are not supported with OVER")
	case e.Star && e.Name != "COUNT", e.Filter != nil && rankings[e.Name] != nil:
		b.fail(e.At, "%s takes no * or FILTER", e.Name)
	}
	if b.err != nil {
		return scalar.Constant(record.Value{}), ""
	}

	start := len(b.read)
	var finish func(record.Value) (record.Value, error)
	if r := rankings[e.Name]; r != nil {
		sql = b.rankingCall(e, r, inner)
	} else {
		sql, finish = b.aggregateCall(e, inner)
	}
	if e.Filter != nil {
		sql += " FILTER (WHERE " + b.test(e.Filter, inner) + ")"
	}
	if e.Over != nil {
		sql += " OVER (" + b.window(e, inner) + ")"
	} else if read := b.read[start:]; slices.ContainsFunc(read, sc.liesWithin) && !slices.Contains(read, sc.level) {
		b.fail(e.At, "%s reads only the columns of an outer query; give its own SELECT a FROM", e.Name)
	}
	if aggregates[e.Name] == "group_concat" {
		sql = listFromItems(sql)
	}
	if finish != nil {
		return in.add(sql).Then(finish), ""
	}
	return in.add(sql), sql
}

func (b *binder) counted(e *sqlselect.Expr, least, most int) bool {
	b.keep(b.place(e.At, scalar.CheckCount(e.Name, len(e.Args), least, most)))
	return b.err == nil
}

// aggregateCall also returns what turns SQLite's result into the value, if that is needed.
func (b *binder) aggregateCall(e *sqlselect.Expr, sc scope) (sql string, finish func(record.Value) (record.Value, error)) {
	if e.Star {
		return "count(*)", nil
	}
	function, most := aggregates[e.Name], 1
	if e.Name == "LISTAGG" || e.Name == "STRING_AGG" {
		most = 2
	}
	if !b.counted(e, 1, most) {
		return "", nil
	}
	var argument string
	switch first := e.Args[0]; e.Name {
	case "COUNT", "APPROX_COUNT_DISTINCT":
		argument = b.emit(asKey, first, sc)
	case "MIN", "MAX", "ANY_VALUE":
		argument = b.emit(asKeyedValue, first, sc) // decode passes over the key
	case "EVERY", "BOOL_AND", "SOME", "BOOL_OR":
		argument, finish = b.test(first, sc), flagToBool
	case "LISTAGG", "STRING_AGG":
		argument, finish = b.emitThen(asListItem, first, sc, scalar.AsText), b.joinItems(e, sc)
	case "ARRAY_AGG", "COLLECT":
		argument = b.emit(asListItem, first, sc)
	default:
		argument = b.emitThen(asValue, first, sc, func(v record.Value) (record.Value, error) {
			if v, err := scalar.AsNumber(v); err != nil || !e.Distinct {
				return v, err
			}
			return scalar.Plain(scalar.Spelled(v))
		})
	}
	if e.Distinct || e.Name == "APPROX_COUNT_DISTINCT" {
		argument = "DISTINCT " + argument
	}
	if e.OrderBy != nil && function == "group_concat" {
		argument += " ORDER BY " + b.ordering(e.OrderBy, sc)
	}
	return function + "(" + argument + ")", finish
}

func (b *binder) joinItems(e *sqlselect.Expr, sc scope) func(record.Value) (record.Value, error) {
	separator := ","
	if len(e.Args) == 2 {
		given := b.operand(e.Args[1], sc, &inputs{}).Constant
		if given == nil || given.Kind() != record.KindString {
			b.fail(e.Args[1].At, "the separator of %s must be constant text", e.Name)
			return nil
		}
		separator = given.Text()
	}
	return func(list record.Value) (record.Value, error) { return scalar.JoinTexts(list.Array(), separator) }
}

func (b *binder) rankingCall(e *sqlselect.Expr, r *ranking, sc scope) string {
	if !b.counted(e, r.least, len(r.arguments)) {
		return ""
	}
	arguments := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if r.arguments[i] == 'v' {
			arguments[i] = b.emit(asValue, arg, sc)
			continue
		}
		// Only LAG and LEAD, which have a third argument, can count 0.
		if arg.Value.Kind() != record.KindInt || arg.Value.Int() == 0 && len(r.arguments) < 3 {
			b.fail(arg.At, "%s needs a whole number here, such as 1", e.Name)
		}
		arguments[i] = fmt.Sprint(arg.Value.Int())
	}
	return strings.ToLower(e.Name) + "(" + strings.Join(arguments, ", ") + ")"
}

func (b *binder) window(e *sqlselect.Expr, sc scope) string {
	w := *e.Over
	for steps := 0; w.Base != ""; steps++ {
		base := sc.windows[w.Base]
		if base == nil || steps > len(sc.windows) {
			b.fail(e.At, "the window %s is not defined", w.Base)
			return ""
		}
		w = sqlselect.Window{
			Base: base.Base, PartitionBy: slices.Concat(base.PartitionBy, w.PartitionBy),
			OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: cmp.Or(w.Frame, base.Frame),
		}
	}
	var sql string
	if len(w.PartitionBy) > 0 {
		sql = "PARTITION BY " + b.keys(w.PartitionBy, sc)
	}
	if len(w.OrderBy) > 0 {
		sql += " ORDER BY " + b.ordering(w.OrderBy, sc)
	}
	return sql + " " + w.Frame
}

func (b *binder) keys(all []*sqlselect.Expr, sc scope) string {
	return listOf(all, func(_ int, e *sqlselect.Expr) string { return b.emit(asKey, e, sc) })
}

func (b *binder) ordering(keys []sqlselect.Order, sc scope) string {
	return listOf(keys, func(_ int, o sqlselect.Order) string { return b.emit(asSortKey, o.Expr, sc) + direction(o) })
}

func direction(o sqlselect.Order) string {
	sql := " ASC"
	if o.Descending {
		sql = " DESC"
	}
	if o.NullsFirst {
		return sql + " NULLS FIRST"
	}
	return sql + " NULLS LAST"
}

func listOf[T any](items []T, sqlOf func(int, T) string) string {
	terms := make([]string, len(items))
	for i, item := range items {
		terms[i] = sqlOf(i, item)
	}
	return strings.Join(terms, ", ")
}
