package mongodb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/documents"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// filesPerPoll is how many FlowFiles a poll makes before it lets them go on.
const filesPerPoll = 1000

// GetMongo reads the documents that a query finds in MongoDB, as JSON.
//
// Without input it runs the query at each scheduled time, and keeps no position: after a crash or an outage it starts
// again, so documents may come twice. With input it runs the query once for each FlowFile.
type GetMongo struct {
	Target
	// The query, as JSON, Extended JSON or what the MongoDB shell takes. Without it, the input's content is the query, or
	// else every document is read. What an expression gives within quotes stays text.
	Query sdk.Expr[string] `prop:"Query,optional"`
	// The fields to return, such as {name: 1}.
	Projection sdk.Expr[string] `prop:"Projection,optional"`
	// The order, such as {created: -1}.
	Sort sdk.Expr[string] `prop:"Sort,optional"`
	// The most documents to read.
	Limit sdk.Expr[int] `prop:"Limit,optional" min:"0"`
	// How many documents the server sends at once.
	BatchSize sdk.Expr[int] `prop:"Batch Size,optional" min:"0" max:"2147483647"`
	// How many documents a FlowFile holds, in an array. Without it each FlowFile is one document.
	PerFile sdk.Expr[int] `prop:"Results Per FlowFile,optional" was:"results-per-flowfile" min:"1"`
	// Extended keeps MongoDB's types, as in {"$oid": "..."}. Standard is plain JSON, with ids and dates as text.
	JSONType string `prop:"JSON Type" was:"json-type" default:"Extended" values:"Extended|Standard"`
	// Whether Standard JSON gives each field a line.
	Pretty bool `prop:"Pretty Print Results JSON" was:"use-pretty-printing" default:"true"`
	// The Java pattern of a date in Standard JSON, in UTC. Add .SSS to keep its milliseconds.
	DateFormat sdk.Expr[string] `prop:"Date Format" was:"mongo-date-format" default:"yyyy-MM-dd'T'HH:mm:ss'Z'"`
	// The character set to write.
	Charset sdk.Expr[charset.Charset] `prop:"Character Set" was:"mongo-charset" default:"UTF-8"`
	// An attribute to hold the query.
	QueryAttribute sdk.Expr[string] `prop:"Query Output Attribute,optional" was:"mongo-query-attribute"`
	// Whether a query that finds nothing gives an empty FlowFile.
	SendEmpty bool `prop:"Send Empty Result" was:"get-mongo-send-empty" default:"false"`

	// The documents.
	Success sdk.Rel
	// Each input whose query ran.
	Original sdk.Rel
	// Each input whose query cannot be read, or was refused.
	Failure sdk.Rel

	running *search
	resting bool
}

// Validate reads what no attribute changes.
func (p *GetMongo) Validate() error {
	err := errors.Join(p.validate(), checkDocument("Query", p.Query), checkDocument("Projection", p.Projection), checkDocument("Sort", p.Sort))
	if pattern, constant := p.DateFormat.Constant(); constant {
		if _, bad := java.CompileDatePattern(pattern); bad != nil {
			err = errors.Join(err, sdk.Invalid("Date Format", "is no pattern: %v", bad))
		}
	}
	return err
}

// Traits makes it query once a minute, unless the flow has a schedule.
func (p *GetMongo) Traits() sdk.Traits { return sdk.Traits{Period: time.Minute} }

// Poll reads on from where the last one ended, so that back pressure holds a large result back at the server.
func (p *GetMongo) Poll(ctx context.Context, tx *sdk.Tx) (err error) {
	if p.resting {
		p.resting = false // a poll without FlowFiles ends this scheduled time
		return nil
	}
	s := p.running
	if p.running = nil; s == nil {
		if s, err = p.search(ctx, nil); err != nil {
			return err
		}
	}
	create := func() *sdk.File { return tx.Receive(s.address, nil) }
	for made, bytes := 0, int64(0); s.more && made < filesPerPoll && bytes < documents.MaxBatchBytes; made++ {
		f, err := s.nextFile(ctx, create)
		if err != nil {
			closeCursor(ctx, s.cursor)
			return err
		}
		f.Route(p.Success)
		bytes += f.Size()
	}
	if p.resting = !s.more; s.more {
		p.running = s
	} else {
		p.finish(ctx, s, create)
	}
	tx.WakeAfter(0)
	return nil
}

// Transform runs the query of one input.
func (p *GetMongo) Transform(ctx context.Context, input *sdk.File) (sdk.Rel, error) {
	s, err := p.search(ctx, input)
	if err != nil {
		return p.Failure, err
	}
	create := func() *sdk.File {
		f := input.Fork()
		f.SetContent(nil)
		return f
	}
	for s.more {
		f, err := s.nextFile(ctx, create)
		if err != nil {
			closeCursor(ctx, s.cursor)
			return p.Failure, err
		}
		f.Route(p.Success)
	}
	p.finish(ctx, s, create)
	return p.Original, nil
}

func (p *GetMongo) finish(ctx context.Context, s *search, create func() *sdk.File) {
	if closeCursor(ctx, s.cursor); s.read == 0 && p.SendEmpty {
		f := create()
		f.SetAll(s.attributes)
		f.Route(p.Success)
	}
}

// Close ends a query that was not read to its end.
func (p *GetMongo) Close(ctx context.Context) error {
	if p.running != nil {
		closeCursor(ctx, p.running.cursor)
	}
	if err := p.Target.Close(ctx); err != nil {
		return fmt.Errorf("close the connection: %w", err)
	}
	return nil
}
