package engine

import (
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
	sleepers *ranked.Heap[*sleeper]      // by until; nil until there is one
	byEntry  map[uint64]*sleeper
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
	line            *line
	until, deadline time.Time
	presses         bool
	lapses          bool // until is when a queue's expiry drops it

	linePlace, deadlinePlace int32
}

func (p *parking) count() int { return len(p.byEntry) }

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
			r.cutSleepShort()
		}
	}
}

func (r *runner) putToSleep(e queue.Entry, park txn.Park, now time.Time) {
	f, p := r.flow, &r.parking
	if p.sleepers == nil {
		p.lines, p.byEntry = map[string]map[string]*line{}, map[uint64]*sleeper{}
		p.stirred, p.cutShort = map[string]struct{}{}, map[uint64]bool{}
		p.sleepers = ranked.New(func(a, b *sleeper) bool { return a.until.Before(b.until) }, func(s *sleeper) *int32 { return &s.deadlinePlace })
		f.run.parkers = append(f.run.parkers, r)
	}
	s := &sleeper{line: r.lineFor(e, park), until: park.Until, deadline: park.Deadline, presses: park.Presses || p.count() >= maxParked}
	s.Entry = f.queues.Park(e, s.presses)
	s.heedExpiry(f.links[f.queues.QueueOf(e.ID).ID()])
	s.heedExpiry(r.loopOf(park))
	p.byEntry[e.ID] = s
	s.line.sleepers.Add(s)
	p.sleepers.Add(s)
	f.saved.beginWait(r.step.id, e.ID, now)
}

// loopOf returns the link that the sleep stands for, or nil.
func (r *runner) loopOf(park txn.Park) *link {
	if loop := r.step.routes[park.Loop]; loop != nil {
		for _, l := range loop.links {
			if l.inCycle {
				return l
			}
		}
	}
	return nil
}

func (s *sleeper) heedExpiry(l *link) {
	if l != nil && l.spec.Expire > 0 {
		if end := time.UnixMilli(s.File.Entered).Add(l.spec.Expire); end.Before(s.until) {
			s.until, s.lapses = end, true
		}
	}
}

func (r *runner) lineFor(e queue.Entry, park txn.Park) *line {
	p := &r.parking
	if l := p.lines[park.Key][park.Name]; l != nil {
		return l
	}
	l := &line{Line: txn.Line{Key: strings.Clone(park.Key), Name: park.Name}, order: r.flow.queues.QueueOf(e.ID).Order()}
	if loop := r.loopOf(park); loop != nil && loop.queue.Prioritized() {
		l.order = loop.queue.Order()
	}
	l.sleepers = ranked.New(func(a, b *sleeper) bool { return l.order.Before(a.Entry, b.Entry) }, func(s *sleeper) *int32 { return &s.linePlace })
	if p.lines[l.Key] == nil {
		p.lines[l.Key] = map[string]*line{}
	}
	p.lines[l.Key][l.Name] = l
	return l
}

func (r *runner) rouse(s *sleeper) {
	r.endSleep(s)
	r.flow.queues.Return(s.Entry)
}

// endSleep leaves the entry taken.
func (r *runner) endSleep(s *sleeper) {
	p, l := &r.parking, s.line
	delete(p.byEntry, s.ID)
	p.sleepers.Remove(s)
	if l.sleepers.Remove(s); l.sleepers.Len() == 0 {
		if delete(p.lines[l.Key], l.Name); len(p.lines[l.Key]) == 0 {
			delete(p.lines, l.Key)
			delete(p.stirred, l.Key)
		}
	}
	r.flow.queues.Unpark(s.Entry, s.presses)
}

// rouseOverdue brings back those whose time is up, and drops those that a queue expires.
func (r *runner) rouseOverdue(now time.Time) {
	var lapsed []queue.Entry
	for p := &r.parking; p.count() > 0 && !p.sleepers.First().until.After(now); {
		if s := p.sleepers.First(); s.lapses {
			r.endSleep(s)
			lapsed = append(lapsed, s.Entry)
		} else {
			r.rouse(s)
		}
	}
	r.flow.dropExpired(r.step, lapsed, now)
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
	p := &r.parking
	r.flow.endWaits(r.step, done)
	for _, key := range p.shown {
		r.stir(key)
	}
	if p.shown = nil; len(p.stirred) > 0 {
		r.wakeBy(time.Now())
	} else if p.count() > 0 {
		r.wakeBy(p.sleepers.First().until)
	}
}

// endWaits is for entries that have left a step's queues, in whatever way.
func (f *flow) endWaits(s *step, gone []queue.Entry) {
	if kept := f.saved.steps[s.id]; kept == nil || len(kept.waits) == 0 {
		return
	}
	for _, e := range gone {
		if f.saved.endWait(s.id, e.ID); s.runner != nil {
			delete(s.runner.parking.cutShort, e.ID)
		}
	}
}

func (s *saved) beginWait(id string, entry uint64, now time.Time) {
	step := s.step(id)
	if _, begun := step.waits[entry]; !begun {
		step.waits[entry] = now.UnixMilli()
		s.putBrief(keyWait, id, strconv.FormatUint(entry, 10), strconv.AppendInt(nil, now.UnixMilli(), 10))
	}
}

func (s *saved) endWait(id string, entry uint64) {
	if _, begun := s.step(id).waits[entry]; begun {
		delete(s.step(id).waits, entry)
		s.putBrief(keyWait, id, strconv.FormatUint(entry, 10), nil)
	}
}
