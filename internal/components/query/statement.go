package query

import (
	"errors"
	"strings"

	"github.com/weirflow/weir/internal/components/query/engine"
	"github.com/weirflow/weir/internal/components/query/syntax"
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
	} else if sql, values, evalErr := s.withHoles(nil); evalErr == nil {
		for i := range values {
			values[i] = "00" // fits between any quotes
		}
		if sql, bare := syntax.Paste(sql, values); bare == nil {
			_, err = syntax.Parse(sql)
		}
	}
	if err != nil {
		return nil, sdk.Invalid(property, "is not a query that can run: %v", err)
	}
	return s, nil
}

func (s *statement) withHoles(attributes sdk.Attributes) (sql string, values []string, err error) {
	sql, err = s.text.EvalQuoted(attributes, func(value string) string {
		values = append(values, value)
		return syntax.Hole
	})
	if err == nil && strings.Count(sql, syntax.Hole) != len(values) {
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
	sql, _ = syntax.Paste(sql, values)
	return s.compiler.Compile(sql, s.tables...)
}
