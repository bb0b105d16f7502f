package coordination

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/txn/cache"
)

// waiting is a Wait with a minute's patience for "a", and a Notify for "b".
func waiting(t *testing.T, loop string, properties ...string) *rig {
	return newRig(t, 1).
		step("w", "Wait", append([]string{"Release Signal Identifier", "${key}", "Expiration Duration", "1 min"}, properties...)...).
		step("n", "Notify", "Release Signal Identifier", "${key}").
		route("in.a>w in.b>n n.success>drop w.success> w.expired> " + loop)
}

func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestEachWayOfWaitingEndsAtTheSignalOrTheTime(t *testing.T) {
	const script = "x1 y1 +2s x2 z1 +5s Y +7s X +9s x3 X +30s X X +40s x4"
	const want = "y1@5s x1@7s x2@9s x3@30s x4@40s z1:expired@1m2s"
	inBubble(t, "straight back", func(t *testing.T) { waiting(t, "w.wait>w").play(script).boot().runFor(time.Hour).want(want) })
	inBubble(t, "keep", func(t *testing.T) {
		waiting(t, "", "Wait Mode", "keep").play(script).boot().runFor(time.Hour).want(want)
	})
	inBubble(t, "round another step", func(t *testing.T) {
		r := waiting(t, "w.wait>log log.success>w", "Wait Penalty Duration", "25 sec").step("log", "pass", "Rig", "rig")
		r.play("x1 z1 +7s X").boot().runFor(time.Hour).want("x1@7s z1:expired@1m0s")
		equal(t, r.calls.Load(), 1+3+2) // x1 goes round once and z1 three times, and both leave
		for _, a := range r.arrivals() {
			equal(t, a.attributes[attrWaitStart], "")
		}
	})
}

func TestWaitingWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 y1 z1").boot()
		r.during(func() {
			time.Sleep(time.Second)
			commits, before := r.commits.Load(), r.engine.Status()
			time.Sleep(50 * time.Second)
			equal(t, r.commits.Load(), commits)
			equal(t, fmt.Sprint(r.engine.Status().Queues), fmt.Sprint(before.Queues))
			equal(t, r.engine.WhyStuck("w").Reason, "w has 3 that wait for a signal, or for their time.")
		})
	})
}

func TestTheTimeRunsOnAcrossCrashesAndEdits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 +10s y1 Z +45s z1").boot().runFor(20 * time.Second).boot()
		r.during(func() {
			time.Sleep(20 * time.Second)
			r.plan.Steps[2].Unit = unit("w", "Wait", "Release Signal Identifier", "${key}", "Expiration Duration", "2 min")
			r.must(r.apply(false))
			time.Sleep(time.Hour)
		})
		r.want("z1@45s x1:expired@2m0s y1:expired@2m10s")
	})
}

func TestTheLoopsPrioritizerOrdersTheRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x3 x1 x4 +5s x2 +6s X +7s X +8s X +9s X")
		r.plan.Connections[len(r.plan.Connections)-1].Prioritize = []plan.Prioritizer{plan.Priority}
		r.boot().runFor(time.Hour).want("x1@6s x2@7s x3@8s x4@9s")
	})
}

func TestAnOpenGateLetsAllPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w", "Releasable FlowFile Count", "0")
		r.plan.Steps[3].Unit = unit("n", "Notify", "Release Signal Identifier", "${key}", "Signal Counter Delta", "${tag}")
		r.play("x1 x2 +5s X1 +6s x3 +7s X0 +8s x4 +9s X1").boot().runFor(time.Hour).want("x1@5s x2@5s x3@6s x4@9s")
	})
}

func TestOneThatItsQueueExpiresLeavesItsTurnToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 +15s x2 +20s X")
		r.plan.Connections[0].Expire = 10 * time.Second
		r.boot().runFor(time.Hour).want("x2@20s")
	})
}

func TestOnlyKeepHoldsTheSourceBack(t *testing.T) {
	for mode, want := range map[string]time.Duration{"wait": 2 * time.Second, "keep": time.Minute} {
		inBubble(t, mode, func(t *testing.T) {
			r := waiting(t, "w.wait>w", "Wait Mode", mode).play("x1 x2 x3 +1s x4 +2s y1 Y")
			r.plan.Connections[0].Limit = 3
			all := r.boot().runFor(time.Hour).arrivals()
			equal(t, all[slices.IndexFunc(all, func(a arrival) bool { return a.content == "y1" })].at.Round(time.Second), want)
		})
	}
}

// Far more wait than a queue's limit or window, and they leave memory. One signal at a time must not wake them all.
func TestALongLineMovesInOrderAndHoldsNoOtherUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 22_000
		r := waiting(t, "w.wait>w")
		for i := range length {
			r.play(fmt.Sprint("x", i))
		}
		r.play("+5s y1 Y")
		for i := range 200 {
			r.play(fmt.Sprintf("+%dms X", 10_000+10*i))
		}
		r.boot().during(func() {
			time.Sleep(9 * time.Second)
			r.want("y1@5s")
			time.Sleep(11 * time.Second)
			equal(t, len(r.arrivals()), 201)
			time.Sleep(time.Minute)
		})
		all := r.arrivals()[1:]
		equal(t, len(all), length)
		for i, a := range all {
			if a.content != fmt.Sprint("x", i) || (i < 200) != (a.attributes["via"] == "w:success") {
				t.Fatalf("number %d is %s, by %s", i, a.content, a.attributes["via"])
			}
		}
	})
}

func TestARunThatEndsWhenIdleExpiresWhatCannotGetItsSignal(t *testing.T) {
	for _, loop := range []string{"w.wait>w", "w.wait>log log.success>w"} {
		inBubble(t, loop, func(t *testing.T) {
			r := waiting(t, loop).step("log", "pass", "Rig", "rig").play("x1 y1 +3s Y").boot()
			r.must(r.untilIdle())
			r.want("y1@3s x1:expired@3s")
			equal(t, strings.Contains(r.log.tail(), `expire early" step=w id=w count=1`), true)
		})
	}
}

func TestARunThatEndsWhenIdleWaitsForAnOutsideSignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := &memoryCache{values: map[string]string{}}
		r := waiting(t, "w.wait>w", "Distributed Cache Service", "shared", "Wait Penalty Duration", "2 sec").play("x1 y1")
		r.plan.Services = append(r.plan.Services, plan.Service{Unit: plan.Unit{ID: "shared"}, Provided: shared})
		time.AfterFunc(9*time.Second, func() {
			_ = shared.Put(t.Context(), "y", []byte(`{"counts":{"default":1},"attributes":{"from":"NiFi"},"releasableCount":0}`))
		})
		r.must(r.boot().untilIdle())
		r.want("y1@10s x1:expired@1m0s")
		equal(t, r.arrivals()[0].attributes["from"], "NiFi")
		equal(t, len(shared.values), 0)
		if shared.reads > 60 {
			t.Errorf("%d reads in a minute", shared.reads)
		}
	})
}

func TestACheckpointHasOnlyTheEntriesThatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w")
		for i := range 5000 {
			r.script = append(r.script, item{route: "b", key: fmt.Sprint("k", i)})
		}
		r.play("+10s Y").boot().during(func() {
			time.Sleep(5 * time.Second)
			before := r.values.Load()
			time.Sleep(10 * time.Second)
			equal(t, r.values.Load()-before, 2) // y, and the source's position
		})
		equal(t, len(strings.Fields(r.boot().entries(cache.FlowID))), 5001)
	})
}

func TestANamedCacheKeepsItsEntriesThroughEditsAndIsNotDroppedUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1).service("seen", "BuiltInCache", "Maximum Cache Entries", "3").
			step("d", "DetectDuplicate", "Cache Entry Identifier", "${key}", "Distributed Cache Service", "seen").
			route("in.a>d d.non-duplicate>drop d.duplicate>").play("a1 b1 c1 a2 +1s d1 +10s a3 +20s a4").boot()
		r.during(func() {
			time.Sleep(5 * time.Second)
			equal(t, r.entries("seen"), "a c d")
			equal(t, strings.Contains(r.log.tail(), "the built-in cache is full"), true)
			r.plan.Services[1].Unit = unit("seen", "BuiltInCache", "Maximum Cache Entries", "2")
			r.must(r.apply(false))
			time.Sleep(10 * time.Second)
			equal(t, r.entries("seen"), "a d")
			summary := r.engine.State()[1]
			equal(t, fmt.Sprint(summary.Step, " ", string(summary.Value)), `seen {"entries":2,"bytes":18}`)
			r.must(r.engine.ClearState(t.Context(), "seen"))
			time.Sleep(10 * time.Second)
		})
		r.want("a2:duplicate@0s a3:duplicate@10s")
		equal(t, r.boot().entries("seen"), "a")

		r.plan.Services, r.plan.Steps[2].Unit = r.plan.Services[:1], unit("d", "DetectDuplicate")
		if orphans, refused := errors.AsType[*engine.OrphanError](r.apply(false)); !refused || !slices.Equal(orphans.States, []string{"seen"}) {
			t.Fatalf("the orphans are %v", orphans)
		}
		r.must(r.apply(true))
		r.must(r.engine.Sync(t.Context()))
		equal(t, r.boot().entries("seen"), "")
	})
}

func TestIdentifiersAgeOff(t *testing.T) {
	for _, service := range []string{"own", "shared"} {
		inBubble(t, service, func(t *testing.T) {
			r := newRig(t, 1).service("own", "BuiltInCache").
				step("d", "DetectDuplicate", "Cache Entry Identifier", "${key}", "Age Off Duration", "10 sec", "Distributed Cache Service", service).
				route("in.a>d d.non-duplicate> d.duplicate>drop").play("x1 y1 +9s x2 +11s x3 +20s x4 +22s x5")
			r.plan.Services = append(r.plan.Services, plan.Service{Unit: plan.Unit{ID: "shared"}, Provided: &memoryCache{values: map[string]string{}}})
			r.boot().runFor(25 * time.Second).want("x1:non-duplicate@0s y1:non-duplicate@0s x3:non-duplicate@11s x5:non-duplicate@22s")
			if service == "own" {
				equal(t, r.entries("own"), "x")
			}
		})
	}
}

func TestFetchGetsWhatPutStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1).step("p", "PutDistributedMapCache", "Cache Entry Identifier", "${key}").
			step("f", "FetchDistributedMapCache", "Cache Entry Identifier", "${key}").
			step("g", "FetchDistributedMapCache", "Cache Entry Identifier", "${key}, y", "Put Cache Value In Attribute", "v", "Max Length To Put In Attribute", "2").
			route("in.b>p p.success>drop in.a>f f.success>g f.not-found> g.success> g.not-found>").
			play("X1 Xéé +1s x1 +2s z1 Y1 +3s x2").boot().runFor(time.Minute)
		r.want("Xéé:not-found@1s z1:not-found@2s Xéé@3s")
		equal(t, r.arrivals()[2].attributes["v.x"]+r.arrivals()[2].attributes["v.y"], "XéY1")
	})
}
