package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/internal/txn"
)

// outcome is a finished transaction, worked out before the lock is taken to commit it.
type outcome struct {
	runner *runner
	job    *job
	now    time.Time
	fault  error // why inputs stay, or why a poll failed
	broken error

	done, stays, held, released []queue.Entry
	attempted                   []uint64 // the entries among stays that used up one of their attempts
	outputs                     []output
	errors                      []*flowfile.FlowFile
	firstFailure                error
	firstFailed                 flowfile.ID
	looped                      error // a failure that will come round again

	txs     []*txn.Tx
	changes []txn.Changes
	counts  map[string]int64
	trace   tracer
	stats   Totals
}

type output struct {
	link  *link
	files []*flowfile.FlowFile
}

func (r *runner) newOutcome(j *job) *outcome {
	now := time.Now()
	r.sample.refill(now)
	return &outcome{
		runner: r, job: j, now: now, done: r.scratch.done.borrow(len(j.entries)),
		trace: tracer{Batch: provenance.Batch{Step: r.step.id, Time: now}, sample: &r.sample, all: j.fullDetail},
	}
}

func (o *outcome) stay(entries []queue.Entry, fault error) *outcome {
	o.stays, o.fault = entries, fault
	return o
}

func entryOf(f *txn.File) queue.Entry { return queue.Entry{ID: f.Entry(), File: f.Base()} }

func (o *outcome) addReleased(tx *txn.Tx) {
	for _, f := range tx.Changes().Released {
		o.released = append(o.released, entryOf(f))
		o.addInput(f)
	}
}

func (o *outcome) addInput(f *txn.File) {
	switch fate, _, _ := f.Outcome(); fate {
	case txn.Undecided:
		o.stays = append(o.stays, entryOf(f))
	case txn.Held:
		if f.Parked() {
			return // its wish sees to it
		}
		o.addForks(f)
		f.Compact()
		o.held = append(o.held, entryOf(f))
	default:
		o.done = append(o.done, entryOf(f))
		o.stats.In, o.stats.BytesIn = o.stats.In+1, o.stats.BytesIn+f.Base().Content.Size()
		o.send(f, f.Base())
		o.addForks(f)
	}
}

var errNoDurable error = &txn.HaltError{Err: errors.New("the component calls AfterDurable, and has no Durable method")}

// addChanges adds all that a transaction did apart from its inputs.
func (o *outcome) addChanges(tx *txn.Tx) {
	for _, f := range tx.Changes().Roots {
		o.trace.born(f)
		if result := o.send(f, nil); result != nil && f.Joined() == nil {
			o.trace.enter(result)
		}
		o.addForks(f)
	}
	changes := tx.Changes() // sending may have made content files
	for _, c := range changes.Counts {
		if o.counts == nil {
			o.counts = map[string]int64{}
		}
		o.counts[c.Name] += c.Delta
	}
	if len(changes.Notes) > 0 && o.runner.Hooks.Durable == nil {
		changes.Broken = cmp.Or(changes.Broken, errNoDurable)
	}
	o.txs, o.changes, o.broken = append(o.txs, tx), append(o.changes, changes), cmp.Or(o.broken, changes.Broken)
}

func (o *outcome) addForks(parent *txn.File) {
	if parent.FirstChild() == nil {
		return
	}
	o.trace.forks(parent)
	for child := parent.FirstChild(); child != nil; child = child.Sibling() {
		o.send(child, parent.Base())
		o.addForks(child)
	}
}

// send works out where f goes, and returns it as it leaves the step, or nil if that is nowhere and unrecorded.
func (o *outcome) send(f *txn.File, before *flowfile.FlowFile) *flowfile.FlowFile {
	r := o.runner
	fate, relationship, err := f.Outcome()
	switch fate {
	case txn.Dropped:
		o.trace.add(provenance.Drop, "", "", f.ID())
		if f.Base() != nil && o.trace.wants() {
			o.trace.detail(before, nil)
		}
		return nil
	case txn.Routed:
	case txn.Failed:
		relationship = r.failureRelationship(o.job, relationship, err)
	default:
		err = errUndecided
	}

	to := o.job.routes[relationship]
	if err != nil {
		if _, isRefused := errors.AsType[*refused](err); isRefused || relationship == "" {
			to = nil
		}
	}
	if to == nil && err == nil {
		switch r.role(relationship) {
		case decl.Optional:
		case decl.Failure, decl.Retry:
			err = routedTo(relationship)
		default:
			err = fmt.Errorf("routed to %q, which has no route", relationship)
		}
	}
	toErrors := to == nil && err != nil || to != nil && to.toErrors
	queued := to != nil && len(to.links) > 0
	if !queued {
		f.TakeParsed() // or the error queue and provenance would keep it, uncounted
	}

	reason := ""
	if err != nil || toErrors {
		reason = o.failed(f.ID(), cmp.Or(err, routedTo(relationship)))
	}
	o.trace.passed(f, relationship, reason, r.spec.Component != nil && r.spec.Component.Kind == decl.Sink, queued || toErrors)
	detailed := reason != "" || o.trace.wants()
	if !queued && !toErrors && !detailed && f.Base() != nil {
		return nil
	}

	if toErrors {
		f.Detach()
	} else if queued && to.leadsToHeavyBins() {
		f.Spill()
	}
	result := f.Result(o.penaltyEnd(f, to, relationship, err))
	if detailed {
		o.trace.detail(before, result)
	}
	if queued {
		o.enqueue(f.Tx(), result, to.links)
	}
	if toErrors {
		o.reject(f.Tx(), result, queued, &flowfile.Failure{Step: r.step.id, Relationship: relationship, Reason: reason, Time: o.now})
	}
	return result
}

func (o *outcome) failed(id flowfile.ID, err error) (reason string) {
	o.stats.Failed++
	o.firstFailure, o.firstFailed = cmp.Or(o.firstFailure, err), cmp.Or(o.firstFailed, id)
	reason = o.runner.flow.redactor().Text(err.Error())
	if len(reason) > maxReason {
		reason = strings.ToValidUTF8(reason[:maxReason], "") + "…"
	}
	return cmp.Or(reason, "failed")
}

// culprit names for the log the first FlowFile that a fault left in its queue.
func (o *outcome) culprit() []any {
	if len(o.stays) == 0 {
		return nil
	}
	return []any{"flowfile", o.runner.flow.shared.Store.UUID(o.stays[0].File.ID)}
}

// maxReason keeps an error that quotes a huge value from being stored with it twice.
const maxReason = 4096

// penaltyEnd makes a failure wait before it comes round again, since a loop would otherwise spin.
func (o *outcome) penaltyEnd(f *txn.File, to *route, relationship string, err error) int64 {
	penalized := f.Penalized()
	if to != nil && to.loops {
		if role := o.runner.role(relationship); err != nil || role == decl.Failure || role == decl.Retry {
			penalized, o.looped = true, cmp.Or(err, routedTo(relationship))
		}
	}
	if !penalized {
		return 0
	}
	return o.now.Add(cmp.Or(o.runner.spec.Penalty, plan.DefaultPenalty)).UnixMilli()
}

func (o *outcome) enqueue(tx *txn.Tx, result *flowfile.FlowFile, links []*link) {
	o.stats.Out, o.stats.BytesOut = o.stats.Out+1, o.stats.BytesOut+result.Content.Size()
	for i, l := range links {
		file := result
		if i > 0 {
			file = tx.Clone(result)
			o.trace.pair(provenance.Clone, result.ID, file.ID)
		}
		out := o.output(l)
		out.files = append(out.files, file)
	}
}

func (o *outcome) output(l *link) *output {
	for i := range o.outputs {
		if o.outputs[i].link == l {
			return &o.outputs[i]
		}
	}
	o.outputs = append(o.outputs, output{link: l, files: make([]*flowfile.FlowFile, 0, len(o.job.entries))})
	return &o.outputs[len(o.outputs)-1]
}

func (o *outcome) reject(tx *txn.Tx, result *flowfile.FlowFile, alsoQueued bool, why *flowfile.Failure) {
	kept := *result
	if alsoQueued {
		kept.ID = tx.Clone(result).ID
		o.trace.pair(provenance.Clone, result.ID, kept.ID)
	}
	kept.Failure, kept.PenaltyEnd = why, 0
	o.errors = append(o.errors, &kept)
}
