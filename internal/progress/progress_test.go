package progress

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/engine"
)

func statuses() (before, after engine.Status) {
	start := time.Date(2026, 3, 1, 8, 0, 0, 0, time.Local)
	before = engine.Status{Time: start, Steps: []engine.StepStatus{{ID: "consume", Counters: map[string]int64{"records": 1_000}}}}
	after = engine.Status{
		Name: "orders", Time: start.Add(2 * time.Second), Running: true, Started: start, Errors: 1, Bottleneck: "store",
		Steps: []engine.StepStatus{
			{ID: "consume", Source: true, Condition: engine.Blocked, Lag: new(int64(70_000)), Counters: map[string]int64{"records": 51_000}},
			{ID: "store", Condition: engine.Failing, Detail: "refused\x1b[2J", Queued: 10_000, Totals: engine.Totals{In: 3}},
		},
	}
	return before, after
}

func TestPanel(t *testing.T) {
	before, after := statuses()
	got := strings.Join(View{Status: after, Rates: Rates(before, after), Work: WorkBetween(before, after)}.Panel(), "\n")
	const want = `orders: running since 08:00:00
  STEP     STATE    QUEUED      RATE     LAG  DONE
  consume  blocked          25,000/s  70,000  50,000 records
  store    failing  10,000       2/s          3 FlowFiles
store is failing and will try again: refused\u001b[2J
The error queue holds 1 entry.`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestOnlyAFlowThatMovesIsLogged(t *testing.T) {
	before, after := statuses()
	if got, want := fmt.Sprint(figures(before, after)), "[read 50000 rate 25000 lag 70000 queued 10000 errors 1 bottleneck store]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := figures(after, after); got != nil {
		t.Errorf("an idle flow logs %v", got)
	}
}

func TestCountersAreShownForTheRunAndInAll(t *testing.T) {
	before, after := statuses()
	before.Steps[0].Counters["tombstones skipped"], after.Steps[0].Counters["tombstones skipped"] = 5, 1_205
	before.Steps[0].Counters["empty messages"], after.Steps[0].Counters["empty messages"] = 2, 2
	after.Steps[0].Counters["expired"] = 1
	if lines := Summarise(before, after, Finished).Lines(); !slices.Contains(lines, "Also at consume: 1 expired, 1,200 tombstones skipped.") {
		t.Errorf("the summary is %q", lines)
	}
	if lines := (View{Status: after}).Details(); !slices.Contains(lines, "At consume, in all runs: 2 empty messages, 1 expired, 1,205 tombstones skipped.") {
		t.Errorf("the status is %q", lines)
	}
}
