package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

func (r *rig) group(g plan.Group) {
	r.plan.Groups = append(r.plan.Groups, g)
	r.junction(g.ID+"/in", plan.InputPort, g.ID)
	r.junction(g.ID+"/out", plan.OutputPort, g.ID)
}

func taking(d time.Duration) *script {
	return each(func(*sdk.File) (sdk.Rel, error) {
		time.Sleep(d)
		return success, nil
	})
}

func splitInTwo() *script {
	return each(func(f *sdk.File) (sdk.Rel, error) {
		for _, suffix := range []string{"1", "2"} {
			child := f.Fork()
			child.SetContent([]byte(text(f) + suffix))
			child.Route(success)
		}
		return other, nil
	})
}

func TestFlowFilesPassThroughNestedGroupsAndFunnels(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("left", "a", "b")
		r.source("right", "c")
		r.junction("funnel", plan.Funnel, "")
		r.group(plan.Group{ID: "outer"})
		r.group(plan.Group{ID: "inner", Parent: "outer"})
		r.transform("split", splitInTwo()).Group = "inner"
		out := r.sink("out")
		r.chain("right", "funnel")
		r.chain("left", "funnel", "outer/in", "inner/in", "split", "inner/out", "outer/out", "out")
		r.finish()
		holds(r, "delivered", slices.Sorted(slices.Values(out.all())), "a1", "a2", "b1", "b2", "c1", "c2")
	})
}

func TestAGroupTakesOneFlowFileAtATime(t *testing.T) {
	for together, want := range map[bool][]time.Duration{false: seconds(0, 1, 2, 3), true: seconds(1, 1, 3, 3)} {
		withRig(t, func(r *rig) {
			r.source("in", "a", "b")
			r.group(plan.Group{ID: "g", Intake: plan.IntakeOne, ReleaseTogether: together})
			r.group(plan.Group{ID: "inner", Parent: "g"})
			r.transform("split", splitInTwo()).Group = "g"
			slow := r.transform("slow", &script{})
			slow.Group, slow.Schedule.Every = "inner", new(time.Second)
			out := r.sink("out")
			r.chain("in", "g/in", "split", "inner/in", "slow", "inner/out", "g/out").Limit = 1
			r.chain("g/out", "out")
			r.start()
			same(r, "let in", r.status("g/in").Out, 1)
			same(r, "why the port waits", r.status("g/in").Detail, "its group is not done")
			r.pass(time.Minute)
			holds(r, "delivered", out.all(), "a1", "a2", "b1", "b2")
			holds(r, "times", out.times.all(), want...)
		})
	}
}

func TestAGroupThatWasBusyAtACrashLetsNothingInUntilItIsDone(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b")
		r.group(plan.Group{ID: "g", Intake: plan.IntakeOne})
		r.sink("out")
		r.step("out").Group, r.step("out").Disabled = "g", true
		r.chain("in", "g/in", "out")
		r.start()
		r.pass(time.Second)
		r.powerOff()
		r.start()
		same(r, "outside and inside", []int{r.queued("g/in"), r.queued("out")}, []int{1, 1})
	})
}

func TestAGroupTakesOneBatchAtATime(t *testing.T) {
	withRig(t, func(r *rig) {
		in := r.source("in", numbers(50)...)
		r.group(plan.Group{ID: "g", Intake: plan.IntakeBatch})
		out := r.sink("out")
		r.step("out").Group = "g"
		r.chain("in", "g/in").Expire = time.Minute
		r.chain("g/in", "out")
		r.hold("out")
		r.start()
		in.publish("expires")
		r.pass(50 * time.Second)
		in.publish("waits")
		r.pass(40 * time.Second)
		same(r, "outside and inside", []int{r.queued("g/in"), r.queued("out")}, []int{1, 50})
		r.release("out")
		holds(r, "delivered", out.all(), append(numbers(50), "waits")...)
	})
}

func TestAFlushReachesAMergeInAGroupThatHoldsAnEarlierMergeBack(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "a", "b", "c", "d", "e")
		r.add("first", processorType, merging(2, 0))
		r.group(plan.Group{ID: "g", Intake: plan.IntakeOne})
		r.add("second", processorType, merging(100, 0)).Group = "g"
		out := r.sink("out")
		r.chain("in", "first", "g/in").Size = 1
		r.chain("g/in", "second", "g/out", "out")
		r.finish()
		holds(r, "delivered", out.all(), "a+b", "c+d", "e")
	})
}

func TestQ1AMergeDoesNotWaitForWhatItsGroupKeepsOut(t *testing.T) {
	for _, g := range []plan.Group{
		{ID: "g", Intake: plan.IntakeOne}, {ID: "g", Intake: plan.IntakeOne, ReleaseTogether: true}, {ID: "g", Intake: plan.IntakeBatch},
	} {
		withRig(t, func(r *rig) {
			in := r.source("in", "a")
			r.group(g)
			r.transform("split", splitInTwo()).Group = "g"
			r.add("first", processorType, merging(100, 0)).Group = "g"
			r.add("second", processorType, merging(100, 0)).Group = "g"
			out := r.sink("out")
			r.chain("in", "g/in", "split", "first", "second", "g/out", "out")
			r.start()
			r.pass(time.Second)
			in.publish("b")
			r.pass(time.Second)
			holds(r, "delivered", out.all(), "a1+a2", "b1+b2")
		})
	}
}
