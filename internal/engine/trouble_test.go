package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/plan"
)

func TestARunGivesUpOnAFailureInALoopOnlyIfItLasts(t *testing.T) {
	for _, failures := range []int{2, 100} {
		withRig(t, func(r *rig) {
			r.source("in", "b")
			step, _ := failing(failures, errors.New("refused"))
			r.transform("step", step)
			r.transform("note", taking(time.Millisecond))
			out := r.sink("out")
			r.chain("in", "step", "out")
			r.route("step", failure, "note")
			r.chain("note", "step")
			if failures == 2 {
				r.finish()
				same(r, "delivered", out.len(), 1)
				return
			}
			r.mustFail(r.tryFinish(), "step: gave up after 1m0s on a failure that is routed in a loop: refused")
			same(r, "queued", r.queued("step")+r.queued("note"), 1)
		})
	}
}

func TestUsedUpAttemptsAreNotLoggedAsARecovery(t *testing.T) {
	withRig(t, func(r *rig) {
		r.source("in", "b")
		step, _ := failing(100, errors.New("refused"))
		r.transform("step", step).Retry = plan.Retry{On: []string{"failure"}, Attempts: 2}
		r.sink("out")
		r.chain("in", "step", "out")
		r.finish()
		same(r, "failed, and logged as recovered", []any{len(r.failures()), strings.Contains(r.logged(), "works again")}, []any{1, false})
	})
}
