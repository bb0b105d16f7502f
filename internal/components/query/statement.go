package query

import (
	"errors"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/components/query/engine"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/sdk"
)

// statement is a property that holds a query, which may differ from one FlowFile to the next.
type statement struct {
	property string
	text     sdk.Expr[string]
	tables   []string
	constant *engine.Query
	compiler engine.Compiler
}

// newStatement checks what can be checked without a FlowFile.
func newStatement(property string, text sdk.Expr[string], tables ...string) (_ *statement, err error) {
	s := &statement{property: property, text: text, tables: tables}
	if sql, constant := text.Constant(); constant {
		s.constant, err = engine.Compile(sql, tables...)
	} else {
		err = s.checkSyntax()
	}
	if err != nil {
		return nil, sdk.Invalid(property, "is not a query that can run: %v", err)
	}
	return s, nil
}

// standIn is a value that fits between any quotes. As attributes, it gives itself for every name.
type standIn string

func (s standIn) Lookup(string) (string, bool) { return string(s), true }

// checkSyntax can tell something only if every ${...} stands within quotes, and so cannot change the syntax.
func (s *statement) checkSyntax() error {
	const value = "00"
	sql, values, evalErr := s.withHoles(standIn(value))
	sql, bare := sqlselect.Paste(sql, slices.Repeat([]string{value}, len(values)))
	if evalErr != nil || bare != nil || len(values) != strings.Count(s.text.String(), "${") {
		return nil
	}
	_, err := sqlselect.Parse(sql)
	return err
}

func (s *statement) withHoles(attributes sdk.Attributes) (sql string, values []string, err error) {
	sql, err = s.text.EvalQuoted(attributes, func(value string) string {
		values = append(values, value)
		return sqlselect.Hole
	})
	if err == nil && strings.Count(sql, sqlselect.Hole) != len(values) {
		err = errors.New("the query holds a NUL character")
	}
	return sql, values, err
}

func (s *statement) query(attributes sdk.Attributes) (*engine.Query, error) {
	if s.constant != nil {
		return s.constant, nil
	}
	sql, values, err := s.withHoles(attributes)
	if err != nil {
		return nil, err
	}
	sql, _ = sqlselect.Paste(sql, values)
	return s.compiler.Compile(sql, s.tables...)
}
