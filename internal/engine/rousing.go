package engine

import (
	"reflect"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/plan"
)

// A sleep also ends by what the component does not ask for: a stop, an edit, a person, or the end of a run.

func (r *runner) rouseAll() {
	for p := &r.parking; p.count() > 0; {
		r.rouse(p.sleepers.First())
	}
}

// returnParked is for a runner that stops. It also forgets those that an edit or a crash took from the step.
func (r *runner) returnParked() {
	f := r.flow
	r.rouseAll()
	r.parking, f.run.parkers = parking{}, slices.DeleteFunc(f.run.parkers, func(other *runner) bool { return other == r })
	if kept := f.saved.steps[r.step.id]; kept != nil {
		for id := range kept.waits {
			if !f.queues.Live(id) {
				f.saved.endWait(r.step.id, id)
			}
		}
	}
}

// rouseRewired has each step park its inputs anew whose wires differ from those of the plan before.
func (f *flow) rouseRewired(before *plan.Plan) {
	if f.run == nil {
		return
	}
	for _, r := range f.run.parkers {
		wires := func(p *plan.Plan) []plan.Connection {
			return slices.DeleteFunc(slices.Clone(p.Connections), func(c plan.Connection) bool { return c.From != r.step.id && c.To != r.step.id })
		}
		if !reflect.DeepEqual(wires(before), wires(f.plan)) {
			r.rouseAll()
		}
	}
}

// rouseAmong puts those of some entries that sleep back in their queue, where a person can take them.
func (r *runner) rouseAmong(entries []queue.Entry) {
	for _, e := range entries {
		if s := r.parking.byEntry[e.ID]; s != nil {
			r.rouse(s)
		}
	}
}

// fedBySleepers tells whether an input that sleeps within g may yet come to s.
func (f *flow) fedBySleepers(s *step, g *group) bool {
	if len(f.run.parkers) == 0 {
		return false
	}
	seen := map[*step]bool{}
	var fed func(*link) bool
	fed = func(l *link) bool {
		if l.from == nil || seen[l.from] || !g.contains(l.from) {
			return false
		}
		seen[l.from] = true
		return l.from.runner != nil && l.from.runner.parking.count() > 0 || slices.ContainsFunc(l.from.inputs, fed)
	}
	return slices.ContainsFunc(s.inputs, fed)
}

// sleepersAtEnd is what parked inputs mean for a run that has nothing else to do.
type sleepersAtEnd struct {
	flush   *step // the first that has yet to be told
	waitsOn bool  // one was told, and keeps them
	remain  bool  // a step has only such as wait for the next run
}

func (f *flow) sleepersAtEnd() (all sleepersAtEnd) {
	if len(f.run.parkers) == 0 {
		return all
	}
	if f.run.repeats {
		f.run.resumes = time.Time{}
		if due, comes, _ := f.runTimeAfter(f.saved.openRun().Started, time.Now()); comes { // a fault is told before the next run
			f.run.resumes = due
		}
	}
	for _, s := range f.ordered {
		switch r := s.runner; {
		case r == nil || r.parking.count() == 0 || f.pauseReason(s) != "":
		case r.allOutlast():
			all.remain = true
		case r.flushed:
			all.waitsOn = true
		case all.flush == nil && !r.flush:
			all.flush = s
		}
	}
	return all
}

// outlasts tells whether s will still wait when the next run begins.
func (r *run) outlasts(s *sleeper) bool { return !r.resumes.IsZero() && s.deadline.After(r.resumes) }

func (r *runner) allOutlast() bool {
	for _, s := range r.parking.byEntry {
		if !r.flow.run.outlasts(s) {
			return false
		}
	}
	return true
}

func (r *runner) cutSleepShort() {
	p := &r.parking
	before := p.count()
	for id, s := range p.byEntry {
		if !r.flow.run.outlasts(s) {
			p.cutShort[id] = true
			r.rouse(s)
		}
	}
	if count := before - p.count(); count > 0 {
		r.host.log.Warn("the run is at its end, so FlowFiles whose signal can no longer come expire early", "count", count)
	}
}
