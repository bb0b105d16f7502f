package recordsteps

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// PartitionRecord sorts a FlowFile's records into one FlowFile for each combination of values.
//
// Records keep their order within a partition, and partitions leave in the order of their first records. A tombstone
// follows the earlier records of its key; those with none leave first, in a FlowFile of their own. A record that cannot
// be read, evaluated or written goes to failure alone. One FlowFile can give at most 10,000 partitions.
type PartitionRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes the partitions.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	recordstep.Scope
	// Each value is a RecordPath to partition by. Where it selects one plain value that is not null, the partition gets
	// that as an attribute of the property's name.
	Paths sdk.Dynamic[sdk.Expr[recordpath.Path]]

	// The partitions.
	Success sdk.Rel
	// The FlowFile that was partitioned.
	Original sdk.Rel
	// A record or a FlowFile that could not be partitioned, unchanged, with the reason in record.error.message.
	Failure sdk.Rel
}

// Validate asks for something to partition by.
func (p *PartitionRecord) Validate() error {
	if len(p.Paths) == 0 {
		return errors.New("there is nothing to partition by; add a property such as country: /address/country")
	}
	return nil
}

// Transform partitions one FlowFile.
func (p *PartitionRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (sdk.Rel, error) {
		paths := make([]sdk.Named[recordpath.Path], len(p.Paths))
		for i, each := range p.Paths {
			path, err := each.Value.Eval(f)
			if err != nil {
				return p.Failure, err
			}
			paths[i] = sdk.Named[recordpath.Path]{Name: each.Name, Value: path}
		}
		sorter := newPartitioner(pass, p.Writer, paths, f.Origins())
		if err := pass.Each(sorter.add); err != nil {
			return p.Failure, err
		}
		parts, err := sorter.close()
		if err == nil {
			routeFragments(f, parts, p.Success)
		}
		return p.Original, err
	})
}
