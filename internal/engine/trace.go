package engine

import (
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/internal/txn"
)

// Each step keeps the attributes and content of this many FlowFiles a second, and of a burst after a quiet time.
const (
	samplesPerSecond = 5
	sampleBurst      = 100
)

type sampler struct {
	tokens float64
	last   time.Time
}

func (s *sampler) refill(now time.Time) {
	s.tokens, s.last = min(s.tokens+now.Sub(s.last).Seconds()*samplesPerSecond, sampleBurst), now
}

// tracer gathers one transaction's provenance.
type tracer struct {
	provenance.Batch
	sample *sampler
	all    bool
	weight int64 // memory that the batch keeps alive
}

// recentEvents bounds the search for an event to join, as each FlowFile may have a note of its own.
const recentEvents = 12

func (t *tracer) event(kind provenance.Type, relationship, note string, pairwise bool) *provenance.Event {
	for i := len(t.Events) - 1; i >= max(len(t.Events)-recentEvents, 0); i-- {
		if e := &t.Events[i]; e.Type == kind && e.Relationship == relationship && e.Note == note && e.Pairwise == pairwise {
			return e
		}
	}
	t.Events = append(t.Events, provenance.Event{Type: kind, Relationship: relationship, Note: note, Pairwise: pairwise})
	return &t.Events[len(t.Events)-1]
}

func (t *tracer) add(kind provenance.Type, relationship, note string, id flowfile.ID) {
	t.event(kind, relationship, note, false).IDs.Add(id)
}

func (t *tracer) pair(kind provenance.Type, parent, child flowfile.ID) {
	e := t.event(kind, "", "", true)
	e.Parents.Add(parent)
	e.IDs.Add(child)
}

func (t *tracer) born(f *txn.File) {
	switch {
	case f.Joined() != nil:
		e := provenance.Event{Type: provenance.Join}
		for _, parent := range f.Joined() {
			e.Parents.Add(parent)
		}
		e.IDs.Add(f.ID())
		t.Events = append(t.Events, e)
	case f.Address() != "":
		t.add(provenance.Receive, "", f.Address(), f.ID())
	default:
		t.add(provenance.Create, "", "", f.ID())
	}
}

func (t *tracer) forks(parent *txn.File) {
	first := parent.FirstChild()
	if first.Sibling() == nil {
		t.pair(provenance.Fork, parent.ID(), first.ID())
		return
	}
	e := provenance.Event{Type: provenance.Fork}
	e.Parents.Add(parent.ID())
	for child := first; child != nil; child = child.Sibling() {
		e.IDs.Add(child.ID())
	}
	t.Events = append(t.Events, e)
}

// passed records how f left the step. reason is set if it failed.
func (t *tracer) passed(f *txn.File, relationship, reason string, bySink, stillInFlow bool) {
	kind, note := provenance.Route, reason
	switch {
	case reason != "":
		kind = provenance.Fail
	case f.Base() == nil:
	case bySink || f.Address() != "":
		kind, note = provenance.Send, f.Address()
	case f.ContentChanged():
		kind = provenance.ContentModified
	case f.Changed():
		kind = provenance.AttributesModified
	}
	if stillInFlow || kind != provenance.Route {
		t.add(kind, relationship, note, f.ID())
	}
	if !stillInFlow {
		t.add(provenance.Drop, relationship, "", f.ID())
	}
}

// wants tells whether the next FlowFile belongs to the sample.
func (t *tracer) wants() bool {
	if t.all || t.sample.tokens < 1 {
		return t.all
	}
	t.sample.tokens--
	return true
}

func (t *tracer) detail(before, after *flowfile.FlowFile) {
	d := provenance.NewDetail(before, after)
	if !t.all {
		d = d.Compact() // or a sample would keep its whole batch until the checkpoint
	}
	t.Details, t.weight = append(t.Details, d), t.weight+d.Weight()
}

func (t *tracer) enter(f *flowfile.FlowFile) { t.Entries = append(t.Entries, f) }

// packEntries does without the lock what record would otherwise do under it.
func (f *flow) packEntries(t *tracer) {
	if len(t.Entries) > 0 {
		f.mu.Lock()
		names := f.settings().SearchAttributes
		f.mu.Unlock()
		t.PackEntries(names)
	}
}

// record adds a batch to the next checkpoint.
func (f *flow) record(t *tracer) {
	if len(t.Events) > 0 {
		const perEvent = 128
		t.weight += int64(t.PackEntries(f.settings().SearchAttributes))
		f.trace, f.traceWeight = append(f.trace, t.Batch), f.traceWeight+t.weight+perEvent*int64(len(t.Events))
	}
}
