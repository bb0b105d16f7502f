package query

import (
	"context"
	"errors"
	"time"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const routeAttribute = "QueryRecord.Route"

// QueryRecord runs SQL queries over the records of each FlowFile, and sends each result to its own relationship.
//
// The records are the table FLOWFILE, and the SQL is Calcite's, as in NiFi. Decimals and integers stay exact.
// A field that a record lacks is null.
//
// If every query looks at one record at a time, a record that one of them cannot take goes to failure alone, and
// tombstones and origins pass through. Otherwise any fault fails the whole FlowFile.
type QueryRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes each query's results.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	recordstep.Scope
	// Pass on a result that has no records. One that carries tombstones is always passed on.
	IncludeEmpty bool `prop:"Include Zero Record FlowFiles" was:"include-zero-record-flowfiles" default:"true"`
	// The fewest digits that a computed decimal has in the result's schema. It gets more where its values need them.
	Precision sdk.Expr[int] `prop:"Default Decimal Precision" was:"dbf-default-precision" default:"10"`
	// The fewest of those digits that follow the point. No value is rounded to fit.
	Scale sdk.Expr[int] `prop:"Default Decimal Scale" was:"dbf-default-scale" default:"0"`
	// Keep temporary databases and their prepared statements from one FlowFile to the next.
	Cache bool `prop:"Cache Schema" was:"cache-schema" default:"true"`
	// The longest that queries which sort, group or join may take for one FlowFile.
	TimeLimit time.Duration `prop:"Query Time Limit" default:"10 min" min:"1 ms"`
	// Each name is a relationship, and its value one SELECT. A ${...} within quotes stays text.
	Queries sdk.Dynamic[sdk.Expr[string]]

	// The FlowFile as it came, once every query has run.
	Original sdk.Rel
	// A record or a FlowFile that could not be queried, unchanged, with the reason in record.error.message.
	Failure sdk.Rel

	statements []*statement
	running    running
}

// Validate compiles the queries.
func (p *QueryRecord) Validate() error {
	var problems []error
	if len(p.Queries) == 0 {
		problems = append(problems, errors.New("there is no query; add a property such as `adults: SELECT * FROM FLOWFILE WHERE age >= 18`"))
	}
	for _, q := range p.Queries {
		s, err := newStatement(q.Name, q.Value, "FLOWFILE")
		if q.Name == "original" || q.Name == "failure" {
			err = sdk.Invalid(q.Name, "is a relationship already; give the query another name")
		}
		p.statements, problems = append(p.statements, s), append(problems, err)
	}
	return errors.Join(append(problems, checkDecimals(p.Precision, p.Scale))...)
}

// Routes returns a relationship for each query.
func (p *QueryRecord) Routes() (routes []sdk.Rel) {
	for _, q := range p.Queries {
		routes = append(routes, sdk.NewRel(q.Name))
	}
	return routes
}

// Close closes the temporary databases.
func (p *QueryRecord) Close(context.Context) error { return p.running.pool.Close() }

// Transform runs every query over one FlowFile, which it reads once for all of them.
func (p *QueryRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	f.Set(routeAttribute, "failure") // until it is known to be otherwise
	return p.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (sdk.Rel, error) {
		q := querying{QueryRecord: p, file: f, pass: pass}
		if err := q.run(ctx); err != nil {
			return sdk.Rel{}, err
		}
		f.Set(routeAttribute, "original")
		return p.Original, nil
	})
}
