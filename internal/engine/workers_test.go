package engine_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
)

// numberer replaces each FlowFile's content with a number that it works out from its state.
type numberer struct {
	Way     string         `prop:"Way"`
	Numbers sdk.State[int] `state:"numbers"`
	Success sdk.Rel
}

func (p *numberer) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	tx, n := f.Tx(), 0
	switch own := text(f); p.Way {
	case "one key":
		n, _ = p.Numbers.Get(tx, "")
		p.Numbers.Set(tx, "", n+1)
	case "the key of the one before":
		n, _ = p.Numbers.Get(tx, own)
		p.Numbers.Set(tx, strconv.Itoa(number(own)+1), n+1)
	case "all keys":
		n = len(p.Numbers.All(tx))
		p.Numbers.Set(tx, own, 0)
	case "a key of its own":
		n, _ = p.Numbers.Get(tx, own)
		n += number(own)
		p.Numbers.Set(tx, own, n)
	}
	f.SetContent([]byte(strconv.Itoa(n)))
	return p.Success, nil
}

func (p *numberer) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		_, _ = p.Transform(ctx, f)
	}
	return nil
}

func (r *rig) numberer(c sdk.Component, way, key string) *table {
	r.source("in", numbers(200)...)
	step := r.add("number", c, &script{})
	step.Config.Properties, step.Workers, step.Key = nil, 4, key
	r.set("number", "Way", way)
	out := r.sink("out")
	r.chain("in", "number", "out")
	return out
}

func TestWorkersThatShareStateGiveWhatOneWorkerWould(t *testing.T) {
	for _, way := range []string{"one key", "the key of the one before", "all keys", "a key of its own"} {
		for _, key := range []string{"", "${uuid}"} {
			t.Run(fmt.Sprint(way, key), func(t *testing.T) {
				withRig(t, func(r *rig) {
					out := r.numberer(sdk.Transform[numberer](), way, key)
					r.finish()
					holds(r, "delivered", out.all(), numbers(200)...)
					same(r, "down to one worker", strings.Contains(r.logged(), "goes on with one"), way != "a key of its own")
				})
			})
		}
	}
}

func TestASinkWhoseWorkersShareStateHaltsAndLosesNoChange(t *testing.T) {
	withRig(t, func(r *rig) {
		out := r.numberer(sdk.Sink[numberer](), "one key", "${uuid}")
		r.mustFail(r.tryFinish(), "give the step one worker")
		r.step("number").Workers = 1
		r.finish()
		holds(r, "delivered", out.all(), numbers(200)...)
	})
}
