package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/lang/sqlselect"
)

// source is one entry of a FROM.
type source struct {
	name, alias string // the user's, and SQLite's
	sql         string
	columns     []column
	stored      bool // a table of records, which has a column for each name of the statement
	unnested    bool
	hasOrigin   bool

	join, on string
	keys     []string // further columns, for SQLite to index
}

func (s *source) sqlOf(column int) string {
	switch {
	case s.unnested && column == 0:
		return "unhex(" + s.alias + ".value)"
	case s.unnested:
		return "(" + s.alias + ".key + 1)"
	}
	return fmt.Sprintf("%s.c%d", s.alias, column)
}

// tableName is the same for all queries that store as many fields, so a session can keep its tables.
func tableName(table, fields int) string { return fmt.Sprintf("t%d_%d", table, fields) }

// from returns the scope of a SELECT.
func (b *binder) from(s *sqlselect.Select, outer scope) scope {
	sc := scope{level: &level{outer: outer, windows: s.Windows}, with: outer.with}
	for i, entry := range s.From {
		if i == maxSources {
			b.fail(entry.At, "FROM has more than the limit of %d tables", maxSources)
			break
		}
		next := b.source(entry, sc)
		if next.name != "" && sc.sourceNamed(next.name) != nil {
			b.fail(entry.At, "%s is in FROM twice; give one another name with AS", next.name)
		}
		if sc.sources = append(sc.sources, next); i == 0 {
			continue
		}
		// CROSS keeps SQLite from reordering the sources, so results come in the order of the first.
		next.join = cmp.Or(entry.Outer, "CROSS") + " JOIN"
		var in inputs
		holds := always
		if entry.On != nil {
			holds = b.condition(entry.On, sc.in("ON"), &in)
		}
		// Reading both sides makes SQLite call back for every pair of rows, which is when a run can be stopped.
		in.add(sc.sources[i-1].sqlOfAny())
		in.add(next.sqlOfAny())
		next.on = b.indexed(entry.On, sc.in("ON")) + b.callback(entry.At, asFlag, holds, &in)
	}
	if slices.ContainsFunc(s.From, func(entry *sqlselect.Source) bool { return entry.Outer != "" }) {
		for _, source := range sc.sources {
			for i := range source.columns {
				source.columns[i].padded = true
			}
		}
	}
	return sc
}

// sqlOfAny returns a column that is cheap to read.
func (s *source) sqlOfAny() string {
	if s.unnested {
		return s.alias + ".key"
	}
	return s.alias + ".origin"
}

func (b *binder) source(entry *sqlselect.Source, sc scope) *source {
	s := &source{name: cmp.Or(entry.Alias, entry.Table), alias: b.alias()}
	derive := func(r relation) {
		s.sql, s.columns, s.hasOrigin = fenced("SELECT * FROM ("+r.sql+")"), slices.Clone(r.columns), r.hasOrigin
	}
	named := sc.with
	for named != nil && !strings.EqualFold(named.Name, entry.Table) {
		named = named.earlier
	}
	table := slices.IndexFunc(b.tables, func(name string) bool { return strings.EqualFold(name, entry.Table) })
	switch {
	case entry.Unnest != nil:
		s.sql, s.unnested = "json_each("+b.emit(asItems, entry.Unnest, sc.in("UNNEST"))+")", true
		if s.columns = []column{{name: cmp.Or(entry.Alias, "EXPR$0")}}; entry.Ordinality {
			s.columns = append(s.columns, column{name: "ORDINALITY"})
		}
		if entry.Outer == "RIGHT" || entry.Outer == "FULL" {
			b.fail(entry.At, "UNNEST is not supported after %s JOIN", entry.Outer)
		}
	case entry.Query != nil:
		outer := sc.outer
		outer.with = sc.with
		derive(b.query(entry.Query, outer))
	case named != nil:
		derive(b.query(named.Query, scope{with: named.earlier}))
		b.rename(entry.At, s.columns, named.Columns)
	case table >= 0:
		s.sql, s.stored, s.hasOrigin = tableName(table, len(b.statement.Names)), true, table == 0
		s.columns = []column{{star: true, tables: []int{table}}}
	default:
		b.fail(entry.At, "there is no table %q; a query can read %s", entry.Table, strings.Join(b.tables, " and "))
	}
	b.rename(entry.At, s.columns, entry.Columns)
	return s
}

// fenced keeps SQLite from merging a query into the one around it, which could evaluate an expression twice, or
// before the test that guards it.
func fenced(query string) string { return "(" + query + " LIMIT -1 OFFSET 0)" }

func (b *binder) rename(at int, columns []column, names []string) {
	if names != nil && (len(names) != len(columns) || slices.ContainsFunc(columns, func(c column) bool { return c.star })) {
		b.fail(at, "a list of column names needs as many columns, selected by name")
		return
	}
	for i, name := range names {
		columns[i].name = name
	}
}

// fromSQL is written last, once every clause has added its keys.
func (l *level) fromSQL() string {
	var sql strings.Builder
	for _, s := range l.sources {
		table := s.sql
		if s.keys != nil {
			keys := listOf(s.keys, func(i int, key string) string { return fmt.Sprintf("%s AS k%d", key, i) })
			table = fenced(fmt.Sprintf("SELECT *, %s FROM %s AS %s", keys, table, s.alias))
		}
		fmt.Fprintf(&sql, " %s %s AS %s", cmp.Or(s.join, "FROM"), table, s.alias)
		if s.on != "" {
			sql.WriteString(" ON " + s.on)
		}
	}
	return sql.String()
}
