package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/internal/txn/ranked"
)

// maxParked is how many of a step's parked FlowFiles may stay out of back pressure. Each leaves a stub in memory.
const maxParked = 100_000

// parking is a runner's parked inputs, which txn.Park describes.
type parking struct {
	lines    map[string]map[string]*line // by key and name
	sleepers *ranked.Heap[*sleeper]      // by deadline; nil until there is one
	stirred  map[string]struct{}
	shown    []string // stirred keys that the open transaction was given
	cutShort map[uint64]bool
}

type line struct {
	txn.Line
	order    queue.Order
	sleepers *ranked.Heap[*sleeper]
}

type sleeper struct {
	queue.Entry
	line    *line
	until   time.Time
	presses bool

	linePlace, deadlinePlace int32
}

func (p *parking) count() int {
	if p.sleepers == nil {
		return 0
	}
	return p.sleepers.Len()
}

// grant carries out a committed transaction's wishes.
func (r *runner) grant(wishes []txn.Wish, now time.Time) {
	p := &r.parking
	for _, w := range wishes {
		switch w.Kind {
		case txn.Sleep:
			if w.File.Parked() {
				r.putToSleep(entryOf(w.File), w.Park, now)
			}
		case txn.Rouse:
			for n := w.Count; n > 0 && p.lines[w.Key][w.Name] != nil; n-- {
				r.rouse(p.lines[w.Key][w.Name].sleepers.First())
			}
			r.stir(w.Key) // those roused may be dropped or expire, and leave their turn to the next
		case txn.Seen:
			p.shown = nil
		case txn.Stir:
			r.flow.stir(w.Key)
		case txn.StirAll:
			for key := range p.lines {
				r.stir(key)
			}
		case txn.CutShort:
			for p.count() > 0 {
				p.cutShort[p.sleepers.First().ID] = true
				r.rouse(p.sleepers.First())
			}
		}
	}
}

func (r *runner) putToSleep(e queue.Entry, park txn.Park, now time.Time) {
	f, p := r.flow, &r.parking
	if p.sleepers == nil {
		p.lines, p.stirred, p.cutShort = map[string]map[string]*line{}, map[string]struct{}{}, map[uint64]bool{}
		p.sleepers = ranked.New(func(a, b *sleeper) bool { return a.until.Before(b.until) }, func(s *sleeper) *int32 { return &s.deadlinePlace })
		f.run.parkers = append(f.run.parkers, r)
	}
	s := &sleeper{line: r.lineFor(e, park), until: park.Until, presses: park.Presses || p.count() >= maxParked}
	s.Entry = f.queues.Park(e, s.presses)
	s.line.sleepers.Add(s)
	p.sleepers.Add(s)
	f.saved.beginWait(r.step.id, e.ID, now, f.lastCut)
}

func (r *runner) lineFor(e queue.Entry, park txn.Park) *line {
	p := &r.parking
	if l := p.lines[park.Key][park.Name]; l != nil {
		return l
	}
	l := &line{Line: txn.Line{Key: strings.Clone(park.Key), Name: park.Name}, order: r.flow.queues.QueueOf(e.ID).Order()}
	if loop := r.step.routes[park.Loop]; loop != nil && len(loop.links) > 0 && loop.links[0].queue.Prioritized() {
		l.order = loop.links[0].queue.Order()
	}
	l.sleepers = ranked.New(func(a, b *sleeper) bool { return l.order.Before(a.Entry, b.Entry) }, func(s *sleeper) *int32 { return &s.linePlace })
	if p.lines[l.Key] == nil {
		p.lines[l.Key] = map[string]*line{}
	}
	p.lines[l.Key][l.Name] = l
	return l
}

func (r *runner) rouse(s *sleeper) {
	p, l := &r.parking, s.line
	p.sleepers.Remove(s)
	if l.sleepers.Remove(s); l.sleepers.Len() == 0 {
		if delete(p.lines[l.Key], l.Name); len(p.lines[l.Key]) == 0 {
			delete(p.lines, l.Key)
			delete(p.stirred, l.Key)
		}
	}
	r.flow.queues.Unpark(s.Entry, s.presses)
}

// rouseOverdue brings back those whose time is up.
func (r *runner) rouseOverdue(now time.Time) {
	for p := &r.parking; p.count() > 0 && !p.sleepers.First().until.After(now); {
		r.rouse(p.sleepers.First())
	}
}

// stir tells each step that waits for a key that it may have changed.
func (f *flow) stir(key string) {
	if f.run != nil {
		for _, r := range f.run.parkers {
			r.stir(key)
		}
	}
}

func (r *runner) stir(key string) {
	if p := &r.parking; p.lines[key] != nil {
		p.stirred[key] = struct{}{}
		r.wakeBy(time.Now())
		r.wake()
	}
}

func (r *runner) wakeBy(at time.Time) {
	if r.wakeAt.IsZero() || at.Before(r.wakeAt) {
		r.wakeAt = at
	}
}

// settleParking follows each commit of the runner's.
func (r *runner) settleParking(done []queue.Entry) {
	f, p := r.flow, &r.parking
	if kept := f.saved.steps[r.step.id]; kept != nil && len(kept.waits) > 0 {
		for _, e := range done {
			delete(p.cutShort, e.ID)
			f.saved.endWait(r.step.id, e.ID, f.lastCut)
		}
	}
	for _, key := range p.shown {
		r.stir(key)
	}
	if p.shown = nil; len(p.stirred) > 0 {
		r.wakeBy(time.Now())
	} else if p.count() > 0 {
		r.wakeBy(p.sleepers.First().until)
	}
}

// returnParked is for a runner that stops. It also forgets those that left their queue by other ways than the step.
func (r *runner) returnParked() {
	f := r.flow
	for p := &r.parking; p.count() > 0; {
		r.rouse(p.sleepers.First())
	}
	r.parking, f.run.parkers = parking{}, slices.DeleteFunc(f.run.parkers, func(other *runner) bool { return other == r })
	if kept := f.saved.steps[r.step.id]; kept != nil {
		for id := range kept.waits {
			if !f.queues.Live(id) {
				f.saved.endWait(r.step.id, id, f.lastCut)
			}
		}
	}
}

// sleepy returns the step that a run's end should flush for its parked inputs, and whether any waits on although it was.
func (f *flow) sleepy() (first *step, waitsOn bool) {
	for _, s := range f.ordered {
		switch r := s.runner; {
		case r == nil || r.parking.count() == 0 || f.pauseReason(s) != "":
		case r.flushed:
			waitsOn = true
		case first == nil && !r.flush:
			first = s
		}
	}
	return first, waitsOn
}

func (s *saved) beginWait(id string, entry uint64, now time.Time, cut uint64) {
	step := s.step(id)
	if _, begun := step.waits[entry]; !begun {
		step.waits[entry] = now.UnixMilli()
		s.putBrief(keyWait, id, strconv.FormatUint(entry, 10), strconv.AppendInt(nil, now.UnixMilli(), 10), cut)
	}
}

func (s *saved) endWait(id string, entry, cut uint64) {
	if _, begun := s.step(id).waits[entry]; begun {
		delete(s.step(id).waits, entry)
		s.putBrief(keyWait, id, strconv.FormatUint(entry, 10), nil, cut)
	}
}

// stepHost is the host of a runner.
type stepHost struct{ *host }

var _ txn.StepHost = stepHost{}

func (h stepHost) Course(relationship string) txn.Course {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	switch to := h.runner.step.routes[relationship]; {
	case to == nil || !to.loops:
		return txn.Away
	case to.toErrors || len(to.steps) > 1 || to.steps[0] != h.runner.step:
		return txn.Round
	}
	return txn.Straight
}

func (h stepHost) Room(relationship string) int64 {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	return h.runner.step.routes[relationship].room()
}

func (h stepHost) Waited(f *txn.File) (since time.Time, cutShort bool) {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	if millis, begun := h.flow.saved.step(h.id).waits[f.Entry()]; begun {
		since = time.UnixMilli(millis)
	}
	return since, h.runner.parking.cutShort[f.Entry()]
}

func (h stepHost) Behind(f *txn.File, at txn.Line) bool {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	l := h.runner.parking.lines[at.Key][at.Name]
	return l != nil && l.order.Before(l.sleepers.First().Entry, entryOf(f))
}

func (h stepHost) Stirred() (lines []txn.Line) {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	p := &h.runner.parking
	for key := range p.stirred {
		if len(lines) >= maxBatch {
			break
		}
		delete(p.stirred, key)
		p.shown = append(p.shown, key)
		for _, name := range slices.Sorted(maps.Keys(p.lines[key])) {
			lines = append(lines, txn.Line{Key: key, Name: name})
		}
	}
	return lines
}

func (h stepHost) Parked() int {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	return len(h.runner.parking.lines)
}
