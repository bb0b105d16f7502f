// Package engine runs a query over records.
//
// A query that looks at one record at a time is a few closures, run by a Scanner. Any other becomes SQL for SQLite,
// which sorts, groups and joins within a fixed memory, and calls back for every expression. SQLite compares only keys
// that package scalar made, and the SQL that it gets holds no name or text of the user's.
package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/internal/lang/sqlselect"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/sdk/record"
)

// Limits of a query, which keep it within SQLite's own.
const (
	maxNames   = 900 // different field names, and the columns of a result
	maxSelects = 400 // counting one that WITH names each time it is used
	maxSources = 60  // in one FROM
	maxSteps   = 1_000_000
	maxSQL     = 4 << 20
)

// Query is a checked query. It is safe for concurrent use.
type Query struct {
	statement *sqlselect.Statement
	tables    []string

	projection *projection // if the query is row-wise
	plans      cache[string, *plan]
	layouts    cache[*record.Schema, *layout]
	shapes     *shape.Cache
	// settled tells, for each name of the statement, that some record had it or that its lack has been reported.
	settled []atomic.Bool
}

// Input is what a query knows of a table beside its records.
type Input struct {
	// Schema fits every record. It is called only where it is needed, as it may be costly.
	Schema func() (*record.Schema, error)
	// InMemory says that the records are few enough to keep.
	InMemory bool
}

// Compile checks a query over the named tables.
func Compile(sql string, tables ...string) (*Query, error) {
	statement, err := sqlselect.Parse(sql)
	if err != nil {
		return nil, err
	}
	if len(statement.Names) > maxNames {
		return nil, fmt.Errorf("the query names more than the limit of %d fields", maxNames)
	}
	q := &Query{statement: statement, tables: tables, shapes: shape.NewCache(), settled: make([]atomic.Bool, len(statement.Names))}
	if len(tables) == 1 && isRowWise(statement.Query) {
		q.projection, err = q.project()
	} else {
		_, err = q.planFor(make([]presence, len(tables)*len(statement.Names)))
	}
	if err != nil {
		return nil, err
	}
	return q, nil
}

// RowWise tells whether each record gives at most one result, whatever the others hold.
// Such a query is run by Scan, and any other by Pool.Start.
func (q *Query) RowWise() bool { return q.projection != nil }

// Unknown is a field that a query reads and that records lack.
type Unknown struct {
	Name string
	// Nearest is a field of theirs with a similar name, if there is one.
	Nearest string
}

func unknown(name string, schemas ...*record.Schema) Unknown {
	var names []string
	for _, schema := range schemas {
		for i := range schema.Fields {
			names = append(names, schema.Fields[i].Name)
		}
	}
	nearest, _ := suggest.Nearest(name, names)
	return Unknown{name, nearest}
}

// Error is for a schema that was declared, which says that no record can have the field.
func (u Unknown) Error() string {
	if u.Nearest != "" {
		return fmt.Sprintf("the schema has no field %q; did you mean %q?", u.Name, u.Nearest)
	}
	return fmt.Sprintf("the schema has no field %q", u.Name)
}

func allDeclared(schemas ...*record.Schema) bool {
	return !slices.ContainsFunc(schemas, func(s *record.Schema) bool { return s.Avro == "" })
}

// unsettled returns those of the names that no record has had so far, and that it has not returned before.
func (q *Query) unsettled(names []int, schemas ...*record.Schema) (all []Unknown) {
	for _, i := range names {
		if !q.settled[i].Load() && !q.settled[i].Swap(true) {
			all = append(all, unknown(q.statement.Names[i], schemas...))
		}
	}
	return all
}

// layout is what a query needs to know of one schema.
type layout struct {
	fields  []int    // the place of each name of the statement, or -1
	results []string // the names that a row-wise query gives such a record
}

func (q *Query) layoutOf(schema *record.Schema) *layout {
	l, _ := q.layouts.get(schema, func() (*layout, error) {
		l := &layout{}
		for i, name := range q.statement.Names {
			if l.fields = append(l.fields, scalar.FieldIndex(schema, name)); l.fields[i] >= 0 {
				q.settled[i].Store(true)
			}
		}
		if q.projection != nil && !isWhole(q.projection.columns) {
			l.results = resultNames(q.projection.columns, slices.Repeat([]*record.Schema{schema}, len(q.projection.columns)))
		}
		return l, nil
	})
	return l
}

// cache starts again when it is full, and the entries in use come back at once.
type cache[K comparable, V any] struct {
	mu      sync.RWMutex
	entries map[K]V
}

const cacheEntries = 256

func (c *cache[K, V]) get(key K, build func() (V, error)) (V, error) {
	c.mu.RLock()
	v, ok := c.entries[key]
	c.mu.RUnlock()
	if ok {
		return v, nil
	}
	v, err := build()
	if err != nil {
		return v, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) == cacheEntries {
		c.entries = map[K]V{}
	}
	c.entries[key] = v
	return v, nil
}

// Compiler keeps the queries that it compiled last. The zero value is ready, and it is safe for concurrent use.
type Compiler struct{ queries cache[string, *Query] }

// Compile is the package's Compile. Every call must name the same tables.
func (c *Compiler) Compile(sql string, tables ...string) (*Query, error) {
	return c.queries.get(sql, func() (*Query, error) { return Compile(sql, tables...) })
}
