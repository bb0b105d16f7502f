package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/lang/sqlselect"
)

// presence is what the records of a table showed of one name.
type presence = byte

const (
	absent presence = iota
	present
	fractional // some value is a decimal or a float
)

// plan is a query as SQL for tables that have certain fields. It takes the id of its session as ?1.
type plan struct {
	sql     string
	sites   []site
	columns []column
	lacking []int // the names that are read as fields, and that the tables lack
}

// planFor takes the presence of each name in the first table, then of each in the second.
func (q *Query) planFor(fields []presence) (*plan, error) {
	return q.plans.get(string(fields), func() (*plan, error) {
		b := newBinder(q, fields)
		r := b.query(q.statement.Query, scope{})
		return &plan{sql: r.sql, sites: b.sites, columns: r.columns, lacking: b.lacking}, b.err
	})
}

// binder resolves a query's names and translates it. It keeps its first error, and makes nothing of use after that.
type binder struct {
	*Query
	fields  []presence
	rowWise bool

	sites   []site
	lacking []int
	divided []bool
	read    []*level // the owner of each column read so far

	selects, steps, aliases int
	err                     error
}

func newBinder(q *Query, fields []presence) *binder {
	return &binder{Query: q, fields: fields, divided: make([]bool, len(q.statement.Names))}
}

func (b *binder) fail(at int, format string, args ...any) {
	if b.err == nil {
		b.err = b.place(at, fmt.Errorf(format, args...))
	}
}

func (b *binder) keep(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (q *Query) place(at int, err error) error {
	if err == nil {
		return nil
	}
	return sqlselect.ErrorAt(q.statement.Text, at, err)
}

// step counts a piece of work, and tells whether to go on.
func (b *binder) step(at int) bool {
	if b.steps++; b.steps == maxSteps {
		b.fail(at, "the query is too complex: checking it takes more than the limit of %d steps", maxSteps)
	}
	return b.err == nil
}

// alias returns a name for SQLite that no other source has, so that none hides another.
func (b *binder) alias() string {
	b.aliases++
	return fmt.Sprint("a", b.aliases)
}

// sized refuses SQL that has grown too long, as it may where a part is repeated at each level.
func (b *binder) sized(at int, sql string) string {
	if len(sql) > maxSQL {
		b.fail(at, "the query is too complex: its translation is longer than the limit of %d MB", maxSQL>>20)
		return "NULL"
	}
	return sql
}

// inputs gathers the SQL that a callback takes its arguments from.
type inputs struct{ sql []string }

func (in *inputs) add(sql string) scalar.Operand {
	i := slices.Index(in.sql, sql)
	if i < 0 {
		i, in.sql = len(in.sql), append(in.sql, sql)
	}
	return scalar.Input(i)
}

// callback returns SQL that evaluates an operand and hands its value to SQLite in a form.
func (b *binder) callback(at int, f form, o scalar.Operand, in *inputs) string {
	if len(in.sql) > maxNames {
		b.fail(at, "an expression reads more than the limit of %d values", maxNames)
	}
	b.sites = append(b.sites, site{eval: o.Eval, form: f, at: at})
	return b.sized(at, fmt.Sprintf("weir(%s)", strings.Join(append([]string{"?1", fmt.Sprint(len(b.sites) - 1)}, in.sql...), ", ")))
}

// reform returns SQL that gives the value of other SQL in a form.
func (b *binder) reform(at int, f form, sql string) string {
	var in inputs
	return b.callback(at, f, in.add(sql), &in)
}

// contains tells whether e, outside any query within it, has a part that passes the test.
func contains(e *sqlselect.Expr, test func(*sqlselect.Expr) bool) bool {
	if e == nil {
		return false
	}
	within := func(part *sqlselect.Expr) bool { return contains(part, test) }
	if test(e) || slices.ContainsFunc(e.Args, within) {
		return true
	}
	return e.Over != nil && (slices.ContainsFunc(e.Over.PartitionBy, within) ||
		slices.ContainsFunc(e.Over.OrderBy, func(o sqlselect.Order) bool { return within(o.Expr) }))
}
