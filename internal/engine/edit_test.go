package engine_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/sdk"
)

// watch records the script's openings and closings.
func (s *script) watch(name string, events *list[string]) *script {
	s.open = func(context.Context, *sdk.Env) error {
		events.add("open " + name)
		return nil
	}
	s.close = func(context.Context) error {
		events.add("close " + name)
		return nil
	}
	return s
}

func TestOneStepStopsStartsAndIsReplacedWhileTheRestRuns(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		in, out := r.source("in", "a"), r.sink("out")
		in.watch("in", &events)
		out.watch("out", &events)
		r.transform("step", (&script{}).watch("step", &events))
		r.chain("in", "step", "out")
		r.start()
		r.must(r.Stop("step"))
		in.publish("b")
		r.pass(time.Second)
		same(r, "queued and acknowledged", []int{r.queued("step"), in.acknowledged()}, []int{1, 2})
		r.release("step")
		r.set("step", "Version", "2")
		r.apply()
		in.publish("c")
		r.pass(0)
		holds(r, "delivered", out.all(), "a", "b", "c")
		holds(r, "events after the start", events.all()[3:], "close step", "open step", "close step", "open step")
		r.mustFail(r.Stop("stpe"), `no step "stpe"; did you mean "step"?`)
	})
}

func TestAConnectionChangesWhileItsSourceWaitsForData(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		in, old, fresh := r.source("in", "a"), r.sink("old"), r.sink("new")
		in.watch("in", &events)
		r.chain("in", "old")
		r.start()
		r.remove("old")
		r.chain("in", "new")
		r.apply()
		in.publish("b")
		r.pass(0)
		same(r, "delivered", [][]string{old.all(), fresh.all()}, [][]string{{"a"}, {"b"}})
		holds(r, "events", events.all(), "open in")
		same(r, "the log", r.logged(), "")
	})
}

func TestARaisedLimitTakesEffectAtOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(100)...).perPoll = 1
		r.sink("out")
		r.chain("in", "out").Limit = 5
		r.hold("out")
		r.start()
		r.plan.Connections[0].Limit = 20
		r.apply()
		r.pass(0)
		same(r, "queued", r.queued("out"), 20)
	})
}

func TestAPausedStepStaysOpenAndTakesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		var events list[string]
		in, out := r.source("in"), r.sink("out")
		in.watch("in", &events)
		r.chain("in", "out")
		r.start()
		r.must(r.Pause(r.Context(), "in"))
		r.must(r.Pause(r.Context(), ""))
		r.must(r.Resume(r.Context(), ""))
		r.pass(0)
		in.publish("a")
		r.pass(time.Hour)
		holds(r, "delivered while paused", out.all())
		r.must(r.Resume(r.Context(), "in"))
		r.pass(0)
		holds(r, "delivered", out.all(), "a")
		holds(r, "events", events.all(), "open in")
	})
}

func TestAPlanThatWouldOrphanQueuesOrStateIsRefused(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", "a", "b"), r.sink("out")
		r.chain("in", "out")
		r.hold("out")
		r.start()
		whole := r.plan
		r.plan.Steps, r.plan.Connections = slices.Clone(whole.Steps[1:]), nil
		err := r.tryApply(false)
		r.mustFail(err, "no place for 2 FlowFiles queued on in (success) → out, or for the saved state of in")
		if _, ok := errors.AsType[*engine.OrphanError](err); !ok {
			r.Fatalf("the error is a %T", err)
		}
		in.publish("c")
		r.pass(0)
		same(r, "queued, as the old plan runs on", r.queued("out"), 3)

		r.must(r.tryApply(true))
		r.stop()
		r.reopen()
		r.plan = whole
		r.apply()
		same(r, "queued and state", []int{r.queued("out"), len(r.State()), out.len()}, []int{0, 0, 0})
	})
}

func TestAnInvalidPlanChangesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in"), r.sink("out")
		r.chain("in", "out")
		r.start()
		r.set("out", "Version", "two")
		r.mustFail(r.tryApply(false), `out: "Version"`)
		in.publish("a")
		r.pass(0)
		holds(r, "delivered", out.all(), "a")
	})
}

func TestRemovingAQueueThatJustEmptiedLosesNothingIfTheStoreThenFails(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.Checkpoint = time.Hour
		r.source("in", "a")
		r.transform("step", &script{})
		out := r.sink("out")
		r.chain("in", "step", "out")
		r.hold("step")
		r.hold("out")
		r.start()
		r.must(r.Sync(r.Context()))
		r.must(r.Stop("in"))
		r.release("step")
		r.plan.Connections = r.plan.Connections[1:]
		var fail atomic.Bool
		r.onCommit(func(c *store.Checkpoint) error {
			if len(c.Segments) > 0 && fail.Swap(false) {
				return syscall.EIO
			}
			return nil
		})
		fail.Store(true)
		r.mustFail(errors.Join(r.tryApply(false), r.Sync(r.Context())), syscall.EIO.Error())
		r.pass(time.Minute)
		r.release("out")
		holds(r, "delivered", out.all(), "a")
	})
}

func TestAStoppingStepGetsItsGraceAndThenItsInputStaysQueued(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(16)...)
		r.transform("slow", taking(4*time.Second))
		out := r.sink("out")
		r.chain("in", "slow", "out")
		r.start()
		stopping := time.Now()
		r.must(r.Stop("slow"))
		same(r, "time to stop", time.Since(stopping), 12*time.Second)
		same(r, "still queued", r.queued("slow"), 13)
		r.release("slow")
		r.pass(time.Minute)
		holds(r, "delivered", out.all(), numbers(16)...)
	})
}
