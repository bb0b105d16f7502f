package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/weirflow/weir/sdk"
)

const (
	maxCounters    = 10_000
	maxCounterName = 256
)

// UpdateCounter adds to one of the step's counters for each FlowFile. Counters are saved with the checkpoint, so a crash
// does not make one count twice.
type UpdateCounter struct {
	// The counter, of up to 256 bytes. A step can have 10,000 of them.
	Name sdk.Expr[string] `prop:"Counter Name" was:"counter-name"`
	// What to add, which may be negative.
	Delta sdk.Expr[int64] `prop:"Delta" was:"delta" default:"1"`

	// FlowFiles that were counted.
	Success sdk.Rel

	mu    sync.Mutex
	names map[string]bool
}

func (p *UpdateCounter) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	name, noName := p.Name.Eval(f)
	delta, noDelta := p.Delta.Eval(f)
	if err := cmp.Or(noName, noDelta); err != nil {
		return sdk.Rel{}, err
	}
	if err := p.admit(name); err != nil {
		return sdk.Rel{}, err
	}
	f.Tx().Count(strings.Clone(name), delta)
	return p.Success, nil
}

// admit keeps data from making counters without end, each of which is saved and shown for good.
func (p *UpdateCounter) admit(name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.names[name]:
		return nil
	case name == "":
		return fmt.Errorf("the Counter Name, %s, is empty", p.Name)
	case len(name) > maxCounterName:
		return fmt.Errorf("the Counter Name %.40q is longer than %d bytes", name, maxCounterName)
	case len(p.names) >= maxCounters:
		return fmt.Errorf("the step has %d counters, and no room for %q", maxCounters, name)
	case p.names == nil:
		p.names = map[string]bool{}
	}
	p.names[strings.Clone(name)] = true
	return nil
}
