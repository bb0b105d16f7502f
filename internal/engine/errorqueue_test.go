package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

func everything(engine.Entry) bool { return true }

// checking fails what starts with "bad", until mended is set.
func checking() (s *script, mended *atomic.Bool) {
	mended = &atomic.Bool{}
	return each(func(f *sdk.File) (sdk.Rel, error) {
		if f.Set("edited", "yes"); strings.HasPrefix(text(f), "bad") && !mended.Load() {
			return failure, errors.New("refused")
		}
		return success, nil
	}), mended
}

func TestAFailureWithNoRouteIsKeptWholeWithItsReason(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "bad", "b").decorate = func(f *sdk.File) { f.Set("offset", "7") }
		check, _ := checking()
		r.transform("check", check)
		out := r.sink("out")
		r.chain("in", "check", "out")
		r.finish()
		holds(r, "delivered", out.all(), "a", "b")
		r.reopen()
		holds(r, "errors", r.failures(), "bad: refused")
		r.must(r.Errors(r.Context(), func(e engine.Entry) error {
			why := e.File.Failure
			same(r, "the failure", []any{why.Step, why.Relationship, why.Time.Equal(time.Now())}, []any{"check", "failure", true})
			holds(r, "attributes", e.File.Attributes.Flatten(), flowfile.Attribute{Name: "offset", Value: "7"})
			return nil
		}))
	})
}

func TestNothingIsDroppedSilently(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "forgotten", "fork", "unrouted", "failed", "held", "dropped")
		r.transform("careless", each(func(f *sdk.File) (to sdk.Rel, _ error) {
			switch text(f) {
			case "fork":
				f.Fork()
				return other, nil
			case "unrouted":
				return success, nil
			case "failed":
				return failure, nil
			case "held":
				f.Hold("bin")
			case "dropped":
				f.Drop()
			}
			return to, nil
		}))
		r.chain("in", "careless")
		r.finish()
		holds(r, "errors", r.failures(),
			"forgotten: the component neither routed nor dropped this FlowFile",
			"fork: the component neither routed nor dropped this FlowFile",
			`unrouted: routed to "success", which has no route`,
			`failed: routed to "failure"`,
			"held: a Transform cannot hold a FlowFile")
	})
}

func TestRoutesToDropAndErrors(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "bad")
		check, _ := checking()
		r.transform("check", check)
		out := r.sink("out")
		r.chain("in", "check", "out")
		r.route("check", success, plan.Errors)
		r.route("check", failure, plan.Drop)
		r.finish()
		holds(r, "delivered", out.all(), "a")
		holds(r, "errors", r.failures(), `a: routed to "success"`)
	})
}

func TestErrorsCanBeRetriedOrDroppedWhileTheFlowIsDown(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "bad1", "bad2", "bad3")
		check, mended := checking()
		r.transform("check", check)
		out := r.sink("out")
		r.chain("in", "check", "out")
		r.finish()
		r.reopen()
		dropped, err := r.DropErrors(r.Context(), func(e engine.Entry) bool { return string(e.File.Content.Data) == "bad2" })
		r.must(err)
		retried, err := r.RetryErrors(r.Context(), everything)
		r.must(err)
		same(r, "dropped and retried", []int{dropped, retried}, []int{1, 2})
		r.powerOff()
		mended.Store(true)
		r.finish()
		holds(r, "delivered", out.all(), "bad1", "bad3")
		holds(r, "errors", r.failures())
	})
}

func TestRetryingWhileTheFlowRunsTriesEachEntryOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", slices.Repeat([]string{"bad"}, 3000)...)
		check, _ := checking()
		r.transform("check", check)
		r.chain("in", "check")
		r.start()
		r.pass(time.Minute)
		retried, err := r.RetryErrors(r.Context(), everything)
		r.must(err)
		r.pass(0)
		same(r, "retried, failed and kept", []int64{int64(retried), r.status("check").Failed, r.Status().Errors}, []int64{3000, 6000, 3000})
	})
}

func TestASourcesOwnFailureIsRetriedWhileItWaitsForData(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a").decorate = func(f *sdk.File) { f.Fail(errors.New("unreadable")) }
		out := r.sink("out")
		r.chain("in", "out")
		r.start()
		_, err := r.RetryErrors(r.Context(), everything)
		r.must(err)
		r.pass(0)
		holds(r, "delivered", out.all(), "a")
		same(r, "the source's last error", r.status("in").LastError, "unreadable")
	})
}

func TestAnErrorWhoseStepIsGoneStays(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "bad")
		check, _ := checking()
		r.transform("check", check)
		r.chain("in", "check")
		r.finish()
		r.remove("check")
		r.apply()
		_, err := r.RetryErrors(r.Context(), everything)
		r.mustFail(err, "1 entries stay")
		holds(r, "errors", r.failures(), "bad: refused")
	})
}

func TestTheFlowPausesAtAnErrorCountAndStaysPaused(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.PauseAtErrors = 2
		in := r.source("in", "bad", "a")
		check, _ := checking()
		r.transform("check", check)
		out := r.sink("out")
		r.chain("in", "check", "out")
		r.start()
		in.publish("bad")
		r.pass(time.Second)
		in.publish("b")
		r.pass(time.Second)
		same(r, "read while paused", r.status("in").Out, 3)
		r.powerOff()
		r.mustFail(r.tryFinish(), "cannot finish: in is paused (the error queue holds 2, and the limit is 2)")
		r.must(r.Resume(r.Context(), ""))
		r.finish()
		holds(r, "delivered", out.all(), "a", "b")
	})
}

func TestTheFlowPausesAtAnErrorRate(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.PauseAtRate = 3
		in := r.source("in")
		check, _ := checking()
		r.transform("check", check)
		r.chain("in", "check")
		r.start()
		for range 10 {
			in.publish("bad")
			r.pass(31 * time.Second)
		}
		same(r, "paused below the rate", r.Status().Paused, "")
		in.publish("bad", "bad")
		r.pass(0)
		same(r, "paused", r.Status().Paused, "3 errors came within 1m0s, and the limit is 3")
	})
}

func TestAPanicFailsItsBatchAndNotTheProcess(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a", "transform", "b")
		in.close = func(context.Context) error { panic("in Close") }
		acknowledge := in.durable
		var calls atomic.Int64
		in.durable = func(ctx context.Context, notes []int) error {
			if calls.Add(1) == 1 {
				panic("in Durable")
			}
			return acknowledge(ctx, notes)
		}
		r.transform("step", each(func(f *sdk.File) (sdk.Rel, error) {
			if text(f) == "transform" {
				panic("in Transform")
			}
			return success, nil
		})).Workers = 3
		out := r.sink("out")
		out.before(func(_ context.Context, files []*sdk.File) error {
			if len(files) == 2 {
				panic("in Send")
			}
			return nil
		})
		r.chain("in", "step", "out")
		r.start()
		in.publish("c")
		r.pass(time.Second)
		r.stop()
		holds(r, "delivered", out.all(), "c")
		holds(r, "errors", r.failures(), "transform: the component panicked: in Transform",
			"a: the component panicked: in Send", "b: the component panicked: in Send")
		same(r, "acknowledged", in.acknowledged(), 4)
		r.mustFail(errors.New(r.logged()), "errorqueue_test.go") // the stack
	})
}

func TestSecretsStayOutOfReasonsLogsAndErrors(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "fail", "halt")
		r.transform("step", each(func(f *sdk.File) (sdk.Rel, error) {
			err := errors.New("cannot log in with hunter2000")
			if text(f) == "halt" {
				err = sdk.Halt(err)
			}
			return failure, err
		}))
		r.set("step", "Secret", "hunter2000")
		r.chain("in", "step")
		err := r.tryFinish()
		r.mustFail(err, "cannot log in")
		for _, shown := range []string{err.Error(), r.logged(), r.failures()[0], r.status("step").LastError} {
			if strings.Contains(shown, "hunter") || !strings.Contains(shown, "cannot log in") {
				r.Errorf("shown: %s", shown)
			}
		}
	})
}
