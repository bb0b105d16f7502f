package control

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

// Relationship 1 leads to a step that is off, by a queue with room for two.
func TestAFullQueueHoldsUpOnlyRoundRobin(t *testing.T) {
	for strategy, want := range map[string]string{
		"round robin":    "a2@0s",
		"next available": "a2@0s a4@0s a5@0s a6@0s a7@0s",
		"overflow":       "a3@0s a4@0s a5@0s a6@0s a7@0s",
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, sdk.Processor[DistributeLoad](), "2", "Number of Relationships", "2", "Distribution Strategy", strategy)
			off := r.plan.Steps[2]
			off.ID, off.Disabled = "off", true
			r.plan.Steps = append(r.plan.Steps, off)
			r.plan.Connections = append(r.plan.Connections, plan.Connection{From: "step", Relationship: "1", To: "off", Limit: 2})
			var script []string
			for i := range 7 {
				script = append(script, fmt.Sprint("a", i+1), "+1ms")
			}
			equal(t, r.run(strings.Join(script, " "), time.Minute), want)
		})
	}
}

func TestAllFullQueuesHoldItUpUntilOneHasRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, sdk.Processor[DistributeLoad](), "1,2", "Number of Relationships", "2", "Distribution Strategy", "overflow")
		r.plan.Connections[1].Limit, r.plan.Connections[2].Limit, r.outage = 1, 1, 5*time.Second
		equal(t, strings.Count(r.run("a1 a2 a3 a4 a5 a6", 0), "@5s"), 6)
	})
}
