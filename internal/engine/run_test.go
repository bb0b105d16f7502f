package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/sdk"
)

func TestUntilIdleEndsWithAllDeliveredAndAcknowledged(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", numbers(500)...), r.sink("out")
		r.hops("in", 3, "out")
		r.generator("endless")
		once := r.sink("once")
		r.chain("endless", "once")
		r.finish()
		holds(r, "delivered", out.all(), numbers(500)...)
		same(r, "acknowledged, and generated", []int{in.acknowledged(), once.len()}, []int{500, 1})
		totals := r.status("hop1").Totals
		same(r, "totals", []int64{totals.In, totals.Out, totals.BytesIn, totals.BytesOut}, []int64{500, 500, 1390, 1390})
		r.finish()
		same(r, "delivered after a second run", out.len(), 500)
	})
}

func TestUntilIdleWaitsForASourceThatStillHasLag(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out, start := r.source("in", "late"), r.sink("out"), time.Now()
		in.poll = func(ctx context.Context, tx *sdk.Tx, state *sdk.State[int]) error {
			if time.Since(start) < time.Second {
				tx.Env().SetLag(1)
				return nil
			}
			tx.Env().SetLag(0)
			return in.read(ctx, tx, state)
		}
		r.chain("in", "out")
		r.finish()
		holds(r, "delivered", out.all(), "late")
	})
}

func TestUntilIdleNamesTheStepThatKeepsItFromFinishing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(500)...)
		r.sink("out")
		r.step("out").Disabled = true
		r.hops("in", 2, "out").Limit = 100
		err := r.tryFinish()
		r.mustFail(err, "out is disabled, with 100 queued before it")
		same(r, "it is ErrStuck", errors.Is(err, engine.ErrStuck), true)
	})
}

func TestAStepThatWaitsOnlyForMemoryIsNotStuck(t *testing.T) {
	withRig(t, func(r *rig) {
		r.options.Memory = 4 << 10
		r.source("in", numbers(3)...).perPoll = 1
		// Its failures are kept in memory until the next checkpoint, and come as it makes room for the source.
		r.add("out", sinkType, &script{batch: func(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
			time.Sleep(time.Second)
			files[0].SetContent(make([]byte, 8<<10))
			files[0].Fail(errors.New("refused"))
			return nil
		}})
		r.chain("in", "out").Limit = 1
		r.onCommit(func(*store.Checkpoint) error {
			time.Sleep(time.Millisecond)
			return nil
		})
		r.finish()
		same(r, "failed", r.Status().Errors, 3)
	})
}

func TestARunGivesUpOnALastingFaultOnlyIfToldTo(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a")
		out := r.sink("out")
		_, up := out.deliveries()
		r.chain("in", "out")
		start := time.Now()
		r.mustFail(r.tryFinish(), "out: gave up after 1m0s: the server is down")
		within(r, "seconds waited", int(time.Since(start).Seconds()), 60, 65)

		r.start()
		r.pass(time.Hour)
		status := r.status("out")
		same(r, "the sink", []any{status.Condition, status.Detail, r.Status().Bottleneck}, []any{engine.Failing, "the server is down", "out"})
		up.Store(true)
		r.pass(5 * time.Second)
		holds(r, "delivered", out.all(), "a")
	})
}

func TestAHaltStopsTheFlowAndLeavesItsFlowFileQueued(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b", "c")
		step, _ := failing(1, sdk.Halt(errors.New("there is a gap")))
		r.transform("step", step)
		out := r.sink("out")
		r.chain("in", "step", "out")
		r.start()
		r.mustFail(r.end(), "step: there is a gap")
		same(r, "queued", r.queued("step"), 2)
		r.finish()
		holds(r, "delivered", out.all(), "a!", "b!", "c!")
	})
}

func TestRunNeedsAPlanAndRunsOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.must(r.tryOpen())
		r.mustFail(r.Run(r.Context(), engine.RunOptions{}), "no flow has been loaded")
		r.source("in")
		r.start()
		r.mustFail(r.Run(r.Context(), engine.RunOptions{}), "running already")
	})
}

// The fake clock fails a test whose goroutines outlive it, so this one has every kind of them busy at the stop.
func TestACleanStopLeavesNoGoroutineAndRepeatsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(300)...)
		r.transform("slow", taking(10*time.Millisecond)).Workers = 3
		out := r.sink("out")
		r.chain("in", "slow").Expire = time.Hour
		r.chain("slow", "out")
		r.transform("opening", &script{open: func(context.Context, *sdk.Env) error { return errDown }})
		for out.len() < 300 {
			r.start()
			r.pass(150 * time.Millisecond)
			r.stop()
			r.reopen()
		}
		r.must(r.Close())
		r.Engine = nil
		holds(r, "delivered", out.all(), numbers(300)...)
	})
}
