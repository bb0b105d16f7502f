package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// level is one SELECT.
type level struct {
	outer   scope
	sources []*source
	groupBy []*sqlselect.Expr
	windows map[string]*sqlselect.Window
	results []result
}

// scope is a place in a query: what can be named there, and what is allowed.
type scope struct {
	*level
	with *namedQuery

	clause      string // for messages
	mayGroup    bool
	mayWindow   bool
	grouped     bool // a column must be one of those grouped by
	seesAliases bool
	dividing    bool
}

// in returns the scope of a clause that sees single rows.
func (sc scope) in(clause string) scope { return scope{level: sc.level, with: sc.with, clause: clause} }

// namedQuery is a list of those that WITH has named, the last first.
type namedQuery struct {
	sqlselect.Named
	earlier *namedQuery
}

// reference is a resolved column.
type reference struct {
	owner  scope
	source *source
	column int
	name   string
	within []string // fields inside it
	// guessed says that no table has the field, so that it is null whichever source it is taken from.
	guessed bool
}

func (b *binder) presenceIn(c column, name string) (most presence) {
	for _, table := range c.tables {
		most = max(most, b.fields[table*len(b.statement.Names)+slices.Index(b.statement.Names, name)])
	}
	return most
}

// find returns the column of s that has the name, or else a * that has it, or else as a guess any *.
func (b *binder) find(s *source, name string) (i int, guessed bool) {
	for _, test := range []func(column) bool{
		func(c column) bool { return !c.star && c.name == name },
		func(c column) bool { return !c.star && strings.EqualFold(c.name, name) },
		func(c column) bool { return c.star && b.presenceIn(c, name) != absent },
	} {
		if i := slices.IndexFunc(s.columns, test); i >= 0 {
			return i, false
		}
	}
	return slices.IndexFunc(s.columns, func(c column) bool { return c.star }), true
}

func (l *level) liesWithin(other *level) bool {
	return l.outer.level != nil && (l.outer.level == other || l.outer.liesWithin(other))
}

func (l *level) sourceNamed(name string) *source {
	for _, s := range l.sources {
		if strings.EqualFold(s.name, name) {
			return s
		}
	}
	return nil
}

// resolve reads a.b as a table and its field if there is such a table, and otherwise as a field and one inside it.
func (b *binder) resolve(e *sqlselect.Expr, sc scope) (_ reference, ok bool) {
	for owner := sc; owner.level != nil && len(e.Path) > 1; owner = owner.outer {
		if s := owner.sourceNamed(e.Path[0]); s != nil {
			i, guessed := b.find(s, e.Path[1])
			if i < 0 {
				b.fail(e.At, "%s has no column %q", s.name, e.Path[1])
			}
			return reference{owner, s, i, e.Path[1], e.Path[2:], guessed}, i >= 0
		}
	}
	var found, guess reference
	for owner := sc; owner.level != nil && found.source == nil; owner = owner.outer {
		for _, s := range owner.sources {
			i, guessed := b.find(s, e.Path[0])
			switch r := (reference{owner, s, i, e.Path[0], e.Path[1:], guessed}); {
			case guessed && i >= 0 && guess.source == nil:
				guess = r
			case !guessed && found.source != nil:
				b.fail(e.At, "%q is in both %s and %s; say which, as in %s.%s", r.name, found.source.name, s.name, s.name, r.name)
			case !guessed:
				found = r
			}
		}
	}
	if found.source == nil {
		if found = guess; guess.source == nil {
			b.fail(e.At, "there is no column %q here", e.Path[0])
		}
	}
	return found, found.source != nil
}

// covers tells whether other is r, or lies inside it.
func (r reference) covers(other reference) bool {
	return (r.source == other.source || r.guessed || other.guessed) && strings.EqualFold(r.name, other.name) &&
		len(r.within) <= len(other.within) && slices.EqualFunc(r.within, other.within[:len(r.within)], strings.EqualFold)
}

// same tells whether two expressions of one scope are the same, however their names are spelled.
func (b *binder) same(x, y *sqlselect.Expr, sc scope) bool {
	switch {
	case x == y:
		return true
	case x == nil, y == nil, !b.step(x.At), x.Kind != y.Kind, x.Kind == sqlselect.Subquery:
		return false
	case x.Kind == sqlselect.Literal:
		return convert.Equal(x.Value, y.Value)
	case x.Kind == sqlselect.Column:
		rx, okX := b.resolve(x, sc)
		ry, okY := b.resolve(y, sc)
		return okX && okY && rx.covers(ry) && ry.covers(rx)
	}
	return x.Name == y.Name && x.Word == y.Word && slices.Equal(x.Sizes, y.Sizes) && x.Distinct == y.Distinct &&
		x.OrderBy == nil && y.OrderBy == nil && reflect.DeepEqual(x.Over, y.Over) && b.same(x.Filter, y.Filter, sc) &&
		slices.EqualFunc(x.Args, y.Args, func(x, y *sqlselect.Expr) bool { return b.same(x, y, sc) })
}

func (b *binder) isGroupedBy(r reference) bool {
	return slices.ContainsFunc(r.owner.groupBy, func(key *sqlselect.Expr) bool {
		if key.Kind != sqlselect.Column {
			return false
		}
		grouped, ok := b.resolve(key, r.owner)
		return ok && grouped.covers(r)
	})
}

// column returns the value of a column. Where that needs no callback, it also returns its SQL.
func (b *binder) column(e *sqlselect.Expr, sc scope, in *inputs) (o scalar.Operand, sql string) {
	r, ok := b.resolve(e, sc)
	if !ok {
		return scalar.Constant(record.Value{}), ""
	}
	if r.owner.grouped && !b.isGroupedBy(r) {
		b.fail(e.At, "%q must be in GROUP BY or within an aggregate; GROUP BY and HAVING do not see the names given with AS", r.name)
	}
	b.read = append(b.read, r.owner.level)
	c, name := r.source.columns[r.column], slices.Index(b.statement.Names, r.name)
	if r.guessed && !slices.Contains(b.lacking, name) {
		b.lacking = append(b.lacking, name)
	}
	then := func(next func(record.Value) (record.Value, error)) { o, sql = b.then(e.At, o, next), "" }
	member := func(name string) {
		then(func(v record.Value) (record.Value, error) { return scalar.Member(v, name) })
	}
	switch {
	case b.rowWise:
		o, b.divided[name] = scalar.Input(name), b.divided[name] || sc.dividing
	case r.source.stored:
		sql = fmt.Sprintf("%s.f%d", r.source.alias, name)
		o = in.add(sql)
	default:
		sql = r.source.sqlOf(r.column)
		if o = in.add(sql); c.star {
			member(r.name)
		}
	}
	if c.star && b.statement.Divides && b.presenceIn(c, r.name) == fractional {
		then(widen)
	}
	for _, name := range r.within {
		member(name)
	}
	return o, sql
}
