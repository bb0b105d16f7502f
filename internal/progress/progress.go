// Package progress tells people how a flow is doing: as a panel, as log lines, and as the summary of a run.
package progress

import (
	"math"
	"time"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/term"
	"github.com/weirflow/weir/sdk"
)

// Work is what a step has done, in the unit that people think in: records if it counts them, else FlowFiles.
type Work struct {
	Count   int64
	Records bool
}

func (w Work) String() string {
	if w.Records {
		return term.Plural(w.Count, "record", "records")
	}
	return term.Plural(w.Count, "FlowFile", "FlowFiles")
}

// WorkBetween returns each step's work from one status to a later one, by id.
func WorkBetween(before, after engine.Status) map[string]Work {
	earlier := make(map[string]engine.StepStatus, len(before.Steps))
	for _, s := range before.Steps {
		earlier[s.ID] = s
	}
	all := make(map[string]Work, len(after.Steps))
	for _, s := range after.Steps {
		was := earlier[s.ID]
		work := Work{Count: s.In - was.In}
		if records, counts := s.Counters[sdk.Records]; counts {
			work = Work{Count: records - was.Counters[sdk.Records], Records: true}
		} else if s.Source {
			work.Count = s.Out - was.Out
		}
		work.Count = max(work.Count, 0) // counters go back with the flow to its last checkpoint
		all[s.ID] = work
	}
	return all
}

// Rates returns each step's work a second between two statuses, by id.
func Rates(before, after engine.Status) map[string]float64 {
	rates := map[string]float64{}
	for id, work := range WorkBetween(before, after) {
		rates[id] = perSecond(work.Count, after.Time.Sub(before.Time))
	}
	return rates
}

func perSecond(count int64, period time.Duration) float64 {
	if period <= 0 {
		return 0
	}
	return math.Round(float64(count)/period.Seconds()*10) / 10
}

func rateText(rate float64) string {
	if rate > 0 && rate < 0.5 {
		return "<1/s"
	}
	return term.Count(int64(math.Round(rate))) + "/s"
}
