// Package sqlselect parses one SELECT in the dialect of Apache Calcite, which is what NiFi's users write.
package sqlselect

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weirflow/weir/sdk/record"
)

// Limits of a query's text.
const (
	MaxBytes  = 1 << 20
	MaxTokens = 100_000
	MaxDepth  = 100
)

// Query is a SELECT, a VALUES list or a set operation, with the clauses that apply to all three.
type Query struct {
	At   int
	With []Named

	// One of these is set. Inner is a query in parentheses that has further clauses after it.
	Select *Select
	Values [][]*Expr
	Set    *Set
	Inner  *Query

	OrderBy []Order
	Limit   int64 // -1 for none
	Offset  int64
}

// Named is a query that WITH names.
type Named struct {
	Name    string
	Columns []string
	Query   *Query
}

// Set is a UNION, INTERSECT or EXCEPT.
type Set struct {
	Operator    string
	All         bool
	Left, Right *Query
}

// Select is a SELECT up to its ORDER BY.
type Select struct {
	Distinct bool
	Items    []Item
	From     []*Source
	Where    *Expr
	Grouped  bool // GROUP BY () has no expressions
	GroupBy  []*Expr
	Having   *Expr
	Windows  map[string]*Window // by name in capitals
	Qualify  *Expr
}

// Item is one entry of a select list. Without an Expr it is *, or Table.*.
type Item struct {
	At    int
	Expr  *Expr
	Alias string
	Table string
}

// Source is one entry of FROM: a table, a query or UNNEST.
type Source struct {
	At         int
	Table      string
	Query      *Query
	Unnest     *Expr
	Ordinality bool
	Alias      string
	Columns    []string

	Outer string // LEFT, RIGHT or FULL, if it is so joined to the sources before it
	On    *Expr
}

// Order is one key of an ORDER BY.
type Order struct {
	Expr       *Expr
	Descending bool
	NullsFirst bool
}

// Window is what follows OVER.
type Window struct {
	Base        string
	PartitionBy []*Expr
	OrderBy     []Order
	Frame       string // in standard SQL, made only of keywords and whole numbers
}

// Kind is the form of an Expr.
type Kind uint8

// The forms of Expr.
const (
	Literal  Kind = iota
	Column        // Path
	Call          // a function or an operator
	Subquery      // Name is "" for its one value, EXISTS, or IN with the value sought in Args
)

// Expr is an expression. Operators and special forms are calls, under their sign or their keywords in capitals.
type Expr struct {
	Kind  Kind
	At    int
	Value record.Value
	Path  []string
	Name  string
	Args  []*Expr
	Word  string // a keyword among the arguments: a time unit, a side to trim, or a type
	Sizes []int  // of the type
	Query *Query
	// MayTruncate marks a division that might be one of two integers.
	MayTruncate bool

	Star, Distinct bool
	Filter         *Expr
	OrderBy        []Order
	Over           *Window
}

// Error is a fault at a place in a query.
type Error struct {
	Line, Column int
	Err          error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// ErrorAt places err at a byte offset of text.
func ErrorAt(text string, offset int, err error) error {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1, Err: err}
}
