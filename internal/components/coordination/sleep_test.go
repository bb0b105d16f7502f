package coordination

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/testserver"
)

var beforeWait = plan.Queue{From: "in", Relationship: "a", To: "w"}

// wire returns the connection from a step's relationship.
func (r *rig) wire(from, relationship string) *plan.Connection {
	return &r.plan.Connections[slices.IndexFunc(r.plan.Connections, func(c plan.Connection) bool { return c.From == from && c.Relationship == relationship })]
}

func (r *rig) queued(q plan.Queue) string {
	r.Helper()
	var contents []string
	r.must(r.engine.Queued(r.Context(), q, 0, func(e engine.Entry) error {
		contents = append(contents, string(e.File.Content.Data))
		return nil
	}))
	return strings.Join(contents, " ")
}

func named(content string) func(engine.Entry) bool {
	return func(e engine.Entry) bool { return string(e.File.Content.Data) == content }
}

func TestPeopleListDropAndMoveThoseThatSleep(t *testing.T) {
	for _, mode := range []string{"wait", "keep"} {
		inBubble(t, mode, func(t *testing.T) {
			r := waiting(t, "w.wait>w", "Wait Mode", mode).play("x1 x2 x3 x4 +20s X").boot()
			r.during(func() {
				time.Sleep(10 * time.Second)
				equal(t, r.queued(beforeWait), "x1 x2 x3 x4")
				dropped, err := r.engine.DropQueued(t.Context(), beforeWait, named("x1"))
				r.must(err)
				moved, err := r.engine.MoveQueued(t.Context(), beforeWait, plan.Queue{From: "w", Relationship: "success", To: "w:success"}, named("x3"))
				r.must(err)
				equal(t, fmt.Sprint(dropped, moved, " ", r.queued(beforeWait)), "1 1 x2 x4")
				equal(t, r.waits.Load(), 2)
				time.Sleep(time.Hour)
			})
			r.want("x3@10s x2@20s x4:expired@1m0s")
		})
	}
}

func TestAQueuesExpiryDropsThoseThatSleepOnTime(t *testing.T) {
	for _, wire := range [][2]string{{"in", "a"}, {"w", "wait"}} {
		inBubble(t, wire[0], func(t *testing.T) {
			r := waiting(t, "w.wait>w").play("x1 +5s x2 +13s X")
			r.wire(wire[0], wire[1]).Expire = 10 * time.Second
			r.boot().during(func() {
				time.Sleep(11 * time.Second)
				equal(t, r.queued(beforeWait), "x2")
				equal(t, r.waits.Load(), 1)
				time.Sleep(time.Hour)
			})
			r.want("x2@13s")
		})
	}
}

func TestAnEditOfTheWiresReachesThoseThatSleep(t *testing.T) {
	edit := func(r *rig, change func()) *rig {
		r.boot().during(func() {
			time.Sleep(5 * time.Second)
			change()
			r.must(r.apply(false))
			time.Sleep(time.Hour)
		})
		return r
	}
	inBubble(t, "a prioritizer", func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x2 x1 +10s X")
		edit(r, func() { r.wire("w", "wait").Prioritize = []plan.Prioritizer{plan.Priority} }).want("x1@10s x2:expired@1m0s")
	})
	inBubble(t, "an expiry", func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 +10s X")
		edit(r, func() { r.wire("w", "wait").Expire = 7 * time.Second }).want("")
	})
	inBubble(t, "a second target", func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 +10s X")
		edit(r, func() { r.route("w.wait>") }).want("x1:wait@5s x1@10s")
	})
	inBubble(t, "no loop", func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1")
		edit(r, func() {
			r.plan.Connections = r.plan.Connections[:len(r.plan.Connections)-1]
			r.route("w.wait>")
		}).want("x1:wait@5s")
	})
}

func TestASignalThatComesWhileTheStepIsStoppedCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := waiting(t, "w.wait>w").play("x1 x2 +10s X").boot()
		r.during(func() {
			time.Sleep(5 * time.Second)
			r.must(r.engine.Stop("w"))
			time.Sleep(15 * time.Second)
			r.must(r.engine.Start("w"))
			time.Sleep(time.Hour)
		})
		r.want("x1@20s x2:expired@1m0s")
	})
}

func TestThoseThatSleepStayForTheNextScheduledRun(t *testing.T) {
	for _, c := range []struct{ name, loop, mode, cache, want string }{
		{"straight back", "w.wait>w", "wait", "own", "y1@20s x1:expired@40s"},
		{"round", "w.wait>log log.success>w", "wait", "own", "y1@20s x1:expired@40s"},
		{"keep", "", "keep", "own", "y1@20s x1:expired@40s"},
		{"outside", "w.wait>w", "wait", "shared", "y1@20s x1:expired@50s"},
	} {
		inBubble(t, c.name, func(t *testing.T) {
			r := newRig(t, 1).service("own", "BuiltInCache").step("log", "pass", "Rig", "rig").
				step("w", "Wait", "Release Signal Identifier", "${key}", "Expiration Duration", "50 sec", "Wait Mode", c.mode, "Distributed Cache Service", c.cache).
				step("n", "Notify", "Release Signal Identifier", "${key}", "Distributed Cache Service", c.cache).
				route("in.a>w in.b>n n.success>drop w.success> w.expired> " + c.loop).play("x1 y1 +15s Y")
			r.plan.Services = append(r.plan.Services, plan.Service{Unit: plan.Unit{ID: "shared"}, Provided: &memoryCache{values: map[string]string{}}})
			r.plan.Settings.Run.Every, r.takesOnlyWhatIsDue = new(20*time.Second), true
			r.boot().runFor(70 * time.Second).want(c.want)
			runs := r.engine.Runs()
			equal(t, len(runs), 4)
			equal(t, runs[0].Ended.Sub(runs[0].Started).Round(time.Second), 0)
		})
	}
}

// gate puts steps in a group that lets in one FlowFile at a time, through the step "port".
func (r *rig) gate(steps ...string) *rig {
	r.plan.Groups = []plan.Group{{ID: "g", Intake: plan.IntakeOne}}
	r.plan.Steps = append(r.plan.Steps, plan.Step{Unit: plan.Unit{ID: "port"}, Role: plan.InputPort, Group: "g"})
	for i, s := range r.plan.Steps {
		if slices.Contains(steps, s.ID) {
			r.plan.Steps[i].Group = "g"
		}
	}
	return r
}

func TestAGatedGroupIsOccupiedByOneThatSleeps(t *testing.T) {
	gated := func(t *testing.T) *rig {
		return newRig(t, 1).step("w", "Wait", "Release Signal Identifier", "${key}", "Expiration Duration", "1 min").
			step("n", "Notify", "Release Signal Identifier", "${key}").step("split", "SplitText", "Line Split Count", "1").
			step("merge", "MergeContent", "Minimum Number of Entries", "5").gate("w", "split", "merge").
			route("in.a>port in.b>n n.success>drop w.wait>w w.expired> merge.original>drop")
	}
	inBubble(t, "others stay out", func(t *testing.T) {
		gated(t).route("port.>w w.success>").play("x1 y1 Y +5s X").boot().runFor(time.Hour).want("x1@5s y1@5s")
	})
	inBubble(t, "a bin after the step waits for it", func(t *testing.T) {
		r := gated(t).route("port.>split split.original>drop split.splits>w w.success>merge merge.merged>")
		r.script = []item{{0, "a", "1\n2\n", "x", ""}}
		r.play("X +5s X").boot().runFor(time.Hour).want("12:merged@5s")
	})
	inBubble(t, "a bin that it waits for does not", func(t *testing.T) {
		r := gated(t).route("port.>split split.original>w w.success> split.splits>merge merge.merged>n")
		r.play("x1").boot().runFor(time.Hour).want("x1@0s")
	})
}

func TestBeyondAHundredThousandTheyHoldTheSourceBack(t *testing.T) {
	testserver.Slow(t)
	synctest.Test(t, func(t *testing.T) {
		const length = 150_000
		r := waiting(t, "w.wait>w")
		r.script = slices.Repeat([]item{{route: "a", key: "x"}}, length)
		r.boot().during(func() {
			time.Sleep(30 * time.Second)
			if count := strings.Count(r.queued(beforeWait), " ") + 1; count < 110_000 || count > 115_000 {
				t.Errorf("%d are queued", count)
			}
			time.Sleep(time.Hour)
		})
		equal(t, len(r.arrivals()), length)
	})
}
