package engine_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/sdk"
)

func TestBackPressureByCount(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", numbers(1000)...), r.sink("out")
		in.perPoll = 10
		r.chain("in", "out").Limit = 50
		r.hold("out")
		r.start()
		same(r, "queued", r.queued("out"), 50)
		same(r, "the source", r.status("in").Condition, engine.Blocked)
		same(r, "the bottleneck", r.Status().Bottleneck, "out")
		r.release("out")
		holds(r, "delivered", out.all(), numbers(1000)...)
	})
}

func TestBackPressureBySize(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", slices.Repeat([]string{strings.Repeat("x", 100)}, 40)...), r.sink("out")
		in.perPoll = 1
		r.chain("in", "out").Size = 1000
		r.hold("out")
		r.start()
		q := r.Status().Queues[0]
		same(r, "the queue", []any{q.Count, q.Bytes, q.Full}, []any{int64(10), int64(1000), true})
		r.release("out")
		same(r, "delivered", out.len(), 40)
	})
}

// hops adds a chain of light steps, and returns the connection into its end.
func (r *rig) hops(from string, count int, to string) *plan.Connection {
	for _, n := range numbers(count) {
		r.transform("hop"+n, each(func(f *sdk.File) (sdk.Rel, error) {
			f.Set("hop", n)
			return success, nil
		}))
		r.chain(from, "hop"+n)
		from = "hop" + n
	}
	return r.chain(from, to)
}

func TestBacklogStaysInOnePlace(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(5000)...)
		r.sink("out")
		r.hops("in", 4, "out").Limit = 1000
		r.hold("out")
		r.start()
		same(r, "before the sink", r.queued("out"), 1000)
		within(r, "read in all", int(r.status("in").Out), 1000, 1100)
	})
}

func TestTheFullLimitAppliesBeforeAStoppedTransform(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(12_000)...)
		r.sink("out")
		r.hops("in", 2, "out")
		r.hold("hop1")
		r.start()
		same(r, "queued", r.queued("hop1"), plan.DefaultLimit)
	})
}

func TestWithASlowSinkAFlowFileIsWrittenAtMostTwice(t *testing.T) {
	withRig(t, func(r *rig) {
		const count = 8000
		r.source("in", numbers(count)...)
		out := r.sink("out")
		out.traits.Batch = 100
		out.before(func(context.Context, []*sdk.File) error {
			time.Sleep(100 * time.Millisecond)
			return nil
		})
		r.hops("in", 8, "out").Limit = 2000
		var written atomic.Int64
		r.onCommit(func(c *store.Checkpoint) error {
			for _, segment := range c.Segments {
				for _, f := range segment.Files {
					if f != nil {
						written.Add(1)
					}
				}
			}
			return nil
		})
		r.finish()
		same(r, "delivered", out.len(), count)
		within(r, "FlowFiles written", int(written.Load()), count/2, 2*count)
	})
}

func TestBackPressureIsCheckedAtIntakeNeverAtCommit(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b")
		r.transform("split", each(func(f *sdk.File) (sdk.Rel, error) {
			for range 500 {
				f.Fork().Route(success)
			}
			return other, nil
		}))
		out := r.sink("out")
		r.chain("in", "split", "out").Limit = 1
		r.hold("out")
		r.start()
		same(r, "queues", []int{r.queued("split"), r.queued("out")}, []int{1, 500})
		r.release("out")
		same(r, "delivered", out.len(), 1000)
	})
}

func TestInACycleOnlyTheEntryIsLimited(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(100)...)
		r.transform("double", each(func(f *sdk.File) (sdk.Rel, error) {
			if len(f.Get("turns")) == 3 {
				return success, nil
			}
			f.Set("turns", f.Get("turns")+"o")
			f.Fork().Route(other)
			return other, nil
		}))
		r.transform("back", &script{})
		out := r.sink("out")
		r.chain("in", "double", "out")
		r.route("double", other, "back").Limit = 4
		r.chain("back", "double").Limit = 4
		r.hold("back")
		r.start()
		same(r, "let into the cycle", r.status("double").In, 4)
		r.release("back")
		same(r, "delivered", out.len(), 800)
	})
}

func TestBinnedFlowFilesDoNotCountTowardsBackPressure(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", numbers(1000)...).perPoll = 10
		r.add("merge", processorType, merging(1000, 0))
		out := r.sink("out")
		r.chain("in", "merge").Limit = 100
		r.chain("merge", "out")
		r.start()
		holds(r, "delivered", out.all(), strings.Join(numbers(1000), "+"))
	})
}

func TestTheQueueBeforeAMergeThatKeepsUpIsShort(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", "first")
		in.perPoll = 100
		r.add("merge", processorType, merging(7, 0))
		out := r.sink("out")
		r.chain("in", "merge")
		r.chain("merge", "out").Limit = 5
		r.hold("out")
		r.start()
		in.publish(numbers(9000)...)
		r.pass(time.Second)
		if queued := r.queued("merge"); queued < 2048 || queued > 2200 {
			t.Errorf("%d FlowFiles wait before the merge", queued)
		}
		r.release("out")
		same(r, "merges", out.len(), 9001/7)
	})
}

func TestBinsDoNotHurryACheckpoint(t *testing.T) {
	withRig(t, func(r *rig) {
		r.options.Memory = 1 << 20
		in := r.source("in")
		r.add("merge", processorType, merging(1000, 0))
		r.sink("out")
		r.chain("in", "merge", "out")
		r.plan.Settings.Checkpoint = time.Hour
		r.start()
		for range 30 {
			in.publish(strings.Repeat("x", 100<<10))
			r.pass(time.Second)
		}
		same(r, "acknowledged", in.acknowledged(), 0)
	})
}

func TestDeepQueuesLeaveMemory(t *testing.T) {
	withRig(t, func(r *rig) {
		r.options.Memory = 1 << 20
		r.source("in", slices.Repeat([]string{strings.Repeat("x", 1000)}, 8000)...)
		out := r.sink("out")
		r.chain("in", "out")
		r.hold("out")
		r.start()
		same(r, "queued", r.queued("out"), 8000)
		within(r, "memory", int(r.Status().Memory), 1, 2<<20)
		r.pass(4 * time.Second)
		same(r, "memory once nothing moves", r.Status().Memory, 0)
		r.release("out")
		same(r, "delivered", out.len(), 8000)
	})
}

func TestQ3OrderHoldsThroughAQueueThatSpillsToDisk(t *testing.T) {
	withRig(t, func(r *rig) {
		r.options.Memory = 256 << 10
		r.source("in", numbers(50_000)...).perPoll = 700
		out := r.sink("out")
		out.before(func(context.Context, []*sdk.File) error {
			time.Sleep(time.Second)
			return nil
		})
		r.hops("in", 1, "out")
		r.start()
		within(r, "queued", r.queued("out"), 9000, 10_000)
		within(r, "memory", int(r.Status().Memory), 0, 512<<10)
		r.pass(10 * time.Minute)
		holds(r, "versions", out.all(), numbers(50_000)...)
	})
}

func TestOldFlowFilesExpireBeforeAStoppedStep(t *testing.T) {
	withRig(t, func(r *rig) {
		in, out := r.source("in", numbers(3000)...), r.sink("out")
		r.chain("in", "out").Expire = time.Minute
		r.hold("out")
		r.start()
		r.pass(50 * time.Second)
		in.publish("young")
		r.pass(9 * time.Second)
		same(r, "queued before their time", r.queued("out"), 3001)
		r.pass(20 * time.Second)
		same(r, "queued after it", r.queued("out"), 1)
		r.release("out")
		holds(r, "delivered", out.all(), "young")
		same(r, "counted", r.status("out").Counters["expired"], 3000)
	})
}

func TestAnExpiredFlowFileIsNeverGivenToAStep(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "old")
		out := r.sink("out")
		r.chain("in", "out").Expire = time.Minute
		r.hold("out")
		r.start()
		r.stop()
		r.pass(time.Minute)
		r.reopen()
		r.finish()
		holds(r, "delivered", out.all())
	})
}

func TestFlowFilesExpireAtTheBackOfAPrioritizedQueue(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", numbers(10)...)
		r.sink("out")
		c := r.chain("in", "out")
		c.Expire, c.Prioritize = time.Minute, []plan.Prioritizer{plan.Newest}
		r.hold("out")
		r.start()
		r.pass(50 * time.Second)
		in.publish(numbers(2000)...)
		r.pass(30 * time.Second)
		same(r, "queued", r.queued("out"), 2000)
	})
}
