// Package synthetic has a source and a sink that cost next to nothing, so that a benchmark sees only the engine.
package synthetic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/weirflow/weir/sdk"
)

// Size is the length of each FlowFile's content. It starts with its number, and the rest is random, so that
// compression cannot hide a write.
const Size = 300

// What the components log, for a benchmark to wait for.
const (
	AllDurable   = "every FlowFile is durable"
	FirstArrived = "the first FlowFile arrived"
	AllArrived   = "every FlowFile arrived, in order"
)

// Components returns the source and the sinks.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Source[Emit](), sdk.Sink[Absorb](), sdk.Sink[Tally]()}
}

// Number returns the place of a FlowFile among those emitted, from 0.
func Number(content []byte) int { return int(binary.BigEndian.Uint64(content)) }

// Emit makes numbered FlowFiles as fast as they are taken.
type Emit struct {
	Count int `prop:"Count"`

	Next    sdk.State[int] `state:"next"`
	Success sdk.Rel

	env    *sdk.Env
	random *rand.ChaCha8
}

func (p *Emit) Traits() sdk.Traits { return sdk.Traits{Period: time.Hour} }

func (p *Emit) Open(_ context.Context, env *sdk.Env) error {
	p.env, p.random = env, rand.NewChaCha8([32]byte{})
	return nil
}

func (p *Emit) Poll(_ context.Context, tx *sdk.Tx) error {
	const fetch = 1000
	next, _ := p.Next.Get(tx, "")
	count := min(fetch, p.Count-next)
	if count == 0 {
		return nil
	}
	data := make([]byte, count*Size)
	_, _ = p.random.Read(data) // it never fails
	for i := range count {
		content := data[i*Size:][:Size]
		binary.BigEndian.PutUint64(content, uint64(next+i))
		tx.Receive("synthetic:", content).Route(p.Success)
	}
	p.Next.Set(tx, "", next+count)
	tx.AfterDurable(next + count)
	return nil
}

func (p *Emit) Durable(_ context.Context, counts []int) error {
	if counts[len(counts)-1] == p.Count {
		p.env.Log().Info(AllDurable)
	}
	return nil
}

// Absorb takes what Emit made, and halts the flow if one is missing or out of order.
type Absorb struct {
	Count int `prop:"Count"`
	// The most FlowFiles a second, or 0 for no limit.
	Rate int `prop:"Rate" default:"0"`
	// Whether to act as a server that is down.
	Down bool `prop:"Down" default:"false"`

	Next    sdk.State[int] `state:"next"`
	Success sdk.Rel
}

func (p *Absorb) Send(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
	if p.Down {
		return sdk.Transient(errors.New("the sink is down"))
	}
	next, _ := p.Next.Get(tx, "")
	if next == 0 {
		tx.Env().Log().Info(FirstArrived)
	}
	for _, f := range files {
		content, err := f.Bytes()
		if err != nil {
			return err
		}
		if got := Number(content); got != next {
			return sdk.Halt(fmt.Errorf("FlowFile %d arrived in place of %d", got, next))
		}
		next++
	}
	p.Next.Set(tx, "", next)
	if p.Rate > 0 {
		time.Sleep(time.Duration(len(files)) * time.Second / time.Duration(p.Rate))
	}
	if next == p.Count {
		tx.Env().Log().Info(AllArrived)
	}
	return nil
}
