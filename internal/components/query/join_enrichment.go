package query

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// overflow is how many times Maximum Number of Bins may wait. NiFi puts the excess back in its queue. Here that
	// would hold up the partners behind it, and a slow enrichment easily has one full queue of originals waiting.
	overflow = 3
	// largestInMemory is the size past which the engine keeps content on disk.
	largestInMemory = 4 << 20
)

// JoinEnrichment joins the records of the two FlowFiles that ForkEnrichment made.
//
// The first of a pair waits for the other, also across a restart. The result has the attributes that both agree on.
// Expressions see the attributes of both, and the enrichment's where they differ.
type JoinEnrichment struct {
	// Reads the original.
	OriginalReader record.ReaderService `prop:"Original Record Reader"`
	// Reads the enrichment.
	EnrichmentReader record.ReaderService `prop:"Enrichment Record Reader"`
	// Writes the joined records.
	Writer record.WriterService `prop:"Record Writer"`
	// Wrapper and Insert Enrichment Fields pair records by their order. Wrapper puts each pair in the fields original
	// and enrichment of a new record, and the other adds the enrichment's fields to the original.
	Strategy string `prop:"Join Strategy" default:"Wrapper" values:"Wrapper|SQL|Insert Enrichment Fields"`
	// One SELECT over the tables original and enrichment. A ${...} within quotes stays text.
	SQL sdk.Expr[string] `prop:"SQL" default:"SELECT original.*, enrichment.* \nFROM original \nLEFT OUTER JOIN enrichment \nON original.id = enrichment.id" when:"Join Strategy=SQL"`
	// The fewest digits that a computed decimal has in the result's schema. It gets more where its values need them.
	Precision sdk.Expr[int] `prop:"Default Decimal Precision" was:"dbf-default-precision" default:"10" when:"Join Strategy=SQL"`
	// The fewest of those digits that follow the point. No value is rounded to fit.
	Scale sdk.Expr[int] `prop:"Default Decimal Scale" was:"dbf-default-scale" default:"0" when:"Join Strategy=SQL"`
	// The longest that the query may take for one pair.
	TimeLimit time.Duration `prop:"Query Time Limit" default:"10 min" min:"1 ms" when:"Join Strategy=SQL"`
	// The records within each original that take the enrichment's fields. If it selects none, nothing is added.
	Path sdk.Expr[recordpath.Path] `prop:"Insertion Record Path" default:"/" when:"Join Strategy=Insert Enrichment Fields"`
	// How many FlowFiles are expected to wait for their partners. Past three times this, the oldest go to timeout.
	MaxBins int `prop:"Maximum Number of Bins" was:"Maximum number of Bins" default:"10000" min:"1" max:"100000000"`
	// The most content that may wait in memory. Past it, the oldest FlowFiles go to timeout.
	MaxHeld sdk.Size `prop:"Maximum Held Size" default:"2 GB" min:"1 B"`
	// How long a FlowFile waits for its partner. The wait starts again after a restart.
	Timeout time.Duration `prop:"Timeout" default:"10 min" min:"1 ms"`

	// The joined records.
	Joined sdk.Rel
	// Both FlowFiles of a pair that was joined.
	Original sdk.Rel
	// A FlowFile whose partner did not come in time.
	TimedOut sdk.Rel `rel:"timeout"`
	// Both FlowFiles of a pair that could not be joined, with the reason in record.error.message.
	Failure sdk.Rel

	statement *statement
	shapes    *shape.Cache
	running   running
}

// Validate compiles the query.
func (p *JoinEnrichment) Validate() (err error) {
	p.shapes = shape.NewCache()
	if path, constant := p.Path.Constant(); p.Strategy == "Insert Enrichment Fields" && constant && path.Computed() {
		return sdk.Invalid("Insertion Record Path", "must select records, and this computes a value")
	}
	if p.Strategy != "SQL" {
		return nil
	}
	p.statement, err = newStatement("SQL", p.SQL, "original", "enrichment")
	return errors.Join(err, checkDecimals(p.Precision, p.Scale))
}

// Traits asks for one worker, so that both FlowFiles of a pair reach the same bins.
func (p *JoinEnrichment) Traits() sdk.Traits { return sdk.Traits{OneWorker: true} }

// Close closes the temporary databases.
func (p *JoinEnrichment) Close(context.Context) error { return p.running.pool.Close() }

// Process holds each FlowFile under its group's id, and joins a group once it has two.
func (p *JoinEnrichment) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		group := f.Get(groupAttribute)
		if group == "" || !hasRole(f, originalRole) && !hasRole(f, enrichmentRole) {
			fail(fmt.Errorf("it lacks the %s or the %s that ForkEnrichment sets", groupAttribute, roleAttribute), f)
			continue
		}
		if f.Hold(group).Count < 2 {
			continue
		}
		pair := tx.Release(group)
		switch err := p.join(ctx, tx, pair); {
		case ctx.Err() != nil, sdk.IsTransient(err), sdk.IsHalt(err):
			return errors.Join(err, ctx.Err())
		case err != nil:
			fail(err, pair...)
		default:
			pair[0].Route(p.Original)
			pair[1].Route(p.Original)
		}
	}
	p.expire(tx)
	return nil
}

func hasRole(f *sdk.File, role string) bool { return strings.EqualFold(f.Get(roleAttribute), role) }

func fail(err error, files ...*sdk.File) {
	for _, f := range files {
		f.Set(recordstep.ErrorAttribute, err.Error())
		f.Fail(err)
	}
}

func inMemory(bin sdk.Bin) sdk.Size {
	if bin.Bytes > largestInMemory {
		return 0
	}
	return sdk.Size(bin.Bytes)
}

// expire makes room by letting the oldest go, and never by refusing input, which could keep out the very partners
// that would empty the bins.
func (p *JoinEnrichment) expire(tx *sdk.Tx) {
	bins := tx.Bins()
	var held sdk.Size
	for _, bin := range bins {
		held += inMemory(bin)
	}
	for i, bin := range bins {
		switch left := p.Timeout - time.Since(bin.Since); {
		case left <= 0, tx.Flushing():
		case len(bins)-i > overflow*p.MaxBins, held > p.MaxHeld:
			p.running.warnOnce(tx, "too many FlowFiles wait for their partners, so the oldest go to timeout early; "+
				"raise Maximum Number of Bins or Maximum Held Size, or lower the limits of the enrichment's queues")
		default:
			tx.WakeAfter(left)
			return
		}
		held -= inMemory(bin)
		for _, f := range tx.Release(bin.Name) {
			f.Route(p.TimedOut)
		}
	}
}
