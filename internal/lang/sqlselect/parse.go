package sqlselect

import (
	"fmt"
	"strconv"
	"strings"
)

// Statement is a parsed query, with what can be told of it without knowing any table.
type Statement struct {
	Text  string
	Query *Query
	// Names are the words that may name a field, each once, as they are spelled.
	Names []string
	// Star tells that some select list has a *.
	Star bool
	// Divides tells that some expression MayTruncate.
	Divides bool
}

// Parse reads one query. Its errors are of type *Error, but for that of a text past MaxBytes.
func Parse(sql string) (*Statement, error) {
	if len(sql) > MaxBytes {
		return nil, fmt.Errorf("the query is longer than the limit of %d MB", MaxBytes>>20)
	}
	tokens, err := lex(sql)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens, statement: &Statement{Text: sql}, named: map[string]bool{}}
	p.statement.Query = p.query()
	if p.take(";") && p.peek().kind != end {
		p.fail("only one statement is allowed")
	} else if p.peek().kind != end {
		p.expected("the end of the query")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.statement, nil
}

// parser keeps its first error and then sees only the end of the text, so that every loop and descent stops.
type parser struct {
	tokens    []token
	next      int
	depth     int
	err       error
	statement *Statement
	named     map[string]bool
}

func (p *parser) ahead(n int) token { return p.tokens[min(p.next+n, len(p.tokens)-1)] }

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) advance() token {
	t := p.peek()
	p.next++
	return t
}

// sees tells whether the keywords or signs come next.
func (p *parser) sees(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	return true
}

func (p *parser) take(keys ...string) bool {
	if !p.sees(keys...) {
		return false
	}
	p.next += len(keys)
	return true
}

// takeAny takes one of the keys and returns it, or else "".
func (p *parser) takeAny(keys ...string) string {
	for _, key := range keys {
		if p.take(key) {
			return key
		}
	}
	return ""
}

func (p *parser) need(key string) {
	if !p.take(key) {
		p.expected(key)
	}
}

func (p *parser) failAt(at int, format string, args ...any) {
	if p.err == nil {
		p.err = ErrorAt(p.statement.Text, at, fmt.Errorf(format, args...))
	}
	p.next = len(p.tokens)
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.peek().at, format, args...) }

// refusals says why a keyword or sign stops the parser, for those of Calcite or other dialects that users may try.
var refusals = map[string]string{
	"==":              "== is not SQL; write =",
	"::":              ":: is not supported; write CAST(value AS type)",
	"USING":           "JOIN with USING is not supported; write ON a.x = b.x",
	"NATURAL":         "NATURAL JOIN is not supported; write JOIN with ON",
	"LATERAL":         "LATERAL is supported only before UNNEST",
	"MATCH_RECOGNIZE": "MATCH_RECOGNIZE is not supported",
	"PIVOT":           "PIVOT is not supported; write aggregates with FILTER (WHERE ...)",
	"UNPIVOT":         "UNPIVOT is not supported; write UNION ALL",
	"TABLESAMPLE":     "TABLESAMPLE is not supported; write WHERE RAND() < 0.1",
	"COLLATE":         "COLLATE is not supported; text is compared by code point",
	"MULTISET":        "MULTISET is not supported; write ARRAY",
	"OVERLAPS":        "OVERLAPS is not supported; compare the starts and ends",
}

func (p *parser) expected(what string) {
	if why, ok := refusals[p.peek().key]; ok {
		p.fail("%s", why)
	}
	p.fail("expected %s, and found %s", what, p.peek())
}

func (p *parser) descend() (ascend func()) {
	if p.depth++; p.depth > MaxDepth {
		p.fail("the query nests deeper than the limit of %d levels", MaxDepth)
	}
	return func() { p.depth-- }
}

// reserved holds the words that cannot be a bare name. Calcite has many more, such as TIME and VALUE.
const reserved = " ALL AND AS BETWEEN BY CASE COLLATE CROSS DISTINCT ELSE END ESCAPE EXCEPT EXISTS FALSE FETCH FOR FROM FULL GROUP HAVING " +
	"ILIKE IN INNER INTERSECT INTO IS JOIN LATERAL LEFT LIKE LIMIT MATCH_RECOGNIZE MINUS MULTISET NATURAL NOT NULL OFFSET ON OR ORDER OUTER " +
	"OVER OVERLAPS PIVOT QUALIFY RIGHT SELECT SIMILAR TABLESAMPLE THEN TRUE UNION UNPIVOT USING WHEN WHERE WINDOW WITH "

func (t token) isName() bool {
	return t.kind == quotedName || t.kind == word && !strings.Contains(reserved, " "+t.key+" ")
}

func (p *parser) name() string {
	switch t := p.peek(); {
	case t.kind == quotedName && t.text == "":
		p.fail(`"" is an empty name; text goes in single quotes`)
	case t.kind == word && !t.isName():
		p.expected("a name (one that is a keyword goes in double quotes)")
	case !t.isName():
		p.expected("a name")
	}
	return p.advance().text
}

func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.take(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) columnNames() []string {
	if !p.take("(") {
		return nil
	}
	defer p.need(")")
	return list(p, p.name)
}

func (p *parser) count() int64 {
	n, err := strconv.ParseInt(p.peek().text, 10, 64)
	if p.peek().kind != number || err != nil {
		p.expected("a whole number")
	}
	p.next++
	return n
}
