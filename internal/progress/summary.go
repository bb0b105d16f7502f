package progress

import (
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/term"
)

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Finished Outcome = "finished" // it ran until it was idle
	Stopped  Outcome = "stopped"  // on request
	Failed   Outcome = "failed"
)

// Summary is what a run did. Its JSON is a promise to users.
type Summary struct {
	Flow    string        `json:"flow"`
	Outcome Outcome       `json:"outcome"`
	Seconds float64       `json:"seconds"`
	Steps   []StepSummary `json:"steps"`
	Queued  int64         `json:"queued"` // FlowFiles left for the next run
	Errors  int64         `json:"errors"` // in the error queue, from any run
}

// StepSummary is what one step did in a run.
type StepSummary struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	In      int64  `json:"in"`
	Out     int64  `json:"out"`
	Records *int64 `json:"records,omitempty"` // if it counts them
	Failed  int64  `json:"failed"`
	Queued  int64  `json:"queued"`
	// Counters has whatever else it counted, such as tombstones skipped.
	Counters map[string]int64 `json:"counters,omitempty"`

	work Work
}

// Summarise compares the statuses at the two ends of a run.
func Summarise(first, last engine.Status, outcome Outcome) Summary {
	summary := Summary{
		Flow: last.Name, Outcome: outcome, Errors: last.Errors,
		Seconds: float64(last.Time.Sub(first.Time).Milliseconds()) / 1000,
	}
	work, earlier := WorkBetween(first, last), stepsByID(first)
	for _, s := range last.Steps {
		step := StepSummary{ID: s.ID, Type: s.Type, In: s.In, Out: s.Out, Failed: s.Failed, Queued: s.Queued, work: work[s.ID]}
		if step.work.Records {
			step.Records = &step.work.Count
		}
		step.Counters = countedSince(earlier[s.ID].Counters, s.Counters)
		summary.Steps = append(summary.Steps, step)
		summary.Queued += s.Queued
	}
	return summary
}

// Lines returns the summary for people.
func (s Summary) Lines() []string {
	took := time.Duration(s.Seconds * float64(time.Second))
	shown := took.Round(time.Millisecond)
	if took > time.Second {
		shown = took.Round(100 * time.Millisecond)
	}
	var rows [][]string
	for _, step := range s.Steps {
		row := []string{"  " + step.ID, step.Type, step.work.String(), rateText(perSecond(step.work.Count, took)), "", ""}
		if step.Failed > 0 {
			row[4] = term.Count(step.Failed) + " failed"
		}
		if step.Queued > 0 {
			row[5] = term.Count(step.Queued) + " queued"
		}
		rows = append(rows, row)
	}
	lines := append([]string{term.Line(fmt.Sprintf("%s %s after %s.", s.Flow, s.Outcome, shown))}, term.Align(rows, 3, 4, 5)...)
	for _, step := range s.Steps {
		if len(step.Counters) > 0 {
			lines = append(lines, term.Line(fmt.Sprintf("Also at %s: %s.", step.ID, counterText(step.Counters))))
		}
	}
	if s.Queued > 0 {
		lines = append(lines, fmt.Sprintf("The next run starts with the %s still queued.", term.Plural(s.Queued, "FlowFile", "FlowFiles")))
	}
	return lines
}
