package content

import (
	"context"

	"github.com/weirflow/weir/sdk"
)

// ModifyBytes takes bytes off the start and the end of the content, without copying the rest.
//
// Content that is shorter than the two together becomes empty.
type ModifyBytes struct {
	// How much to take off the start.
	Start sdk.Expr[sdk.Size] `prop:"Start Offset" default:"0 B"`
	// How much to take off the end.
	End sdk.Expr[sdk.Size] `prop:"End Offset" default:"0 B"`
	// Empties the content, whatever the offsets are.
	RemoveAll bool `prop:"Remove All Content" default:"false"`

	// FlowFiles with what is left.
	Success sdk.Rel
}

func (p *ModifyBytes) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	if p.RemoveAll {
		f.SetContent(nil)
		return p.Success, nil
	}
	start, err := p.Start.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	end, err := p.End.Eval(f)
	if err != nil {
		return sdk.Rel{}, err
	}
	if left := max(f.Size()-int64(start), 0) - int64(end); left <= 0 {
		f.SetContent(nil) // a slice would keep the old content on disk
	} else if left < f.Size() {
		f.Slice(int64(start), left)
	}
	return p.Success, nil
}
