package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/components/query/scalar"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

// Run is one run of a query that is not row-wise: Add every record, then Finish, then read Each result.
type Run struct {
	ctx     context.Context
	query   *Query
	inputs  []Input
	pool    *Pool
	session *session
	codec   codec
	row     scalar.Row

	tables  []table
	fields  []presence
	origins []*record.Origin

	plan     *plan
	families []scalar.Family // by site
	reading  bool
	fault    error
}

// table holds a row for each record: its origin, the whole record if the query has a *, and the fields that it names.
type table struct {
	insert string
	row    []any
	buffer []byte

	schema *record.Schema // of the last record
	layout *layout
	merger convert.Merger
}

// Start begins a run with an input for each table of the query. Close must follow.
func (p *Pool) Start(ctx context.Context, q *Query, now time.Time, inputs ...Input) (*Run, error) {
	s, err := p.take()
	if err != nil {
		return nil, fmt.Errorf("open a temporary database: %w", err)
	}
	names := q.statement.Names
	r := &Run{
		ctx: ctx, query: q, inputs: inputs, pool: p, session: s, codec: codec{shapes: q.shapes}, row: scalar.Row{Now: now},
		fields: make([]presence, len(inputs)*len(names)),
	}
	s.run = r
	for i := range inputs {
		name := tableName(i, len(names))
		t := table{insert: "INSERT INTO " + name + " VALUES (?, ?" + strings.Repeat(", ?", len(names)) + ")", row: make([]any, 2+len(names))}
		if r.tables = append(r.tables, t); s.statements[t.insert] == nil && err == nil {
			columns := listOf(names, func(i int, _ string) string { return fmt.Sprint("f", i) })
			err = s.exec("CREATE TABLE IF NOT EXISTS " + name + " (" + strings.TrimSuffix("origin, c0, "+columns, ", ") + ")")
		}
	}
	if err = cmp.Or(err, s.exec("BEGIN")); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare a temporary database: %w", err), s.close())
	}
	return r, nil
}

// Close forgets the records. A database that may have spilled is closed, which gives its disk space back.
func (r *Run) Close() {
	s := r.session
	s.run, r.session = nil, nil
	if slices.ContainsFunc(r.inputs, func(in Input) bool { return !in.InMemory }) || s.exec("ROLLBACK") != nil || !r.pool.keep(s) {
		_ = s.close() // nothing in it is kept
	}
}

// Add stores a record in a table. Results keep the origins of the first table's records.
func (r *Run) Add(table int, rec record.Record) error {
	t, names := &r.tables[table], len(r.query.statement.Names)
	if rec.Schema != t.schema {
		t.schema, t.layout = rec.Schema, r.query.layoutOf(rec.Schema)
		if r.query.statement.Star {
			t.merger.AddSchema(rec.Schema)
		}
	}
	clear(t.row)
	t.buffer = t.buffer[:0]
	if table == 0 && rec.Origin != nil {
		if len(r.origins) == 0 || r.origins[len(r.origins)-1] != rec.Origin {
			r.origins = append(r.origins, rec.Origin)
		}
		t.row[0] = int64(len(r.origins) - 1)
	}
	if r.query.statement.Star {
		t.row[1] = r.stored(table, record.Nested(new(rec)))
	}
	for i, field := range t.layout.fields {
		if field < 0 {
			continue
		}
		v, seen := rec.Values[field], &r.fields[table*names+i]
		if *seen = max(*seen, present); v.Kind() == record.KindDecimal || v.Kind() == record.KindFloat {
			*seen = fractional
		}
		t.row[2+i] = r.stored(table, v)
	}
	if err := r.session.exec(t.insert, t.row...); err != nil {
		return fmt.Errorf("store it in a temporary database: %w", err)
	}
	return nil
}

// stored is codec.encode for a row of many values.
func (r *Run) stored(table int, v record.Value) any {
	t := &r.tables[table]
	start := len(t.buffer)
	switch kind := v.Kind(); {
	case kind == record.KindNull, kind == record.KindInt, kind == record.KindString:
		return r.codec.encode(v)
	case r.inputs[table].InMemory && (kind == record.KindRecord || kind == record.KindArray || kind == record.KindMap):
		t.buffer = r.codec.hold(t.buffer, v)
	default:
		t.buffer = r.codec.append(t.buffer, v)
	}
	return t.buffer[start:]
}

// Finish ends the input. It returns the fields that the query reads and that no record has had so far, each only once.
func (r *Run) Finish() (_ []Unknown, err error) {
	if r.plan, err = r.query.planFor(r.fields); err != nil {
		return nil, err
	}
	r.families = make([]scalar.Family, len(r.plan.sites))
	var schemas []*record.Schema
	for i := range r.tables {
		schemas = append(schemas, r.tables[i].schema)
	}
	if len(r.plan.lacking) == 0 || slices.Contains(schemas, nil) { // an empty table may have any field
		return nil, nil
	}
	if allDeclared(schemas...) {
		return nil, unknown(r.query.statement.Names[r.plan.lacking[0]], schemas...)
	}
	return r.query.unsettled(r.plan.lacking, schemas...), nil
}

// Schema returns one schema that fits every result. It may run the query, and may be called from within Each.
func (r *Run) Schema(least Decimals) (*record.Schema, error) {
	return resultSchema(r.plan.columns, r.inputs, func() (*record.Schema, error) {
		var merger convert.Merger
		err := r.Each(func(result record.Record) error {
			merger.AddValues(result)
			return nil
		})
		return merger.Schema(), err
	}, least)
}

// Each runs the query, and calls visit with each result.
func (r *Run) Each(visit func(record.Record) error) error {
	if r.session == nil { // a writer that is abandoned may still ask for the schema
		return errors.New("the run is closed")
	}
	assemble, err := r.assembler()
	if err != nil {
		return err
	}
	text := r.plan.sql
	if r.reading {
		text += " " // a statement of its own, since the first is under way
	} else {
		r.reading = true
		defer func() { r.reading = false }()
	}
	statement, err := r.session.prepare(text) //nolint:sqlclosecheck // the session keeps it
	if err != nil {
		return fmt.Errorf("SQLite cannot run this query: %w", err)
	}
	rows, err := statement.Query(r.session.id)
	if err != nil {
		return cmp.Or(r.fault, err)
	}
	defer rows.Close()
	stored, targets := make([]any, len(r.plan.columns)+1), []any{}
	for i := range stored {
		targets = append(targets, &stored[i])
	}
	for rows.Next() {
		if err := cmp.Or(context.Cause(r.ctx), rows.Scan(targets...)); err != nil {
			return err
		}
		var origin *record.Origin
		if i, ok := stored[len(stored)-1].(int64); ok {
			origin = r.origins[i]
		}
		if err := visit(assemble(stored, origin)); err != nil {
			return err
		}
	}
	return cmp.Or(r.fault, rows.Err())
}

// assembler returns what makes a record of a row. A * beside other columns gives every field of its table, so that
// the names are the same in all results.
func (r *Run) assembler() (func([]any, *record.Origin) record.Record, error) {
	columns := r.plan.columns
	if isWhole(columns) {
		return func(stored []any, origin *record.Origin) record.Record {
			whole := *r.codec.decode(stored[0]).Record()
			whole.Origin = origin
			return whole
		}, nil
	}
	schemas, err := tableSchemas(columns, func(table int) (*record.Schema, error) {
		if r.tables[table].schema == nil && r.query.statement.Star {
			return r.inputs[table].Schema()
		}
		return r.tables[table].merger.Schema(), nil
	})
	if err != nil {
		return nil, err
	}
	names, results := resultNames(columns, schemas), builder{shapes: r.query.shapes}
	finders := make([]convert.Finder, len(columns))
	for i := range finders {
		finders[i] = convert.NewFinder(schemas[i])
	}
	return func(stored []any, origin *record.Origin) record.Record {
		values, next := make([]record.Value, len(names)), 0
		for i, c := range columns {
			v := r.codec.decode(stored[i])
			if !c.star {
				values[next] = v
				next++
				continue
			}
			if whole := v.Record(); whole != nil {
				for j, v := range whole.Values {
					values[next+finders[i].Index(whole.Schema.Fields[j].Name)] = v
				}
			}
			next += len(schemas[i].Fields)
		}
		return results.record(names, values, origin)
	}, nil
}
