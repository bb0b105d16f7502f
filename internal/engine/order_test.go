package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

var errDown = sdk.Transient(errors.New("the server is down"))

func TestPrioritizers(t *testing.T) {
	// Each is name:priority. They are made in the order a to f, and arrive in the order b, d, f, a, c, e.
	messages := []string{"a:10", "b:9", "c:x", "d", "e:9", "f:-1"}
	for want, prioritizers := range map[string][]plan.Prioritizer{
		"bdface": {plan.FIFO, plan.Newest},
		"abcdef": {plan.Oldest},
		"fedcba": {plan.Newest},
		"fbeacd": {plan.Priority},
		"febacd": {plan.Priority, plan.Newest},
	} {
		t.Run(want, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.source("in", messages...)
				r.transform("shuffle", each(func(f *sdk.File) (sdk.Rel, error) {
					name, priority, has := strings.Cut(text(f), ":")
					if f.SetContent([]byte(name)); has {
						f.Set("priority", priority)
					}
					if strings.Contains("ace", name) {
						f.Penalize()
					}
					return success, nil
				}))
				r.junction("funnel", plan.Funnel, "")
				out := r.sink("out")
				r.chain("in", "shuffle", "funnel", "out").Prioritize = prioritizers
				r.hold("out")
				r.start()
				r.pass(time.Minute)
				r.powerOff()
				r.finish()
				same(r, "order", strings.Join(out.all(), ""), want)
			})
		})
	}
}

func TestAPrioritizerSeesAWindowOfTheOldestEntries(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(queue.Window+1)...).perPoll = 5000
		out := r.sink("out")
		c := r.chain("in", "out")
		c.Limit, c.Prioritize = 2*queue.Window, []plan.Prioritizer{plan.Newest}
		r.hold("out")
		r.start()
		r.pass(time.Minute) // the queue leaves memory
		r.release("out")
		same(r, "the first", number(out.all()[0]), queue.Window-1)
		same(r, "the first of the second batch", number(out.all()[1024]), queue.Window)
		same(r, "delivered", out.len(), queue.Window+1)
	})
}

func TestOthersPassPenalizedFlowFiles(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(3001)...)
		r.transform("judge", each(func(f *sdk.File) (sdk.Rel, error) {
			if text(f) != "3000" {
				f.Penalize()
			}
			return success, nil
		})).Penalty = 10 * time.Second
		r.transform("next", &script{})
		out := r.sink("out")
		r.chain("in", "judge", "next", "out")
		r.start()
		r.pass(10*time.Second - time.Millisecond)
		holds(r, "delivered within the penalty", out.all(), "3000")
		r.pass(time.Millisecond)
		holds(r, "delivered after it", out.all()[1:], numbers(3000)...)
	})
}

func TestAPenaltyLastsAcrossARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a").decorate = (*sdk.File).Penalize
		out := r.sink("out")
		r.chain("in", "out")
		r.start()
		r.pass(time.Second)
		r.powerOff()
		r.finish()
		holds(r, "times", out.times.all(), plan.DefaultPenalty)
	})
}

// failing is a transform that fails on "b" a number of times, and records when it was tried.
func failing(times int, err error) (*script, *list[time.Duration]) {
	tries, start := &list[time.Duration]{}, time.Now()
	return each(func(f *sdk.File) (sdk.Rel, error) {
		bad := text(f) == "b" && tries.add(time.Since(start)) <= times
		if f.SetContent([]byte(text(f) + "!")); bad {
			return failure, err
		}
		return success, nil
	}), tries
}

func TestAFailureRoutedInALoopIsPenalized(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b", "c")
		step, tries := failing(2, errors.New("bad"))
		r.transform("step", step)
		out := r.sink("out")
		r.chain("in", "step", "out")
		r.route("step", failure, "step")
		r.finish()
		holds(r, "tries", tries.all(), seconds(0, 30, 60)...)
		holds(r, "delivered", out.all(), "a!", "c!", "b!")
	})
}

func TestAPassingFaultIsRetriedWithBackOffAndNothingOvertakes(t *testing.T) {
	for _, workers := range []int{1, 4} {
		withRig(t, func(r *rig) {
			r.source("in", "a", "b", "c", "d")
			step, tries := failing(5, errDown)
			spec := r.transform("step", step)
			spec.Workers, spec.Retry = workers, plan.Retry{Backoff: time.Second, MaxBackoff: 5 * time.Second}
			out := r.sink("out")
			r.chain("in", "step", "out")
			r.finish()
			holds(r, "tries", tries.all(), seconds(0, 1, 3, 7, 12, 17)...)
			holds(r, "delivered", out.all(), "a!", "b!", "c!", "d!")
		})
	}
}

func TestAPassingFaultFollowsARouteForRetry(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b")
		step, _ := failing(1, errDown)
		r.transform("step", step)
		out, later := r.sink("out"), r.sink("later")
		r.chain("in", "step", "out")
		r.route("step", retry, "later")
		r.finish()
		same(r, "delivered", [][]string{out.all(), later.all()}, [][]string{{"a!"}, {"b"}})
	})
}

func TestTheRetrySettingTriesSoOftenAndThenFollowsTheRoute(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b", "c")
		step, tries := failing(100, errors.New("bad"))
		// These pauses are longer than the run's patience with a fault, and must not end it.
		r.transform("step", step).Retry = plan.Retry{On: []string{"failure"}, Attempts: 3, Backoff: time.Minute, MaxBackoff: time.Hour}
		out := r.sink("out")
		r.chain("in", "step", "out")
		r.finish()
		holds(r, "tries", tries.all(), seconds(0, 60, 180, 420)...)
		holds(r, "delivered", out.all(), "a!", "c!")
		holds(r, "when", out.times.all(), seconds(0, 420)...)
		holds(r, "errors", r.failures(), "b: bad")
	})
}

func TestASinkRepeatsOnlyWhatItDidNotSettle(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "sent", "bad", "x", "y")
		var calls list[int]
		r.add("out", sinkType, &script{batch: func(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
			if calls.add(len(files)) > 1 {
				return nil
			}
			files[0].Route(success)
			files[1].Fail(errors.New("refused"))
			return errDown
		}})
		done := r.sink("done")
		r.chain("in", "out", "done")
		r.finish()
		holds(r, "batches", calls.all(), 4, 2)
		holds(r, "succeeded", done.all(), "sent", "x", "y")
		holds(r, "errors", r.failures(), "bad: refused")
	})
}

func TestWorkersRunSideBySideAndCommitInOrder(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(400)...)
		var working atomic.Int64
		var atOnce list[int64]
		r.transform("slow", each(func(f *sdk.File) (sdk.Rel, error) {
			atOnce.add(working.Add(1))
			defer working.Add(-1)
			time.Sleep(time.Duration(10-number(text(f))%10) * time.Millisecond)
			return success, nil
		})).Workers = 4
		out := r.sink("out")
		r.chain("in", "slow", "out")
		r.finish()
		same(r, "most calls at once", slices.Max(atOnce.all()), 4)
		holds(r, "delivered", out.all(), numbers(400)...)
	})
}

func TestASinksWorkersKeepEachKeyInOrderAndEachCallWithinItsLimit(t *testing.T) {
	withRig(t, func(r *rig) {
		key := func(message string) string { return []string{"hot", "hot", "hot", "a", "b", "c"}[number(message)%6] }
		r.source("in", numbers(600)...).decorate = func(f *sdk.File) { f.Set("key", key(text(f))) }
		out := r.sink("out")
		out.traits.Batch = 10
		r.step("out").Workers, r.step("out").Key = 4, "${key}"
		var working atomic.Int64
		var atOnce, sizes list[int]
		out.before(func(_ context.Context, files []*sdk.File) error {
			atOnce.add(int(working.Add(1)))
			defer working.Add(-1)
			time.Sleep(time.Duration(20-len(files)) * time.Millisecond)
			if sizes.add(len(files))%7 == 0 {
				return errDown
			}
			return nil
		})
		r.chain("in", "out")
		r.finish()
		within(r, "most calls at once", slices.Max(atOnce.all()), 2, 4)
		same(r, "the largest call", slices.Max(sizes.all()), 10)
		for _, k := range []string{"hot", "a", "b", "c"} {
			foreign := func(message string) bool { return key(message) != k }
			holds(r, "key "+k, slices.DeleteFunc(out.all(), foreign), slices.DeleteFunc(numbers(600), foreign)...)
		}
	})
}

func TestASinkWithoutAKeyKeepsOneWriter(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(50)...)
		out := r.sink("out")
		out.traits.Batch, r.step("out").Workers = 10, 4
		out.before(func(context.Context, []*sdk.File) error {
			time.Sleep(time.Second)
			return nil
		})
		r.chain("in", "out")
		r.finish()
		holds(r, "times of the batches", slices.Compact(out.times.all()), seconds(1, 2, 3, 4, 5)...)
	})
}

func TestATrickleThatLeftMemoryComesBackInFullBatchesFromEveryInput(t *testing.T) {
	withRig(t, func(r *rig) {
		left, right, out := r.source("left"), r.source("right"), r.sink("out")
		var sizes list[int]
		out.before(func(_ context.Context, files []*sdk.File) error {
			sizes.add(len(files))
			return nil
		})
		r.chain("left", "out")
		r.chain("right", "out")
		r.hold("out")
		r.start()
		for range 10 {
			left.publish("l")
			right.publish("r")
			r.pass(5 * time.Second)
		}
		r.release("out")
		holds(r, "batches", sizes.all(), 20)
	})
}

func TestNoInputStarvesAnother(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("busy", numbers(500)...)
		r.source("quiet", "rare")
		out := r.sink("out")
		out.traits.Batch = 10
		r.chain("busy", "out")
		r.chain("quiet", "out")
		r.hold("out")
		r.start()
		r.release("out")
		within(r, "its place", slices.Index(out.all(), "rare"), 0, 20)
	})
}
