package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk/record"
)

// indexed returns tests, each followed by AND, that hold wherever the condition does and that SQLite can build an
// index for. Without them a join would compare every row with every other.
func (b *binder) indexed(condition *sqlselect.Expr, sc scope) (sql string) {
	parts := appendConjuncts(nil, condition)
	for _, part := range parts {
		if b.err != nil || part.Name != "=" {
			continue
		}
		left, right := b.soleSource(part.Args[0], sc), b.soleSource(part.Args[1], sc)
		if left != nil && right != nil && left != right {
			sql += b.joinKey(part.Args[0], left, parts, sc) + " = " + b.joinKey(part.Args[1], right, parts, sc) + " AND "
		}
	}
	return sql
}

// appendConjuncts appends the tests that must all hold for e to.
func appendConjuncts(dst []*sqlselect.Expr, e *sqlselect.Expr) []*sqlselect.Expr {
	switch {
	case e == nil:
	case e.Name == "AND":
		for _, part := range e.Args {
			dst = appendConjuncts(dst, part)
		}
	default:
		dst = append(dst, e)
	}
	return dst
}

// soleSource returns the source that e reads, if there is just one and e is null where an outer join pads it.
func (b *binder) soleSource(e *sqlselect.Expr, sc scope) (sole *source) {
	if e.Kind == sqlselect.Column {
		r, _ := b.resolve(e, sc)
		return r.source
	}
	if e.Kind != sqlselect.Call || !scalar.KeepsNull(e.Name) {
		return nil
	}
	for _, arg := range e.Args {
		if arg.Kind == sqlselect.Literal {
			continue
		}
		s := b.soleSource(arg, sc)
		if s == nil || sole != nil && s != sole {
			return nil
		}
		sole = s
	}
	return sole
}

// dependsOnlyOn tells whether a row of s decides the value of e.
func (b *binder) dependsOnlyOn(e *sqlselect.Expr, s *source, sc scope) bool {
	switch {
	case !b.step(e.At):
		return false
	case e.Kind == sqlselect.Column:
		return b.soleSource(e, sc) == s
	case e.Kind == sqlselect.Call && !strings.HasPrefix(e.Name, "RAND"):
		return !slices.ContainsFunc(e.Args, func(arg *sqlselect.Expr) bool { return !b.dependsOnlyOn(arg, s, sc) })
	}
	return e.Kind == sqlselect.Literal
}

// joinKey returns the key of each row of s. A row whose key cannot be computed is no fault if another of the
// condition's parts rules it out, as in kind = 'n' AND CAST(v AS INT) = id.
func (b *binder) joinKey(e *sqlselect.Expr, s *source, parts []*sqlselect.Expr, sc scope) string {
	var in inputs
	var guards []scalar.Operand
	key := b.operand(e, sc, &in)
	for _, part := range parts {
		if e.Kind != sqlselect.Column && b.dependsOnlyOn(part, s, sc) {
			guards = append(guards, b.condition(part, sc, &in))
		}
	}
	sql := b.callback(e.At, asSpelledKey, guarded(key, guards), &in)
	if s.unnested || !slices.Contains(sc.sources, s) {
		return sql
	}
	s.keys = append(s.keys, sql)
	return fmt.Sprintf("%s.k%d", s.alias, len(s.keys)-1)
}

func guarded(key scalar.Operand, guards []scalar.Operand) scalar.Operand {
	if guards == nil {
		return key
	}
	return scalar.Operand{Eval: func(row *scalar.Row) (record.Value, error) {
		v, err := key.Eval(row)
		if err != nil && slices.ContainsFunc(guards, func(guard scalar.Operand) bool {
			holds, err := guard.Eval(row)
			return err == nil && !holds.Bool()
		}) {
			return record.Value{}, nil
		}
		return v, err
	}}
}
