package engine

import (
	"slices"
	"time"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/provenance"
)

// counterExpired counts, for each step, the FlowFiles that expired before it.
const counterExpired = "expired"

// expiry is the timer that sweeps a link whose consumer is not taking from it.
type expiry struct{ timer *time.Timer }

func (x *expiry) stop() {
	if x.timer != nil {
		x.timer.Stop()
		x.timer = nil
	}
}

func (l *link) expired(e queue.Entry, now time.Time) bool {
	return l.spec.Expire > 0 && now.Sub(time.UnixMilli(e.File.Entered)) >= l.spec.Expire
}

// expire drops the taken entries that are older than their link allows, and returns the rest.
func (f *flow) expire(s *step, entries []queue.Entry, now time.Time) []queue.Entry {
	if !slices.ContainsFunc(s.inputs, func(l *link) bool { return l.spec.Expire > 0 }) {
		return entries
	}
	var expired []queue.Entry
	kept := slices.DeleteFunc(entries, func(e queue.Entry) bool {
		if !f.links[f.queues.QueueOf(e.ID).ID()].expired(e, now) {
			return false
		}
		expired = append(expired, e)
		return true
	})
	f.dropExpired(s, expired, now)
	return kept
}

func (f *flow) dropExpired(s *step, taken []queue.Entry, now time.Time) {
	if len(taken) == 0 {
		return
	}
	trace := tracer{Batch: provenance.Batch{Step: s.id, Time: now}}
	for _, e := range taken {
		f.queues.Done(e)
		trace.add(provenance.Expire, "", "", e.File.ID)
	}
	f.endWaits(s, taken)
	f.saved.count(s.id, counterExpired, int64(len(taken)))
	f.record(&trace)
	s.admitted(false)
	f.afterCommit()
}

func (f *flow) watchExpiry(l *link) {
	if count, _ := l.queue.Pressure(); l.spec.Expire <= 0 || l.expiry.timer != nil || count == 0 || f.run == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(min(max(l.spec.Expire/4, 100*time.Millisecond), 30*time.Second), func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		for l.expiry.timer == timer && f.sweep(l) {
		}
		if l.expiry.timer == timer {
			l.expiry.timer = nil
			f.watchExpiry(l)
		}
	})
	l.expiry.timer = timer
}

// sweep expires FlowFiles at the head of a queue, or in its prioritizers' window, and tells whether more may follow.
func (f *flow) sweep(l *link) bool {
	now := time.Now()
	w := queue.Want{Count: maxBatch, Bytes: sinkBytes, Now: now.UnixMilli()}
	l.queue.Take(&w)
	for _, e := range w.Entries {
		f.queues.Return(e)
	}
	if w.SetAside {
		f.reconsider()
	}
	if expired := l.queue.TakeIf(func(e queue.Entry) bool { return l.expired(e, now) }); len(expired) > 0 {
		f.expire(l.to, expired, now)
		if consumer := l.to.runner; consumer != nil {
			consumer.wake() // it may be waiting for the penalty of one of them
		}
		return true
	}
	return len(w.Entries) == 0 && w.Load != 0 && f.load(l.queue, w.Load) == nil
}
