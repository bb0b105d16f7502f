package synthetic

import (
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/sdk"
)

// AllTallied is what Tally logs at the end.
const AllTallied = "every FlowFile arrived, once"

// Tally takes numbered FlowFiles in any order, and halts the flow if one comes twice.
type Tally struct {
	Count int `prop:"Count"`
	// Whether to act as a server that is down.
	Down bool `prop:"Down" default:"false"`

	Success sdk.Rel

	seen    []bool
	arrived int
}

func (p *Tally) Open(context.Context, *sdk.Env) error {
	p.seen = make([]bool, p.Count)
	return nil
}

func (p *Tally) Send(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	if p.Down {
		return sdk.Transient(errors.New("the sink is down"))
	}
	for _, f := range files {
		content, err := f.Bytes()
		if err != nil {
			return err
		}
		if len(content) != Size || Number(content) >= p.Count || p.seen[Number(content)] {
			return sdk.Halt(fmt.Errorf("a FlowFile came twice, or was never sent: %.8x", content))
		}
		p.seen[Number(content)] = true
	}
	if p.arrived += len(files); p.arrived == p.Count {
		tx.Env().Log().Info(AllTallied)
	}
	return nil
}
