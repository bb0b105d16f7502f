package merge

import (
	"cmp"
	"context"
	"errors"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// MergeRecord makes one FlowFile of the records of many.
//
// Inferred records of any shape share a bin, and keep all their fields. Those of different declared schemas do not.
// A bad record fails alone. With the Failure Scope flowfile, one that cannot be read fails its FlowFile, and one that
// cannot be written its bin. Tombstones and origins keep their places. Bins survive a restart.
type MergeRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes the merged records. Its expressions see the attributes that the merge keeps.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	recordstep.Scope
	Binning
	// The name of an attribute. FlowFiles share a bin only if they have the same value of it.
	Correlation string `prop:"Correlation Attribute Name,optional" was:"correlation-attribute-name" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The fewest records that a bin waits for. Tombstones count.
	MinRecords int `prop:"Minimum Number of Records,env" was:"min-records" default:"1" min:"1" when:"Merge Strategy=Bin-Packing Algorithm"`
	// A bin that has reached its minimums is merged at this many records. Its last FlowFile is not cut, so it may have more.
	MaxRecords int `prop:"Maximum Number of Records,env" was:"max-records" default:"1000" min:"1" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The least input that a bin waits for.
	MinSize sdk.Size `prop:"Minimum Bin Size" was:"min-bin-size" default:"0 B" when:"Merge Strategy=Bin-Packing Algorithm"`
	// A bin that has reached its minimums is merged at this much input.
	MaxSize sdk.Size `prop:"Maximum Bin Size,optional" was:"max-bin-size" min:"1 B" when:"Merge Strategy=Bin-Packing Algorithm"`
	// The most bins that stay open. Past it the oldest is merged early; fragments that are not complete fail.
	MaxBins int `prop:"Maximum Number of Bins" was:"max.bin.count" default:"10" min:"1"`

	bins *bins
}

func (p *MergeRecord) Validate() error {
	return errors.Join(
		ordered("Minimum Number of Records", p.MinRecords, "Maximum Number of Records", p.MaxRecords),
		ordered("Minimum Bin Size", p.MinSize, "Maximum Bin Size", p.MaxSize))
}

func (p *MergeRecord) Open(context.Context, *sdk.Env) error {
	p.bins = p.newBins(p.MaxBins, p.MinSize)
	return nil
}

func (p *MergeRecord) Process(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	return p.bins.process(ctx, tx, files, p)
}

func (p *MergeRecord) offer(c *call, f *sdk.File) error {
	if p.defragments() {
		return c.offerFragment(f, false)
	}
	var schema string
	records, usable, err := p.Survey(c.ctx, f, p.Reader, func(r record.Record) {
		if schema == "" && r.Schema != nil {
			schema = cmp.Or(r.Schema.Avro, r.Schema.Name) // an inferred one has neither
		}
	})
	if !usable {
		return err
	}

	// Bins side by side would let a later message of a stream, or of a correlation value, overtake an earlier one.
	name := correlation(f, p.Correlation)
	if p.Correlation == "" && len(f.Origins()) == 0 && schema != "" {
		name = schema
	}
	if open := c.byName[name]; open != nil && open.schema != "" && schema != "" && open.schema != schema {
		if err := c.close(open, schemaChanged); err != nil {
			return err
		}
	}

	b := c.hold(name, f)
	b.records, b.schema = b.records+records, cmp.Or(b.schema, schema)
	switch {
	case b.records < p.MinRecords || b.bytes < int64(p.MinSize):
	case b.records >= p.MaxRecords:
		return c.close(b, maxCountReached)
	case p.MaxSize > 0 && b.bytes >= int64(p.MaxSize):
		return c.close(b, maxBytesReached)
	default:
		c.markReady(b)
	}
	return nil
}

func (p *MergeRecord) merge(c *call, files []*sdk.File, why reason) (merged *sdk.File, parts []*sdk.File, err error) {
	merged = c.join(files)
	allBad, err := p.Merge(c.ctx, merged, files, p.Reader, p.Writer)
	if allBad {
		merged.Drop()
		return nil, files, nil
	}
	merged.Set(attrCompletionReason, why.sentence)
	return merged, files, err
}
