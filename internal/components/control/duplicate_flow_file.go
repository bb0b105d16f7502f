package control

import (
	"context"
	"strconv"

	"github.com/weirflow/weir/sdk"
)

const attrCopyIndex = "copy.index"

// DuplicateFlowFile sends each FlowFile on, followed by copies that share its content. It suits tests of load.
type DuplicateFlowFile struct {
	// How many copies follow the FlowFile. They have a copy.index from 1, and it has 0.
	Copies sdk.Expr[int] `prop:"Number of Copies" default:"100" min:"0" max:"1000000"`

	// The FlowFiles and their copies.
	Success sdk.Rel
}

// Traits keeps a batch, whose copies are all in memory, to some thousands of them.
func (p *DuplicateFlowFile) Traits() sdk.Traits {
	if copies, constant := p.Copies.Constant(); constant {
		return sdk.Traits{Batch: max(2048/(copies+2), 1)}
	}
	return sdk.Traits{Batch: 1}
}

func (p *DuplicateFlowFile) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	copies, err := p.Copies.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	for i := range copies {
		duplicate := f.Fork()
		duplicate.Set(attrCopyIndex, strconv.Itoa(i+1))
		duplicate.Route(p.Success)
	}
	f.Set(attrCopyIndex, "0")
	return p.Success, nil
}
