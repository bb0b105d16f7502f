package sdktest

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/sdk"
)

// ends is what the test shares with the steps before and after the component.
type ends struct {
	mu      sync.Mutex
	pending []File
	arrived []File
	seen    map[uint64]bool // deliveries, since a crash repeats some
}

func (e *ends) self() *ends { return e }

type endsService interface{ self() *ends }

// feed is the source of what the test puts in.
type feed struct {
	Ends    endsService `prop:"Ends"`
	Success sdk.Rel
}

func (*feed) Traits() sdk.Traits { return sdk.Traits{Period: 10 * time.Millisecond} }

func (p *feed) Poll(_ context.Context, tx *sdk.Tx) error {
	e := p.Ends.self()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, in := range e.pending {
		f := tx.Create()
		f.SetContent([]byte(in.Content))
		f.SetOrigins(in.Origins)
		for _, name := range slices.Sorted(maps.Keys(in.Attributes)) {
			f.Set(name, in.Attributes[name])
		}
		f.Route(p.Success)
	}
	e.pending = nil
	return nil
}

// collect is the sink of one relationship. It sees only what is durable, and that once.
type collect struct {
	Ends         endsService `prop:"Ends"`
	Relationship string      `prop:"Relationship"`
}

func (*collect) Traits() sdk.Traits { return sdk.Traits{DurableInput: true} }

func (p *collect) Send(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	e := p.Ends.self()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, f := range files {
		content, err := io.ReadAll(f.Content())
		if err != nil {
			return err
		}
		if !e.seen[f.DeliveryID()] {
			e.seen[f.DeliveryID()] = true
			e.arrived = append(e.arrived, File{
				Content: string(content), Attributes: maps.Collect(f.Attributes()), Origins: f.Origins(),
				Relationship: p.Relationship,
			})
		}
	}
	return nil
}
