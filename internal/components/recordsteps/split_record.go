package recordsteps

import (
	"context"
	"fmt"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// maxSplits bounds memory, since all parts of a FlowFile are made in one transaction.
const maxSplits = 2_000_000

// SplitRecord cuts a FlowFile into parts of so many records, in order. No cut falls inside a record.
//
// A tombstone keeps its place, and counts as a record towards the size of its part. A record that cannot be read or
// written goes to failure alone. fragment.index counts from 0. One FlowFile can give at most 2,000,000 parts.
type SplitRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader"`
	// Writes the parts.
	Writer record.WriterService `prop:"Record Writer"`
	recordstep.Scope
	// The most records in a part. With 1, each is written on its own, so JSON has no array around it.
	Size sdk.Expr[int] `prop:"Records Per Split" min:"1"`

	// The parts.
	Splits sdk.Rel
	// The FlowFile that was split, with fragment.identifier and fragment.count.
	Original sdk.Rel
	// A record or a FlowFile that could not be read or written, unchanged, with the reason in record.error.message.
	Failure sdk.Rel
}

// Transform splits one FlowFile.
func (p *SplitRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Run(ctx, f, p.Reader, func(pass *recordstep.Pass) (sdk.Rel, error) {
		size, err := p.Size.Eval(f)
		if err != nil {
			return p.Failure, err
		}
		parts, err := p.split(pass, size)
		if err == nil {
			f.SetAll(routeFragments(f, parts, p.Splits))
		}
		return p.Original, err
	})
}

func (p *SplitRecord) split(pass *recordstep.Pass, size int) (parts []*sdk.File, err error) {
	writer := p.Writer
	if size == 1 {
		writer = singles{writer}
	}
	var open *recordstep.Output
	closeOpen := func() error {
		kept, err := finish(open)
		if kept {
			parts = append(parts, open.File)
		}
		open = nil
		return err
	}
	err = pass.Each(func(r record.Record) error {
		if len(parts) == maxSplits {
			return fmt.Errorf("there are more than the limit of %d parts; split in two steps", maxSplits)
		}
		if open == nil {
			open = pass.Output(writer, pass.Schema)
		}
		if err := open.Write(r); err != nil || open.Written < size {
			return err
		}
		return closeOpen()
	})
	if err == nil && open != nil {
		err = closeOpen()
	}
	return parts, err
}

// singles writes each output as one record on its own, and not as a set of one.
type singles struct{ record.WriterService }

func (s singles) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	out.Single = true
	return s.WriterService.NewWriter(ctx, out)
}
