package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/sdk"
)

// stallCheckpoints keeps every checkpoint from the disk until resume is called.
func (r *rig) stallCheckpoints() (resume func()) {
	gate := make(chan struct{})
	r.onCommit(func(*store.Checkpoint) error {
		select {
		case <-gate:
		case <-time.After(time.Hour): // the test has failed
		}
		return nil
	})
	return func() { close(gate) }
}

func TestAcknowledgeOnlyAfterTheSync(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in"), r.sink("out")
		r.chain("in", "out")
		r.start()
		resume := r.stallCheckpoints()
		in.publish("a", "b")
		r.pass(time.Minute)
		holds(r, "delivered, which needs no checkpoint", out.all(), "a", "b")
		same(r, "acknowledged before the sync", in.acknowledged(), 0)
		resume()
		r.pass(0)
		same(r, "acknowledged after it", in.acknowledged(), 2)
	})
}

func TestACheckpointAcknowledgesOnlyWhatCameBeforeItsCut(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in")
		r.sink("out")
		r.chain("in", "out")
		r.start()
		first := r.stallCheckpoints()
		in.publish("a")
		r.pass(time.Second)
		second := r.stallCheckpoints()
		in.publish("b")
		r.pass(time.Second)
		first()
		r.pass(time.Second)
		same(r, "acknowledged by the first", in.acknowledged(), 1)
		second()
		r.pass(0)
		same(r, "acknowledged by the second", in.acknowledged(), 2)
	})
}

func TestAFlowFileInAnOpenTransactionIsStillInItsQueue(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a")
		var calls list[string]
		r.transform("slow", &script{transform: func(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
			if calls.add(text(f)) > 1 {
				return success, nil
			}
			<-ctx.Done()
			return failure, ctx.Err()
		}})
		out := r.sink("out")
		r.chain("in", "slow", "out")
		r.start()
		r.pass(time.Second)
		same(r, "acknowledged", in.acknowledged(), 1)
		r.powerOff()
		r.finish()
		holds(r, "delivered", out.all(), "a")
	})
}

// deliveries records each FlowFile that a table is offered, with its ids. The table fails until up is set.
func (t *table) deliveries() (offered *list[string], up *atomic.Bool) {
	offered, up = &list[string]{}, &atomic.Bool{}
	t.traits.DurableInput = true
	t.before(func(_ context.Context, files []*sdk.File) error {
		for _, f := range files {
			offered.add(fmt.Sprint(text(f), " ", f.DeliveryID(), " ", f.Get("uuid")))
		}
		if !up.Load() {
			return errDown
		}
		return nil
	})
	return offered, up
}

func TestDurableInputIsInACheckpointAndKeepsItsDeliveryID(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.Checkpoint = time.Hour // a step that waits for one gets it at once
		in, out := r.source("in"), r.sink("out")
		offered, up := out.deliveries()
		r.hops("in", 1, "out")
		r.start()
		resume := r.stallCheckpoints()
		in.publish("a", "b")
		r.pass(time.Minute)
		holds(r, "offered before the sync", offered.all())
		resume()
		r.pass(0)
		before := offered.all()
		same(r, "offered after it", len(before), 2)
		r.powerOff()
		up.Store(true)
		r.finish()
		holds(r, "offered after the crash", offered.all()[2:], before...)
	})
}

func TestAnIDIsNeverUsedAgainAfterACrash(t *testing.T) { idsAfterCrashes(t, nil) }

func TestAnIDIsNeverUsedAgainOnceARunHasOutlastedItsShare(t *testing.T) {
	idsAfterCrashes(t, map[string][]byte{"next-id\x1f\x1f": fmt.Append(nil, 1<<50), "next-segment\x1f\x1f": fmt.Append(nil, 1<<40)})
}

func idsAfterCrashes(t *testing.T, saved map[string][]byte) {
	withRig(t, func(r *rig) {
		s, err := r.disk.Open()
		r.must(err)
		r.must(errors.Join(s.Commit(&store.Checkpoint{Values: saved}), s.Close()))
		r.plan.Settings.Checkpoint = time.Hour
		r.source("in", "a")
		var ids list[string]
		r.sink("out").before(func(_ context.Context, files []*sdk.File) error {
			ids.add(fmt.Sprint("delivery ", files[0].DeliveryID()), files[0].Get("uuid"))
			return nil
		})
		r.chain("in", "out")
		for range 3 {
			r.start()
			r.powerOff()
		}
		same(r, "different ids", len(slices.Compact(slices.Sorted(slices.Values(ids.all())))), 6)
	})
}

func TestIDsSurviveCompaction(t *testing.T) {
	withRig(t, func(r *rig) {
		r.storeOptions.FileSize = 4 << 10
		var messages []string
		for _, n := range numbers(3000) {
			messages = append(messages, fmt.Sprint(n, " ", hash(n, "noise")))
		}
		r.source("in", messages...)
		var first, second list[string]
		seen := &first
		r.add("out", sinkType, &script{
			traits: sdk.Traits{DurableInput: true},
			batch: func(_ context.Context, tx *sdk.Tx, files []*sdk.File) error {
				for _, f := range files {
					if strings.Contains(text(f), "00 ") {
						seen.add(fmt.Sprint(text(f), " ", f.DeliveryID(), " ", f.Get("uuid")))
						f.Hold("stuck")
					}
				}
				return nil
			},
		})
		r.chain("in", "out")
		r.hold("out")
		r.start()
		r.pass(time.Second)
		before := r.filesIn("segments/")
		r.release("out")
		r.pass(time.Hour)
		if after := r.filesIn("segments/"); slices.ContainsFunc(after, func(name string) bool { return slices.Contains(before, name) }) {
			r.Fatalf("nothing was compacted: the files were %v, and are %v", before, after)
		}
		r.powerOff()
		seen = &second
		r.start()
		same(r, "stuck", first.len(), 29)
		holds(r, "after compaction and a crash", second.all(), first.all()...)
	})
}

func TestAfterDurableActionsAreSavedAndRepeated(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a", "b")
		in.perPoll = 1
		var calls list[string]
		var up atomic.Bool
		in.durable = func(_ context.Context, notes []int) error {
			if calls.add(fmt.Sprint(notes)); !up.Load() {
				return errDown
			}
			return nil
		}
		r.sink("out")
		r.chain("in", "out")
		r.start()
		r.pass(350 * time.Millisecond)
		holds(r, "calls before the crash", calls.all(), "[1 2]", "[1 2]")
		r.powerOff()
		before := calls.len()
		up.Store(true)
		r.finish()
		holds(r, "calls after it", calls.all()[before:], "[1 2]")
		r.powerOff()
		r.finish()
		same(r, "calls once that is recorded", calls.len(), before+1)
	})
}

type forgetful struct{ Success sdk.Rel }

func (*forgetful) Poll(_ context.Context, tx *sdk.Tx) error {
	tx.AfterDurable(1)
	return nil
}

func TestANoteThatNothingWouldGetHaltsTheFlow(t *testing.T) {
	withRig(t, func(r *rig) {
		r.add("in", sdk.Source[forgetful](), &script{}).Config.Properties = nil
		r.mustFail(r.tryFinish(), "has no Durable method")
	})
}

func TestAContentFileIsSyncedBeforeItsCheckpointAndUnlinkedAfterTheOneThatFreesIt(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in")
		in.decorate = func(f *sdk.File) { _ = writeLarge(f, "large ") }
		r.transform("tail", each(func(f *sdk.File) (sdk.Rel, error) {
			f.Slice(1, 4)
			return success, nil
		}))
		out := r.sink("out")
		r.chain("in", "tail", "out")
		r.hold("out")
		r.start()
		var operations list[storetest.Kind]
		r.disk.SetFault(func(op storetest.Op) error {
			content := strings.HasPrefix(op.Path, "content") && op.Kind != storetest.Write && op.Kind != storetest.Read
			if content || op.Kind == storetest.IndexCommitted {
				operations.add(op.Kind)
			}
			return nil
		})
		in.publish("a")
		r.pass(time.Minute)
		saving := slices.Compact(operations.all())
		holds(r, "saving", saving, storetest.Create, storetest.Sync, storetest.SyncFolder, storetest.IndexCommitted)

		before, resume := operations.len(), r.stallCheckpoints()
		r.release("out")
		r.pass(time.Minute)
		holds(r, "delivered", out.all(), "arge")
		same(r, "files before the checkpoint", len(r.filesIn("content/")), 1)
		resume()
		r.pass(0)
		holds(r, "freeing", operations.all()[before:], storetest.IndexCommitted, storetest.Remove)
	})
}

func TestContentFilesThatNothingNamesAreRemoved(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.Checkpoint = time.Hour
		in := r.source("in", "undone")
		r.transform("grow", each(func(f *sdk.File) (sdk.Rel, error) {
			return failure, errors.Join(writeLarge(f, ""), errors.New("too late"))
		}))
		r.chain("in", "grow")
		r.finish()
		holds(r, "errors", r.failures(), "undone: too late")
		holds(r, "files after an undone transaction", r.filesIn("content/"))

		in.publish("crashed")
		r.start()
		same(r, "files before a crash", len(r.filesIn("content/")), 1)
		r.powerOff()
		r.apply()
		holds(r, "files after it", r.filesIn("content/"))
	})
}

func TestDrainWaitsForAllThatCameOfWhatWasSent(t *testing.T) {
	withRig(t, func(r *rig) {
		env := r.source("in", "a", "b").keepEnv()
		r.transform("split", splitInTwo())
		r.transform("head", each(func(f *sdk.File) (sdk.Rel, error) {
			if text(f) == "b2" {
				return failure, errors.New("bad")
			} else if f.Get("seen") != "" {
				return other, nil
			}
			return success, nil
		}))
		r.transform("tail", each(func(f *sdk.File) (sdk.Rel, error) {
			f.Set("seen", "yes")
			return success, nil
		}))
		out := r.sink("out")
		out.before(func(context.Context, []*sdk.File) error {
			time.Sleep(time.Minute)
			return nil
		})
		// One other source leads to the cycle's other step, and one never lets the last queue run dry.
		r.source("quiet")
		r.chain("quiet", "head")
		r.generator("busy").Schedule.Every = new(7 * time.Second)
		r.chain("busy", "out")
		r.chain("in", "split", "tail", "head", "tail")
		r.route("head", other, "out")
		r.start()
		ctx, cancel := context.WithTimeout(r.Context(), time.Hour)
		defer cancel()
		r.must(env().Drain(ctx))
		holds(r, "delivered", slices.DeleteFunc(out.all(), func(s string) bool { return s == "" }), "a1", "a2", "b1")
		holds(r, "errors", r.failures(), "b2: bad")
	})
}

func TestDrainEndsWithItsContextOrWithTheRun(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "a")
		env := in.keepEnv()
		var atClose error
		in.close = func(ctx context.Context) error {
			atClose = env().Drain(ctx)
			return nil
		}
		r.sink("out")
		r.chain("in", "out")
		r.hold("out")
		r.start()
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		r.mustFail(env().Drain(ctx), "deadline exceeded")
		stopping := time.Now()
		r.stop()
		r.mustFail(atClose, "the flow is stopping")
		same(r, "time to stop", time.Since(stopping), 0)
	})
}

func TestAnUpdateCommitsAndSyncMakesItDurable(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.Checkpoint = time.Hour
		listener := &script{traits: sdk.Traits{Period: time.Hour}, poll: func(context.Context, *sdk.Tx, *sdk.State[int]) error { return nil }}
		env := listener.keepEnv()
		r.add("in", sourceType, listener)
		out := r.sink("out")
		r.chain("in", "out")
		r.hold("out")
		r.start()
		receive := func(message string, err error) error {
			return env().Update(r.Context(), func(tx *sdk.Tx) error {
				tx.Receive("client", []byte(message)).Route(success)
				return err
			})
		}
		r.must(receive("kept", nil))
		r.mustFail(receive("undone", errors.New("refused")), "refused")
		r.must(env().Sync(r.Context()))
		r.must(receive("not synced", nil))
		r.powerOff()
		r.finish()
		holds(r, "delivered", out.all(), "kept")
		r.mustFail(receive("closed", nil), "only an open processor")
		same(r, "the source", r.status("in").Condition, engine.Stopped)
	})
}

func TestAnUpdateDoesNotWaitForASourcesNextData(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", "a"), r.sink("out")
		env := in.keepEnv()
		in.durable = func(ctx context.Context, notes []int) error {
			return env().Update(ctx, func(*sdk.Tx) error {
				in.acks.add(notes...)
				return nil
			})
		}
		r.chain("in", "out")
		r.start()
		r.pass(time.Second)
		same(r, "acknowledged while the poll waits", in.acknowledged(), 1)
		in.publish("b")
		r.pass(time.Second)
		holds(r, "delivered", out.all(), "a", "b")
	})
}

func TestAnUpdateLetsAPollThatDoesNotWaitFinish(t *testing.T) {
	withRig(t, func(r *rig) {
		var polls list[error]
		slow := &script{traits: sdk.Traits{Period: time.Hour}, poll: func(ctx context.Context, _ *sdk.Tx, _ *sdk.State[int]) error {
			time.Sleep(time.Minute)
			polls.add(ctx.Err())
			return nil
		}}
		env := slow.keepEnv()
		r.add("in", sourceType, slow)
		r.start()
		r.must(env().Update(r.Context(), func(*sdk.Tx) error { return nil }))
		holds(r, "polls", polls.all(), nil)
	})
}

func TestUntilIdleWaitsForItsLastAcknowledgementOrSaysThatItFailed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.plan.Settings.Checkpoint = time.Hour
		in, out := r.source("in", "a"), r.sink("out")
		acknowledge, back := in.durable, time.Now().Add(90*time.Second)
		in.durable = func(ctx context.Context, notes []int) error {
			if time.Now().Before(back) {
				return errDown
			}
			return acknowledge(ctx, notes)
		}
		r.chain("in", "out")
		r.mustFail(r.tryFinish(), "in: gave up after 1m0s")
		r.finish()
		same(r, "acknowledged", in.acknowledged(), 1)
		within(r, "seconds after the server was back", int(time.Since(back).Seconds()), 0, 5)
		holds(r, "delivered", out.all(), "a")
	})
}

func TestASliceInTheErrorQueueDoesNotKeepItsContentFile(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a").decorate = func(f *sdk.File) { _ = writeLarge(f, "onetwo") }
		r.transform("split", each(func(f *sdk.File) (sdk.Rel, error) {
			early, late := f.Fork(), f.Fork()
			early.Slice(0, 3)
			early.Fail(errors.New("early"))
			late.Slice(3, 3)
			late.Route(success)
			return other, nil
		}))
		r.transform("check", each(func(*sdk.File) (sdk.Rel, error) { return failure, errors.New("late") }))
		r.chain("in", "split", "check")
		r.finish()
		r.reopen()
		holds(r, "errors", r.failures(), "one: early", "two: late")
		holds(r, "content files", r.filesIn("content/"))
	})
}
