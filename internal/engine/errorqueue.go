package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/engine/queue"
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/txn"
)

// Entry is a FlowFile at its place in a queue. In the error queue its Failure is set.
type Entry = queue.Entry

// burst is errors that arrived together.
type burst struct {
	time  time.Time
	count int64
}

// addErrors puts FlowFiles in the error queue, and pauses the flow if that passes one of its limits.
func (f *flow) addErrors(files []*flowfile.FlowFile) {
	if len(files) == 0 {
		return
	}
	f.errors.Push(files)
	settings, reason := f.settings(), ""
	if count, _ := f.errors.Size(); settings.PauseAtErrors > 0 && count >= settings.PauseAtErrors {
		reason = fmt.Sprintf("the error queue holds %d, and the limit is %d", count, settings.PauseAtErrors)
	}
	if settings.PauseAtRate > 0 {
		now, window, recent := time.Now(), cmp.Or(settings.PauseWindow, plan.DefaultPauseWindow), int64(0)
		f.errorBurst = slices.DeleteFunc(append(f.errorBurst, burst{now, int64(len(files))}), func(b burst) bool {
			return now.Sub(b.time) > window
		})
		for _, b := range f.errorBurst {
			recent += b.count
		}
		if recent >= settings.PauseAtRate {
			reason = fmt.Sprintf("%d errors came within %s, and the limit is %d", recent, window, settings.PauseAtRate)
		}
	}
	if reason != "" && f.saved.paused[""] == "" {
		f.log.Error("the flow is paused: " + reason)
		f.pause("", reason)
		f.errorBurst = nil
	}
}

// reportDamage gives up on a segment that cannot be read, so that the rest of its queue can go on, and leaves word
// where a person must see it.
func (f *flow) reportDamage(q *queue.Queue, id store.SegmentID, damage error) {
	c := parseQueueID(q.ID())
	name := QueueStatus{From: c.From, Relationship: c.Relationship, To: c.To}.Name()
	reason := fmt.Sprintf("%d FlowFiles queued on %s are lost: %v", f.queues.Lose(id), name, damage)
	f.log.Error(reason)
	notice := *txn.New(&f.shared, nil).Create("").Result(0)
	notice.Failure = &flowfile.Failure{Reason: reason, Time: time.Now()}
	f.addErrors([]*flowfile.FlowFile{&notice})
	f.afterCommit()
}

// scan calls visit, with mu held, for the entries that a queue had at the start, a block at a time.
func (f *flow) scan(ctx context.Context, q *queue.Queue, visit func([]Entry) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	end := q.End()
	for _, id := range q.Segments() {
		if err := ctx.Err(); err != nil {
			return err
		}
		entries, loaded := f.queues.Peek(id)
		for ; !loaded; entries, loaded = f.queues.Peek(id) {
			if err := f.load(q, id); err != nil {
				return err
			}
		}
		if err := visit(slices.DeleteFunc(entries, func(e Entry) bool { return e.ID >= end })); err != nil {
			return err
		}
	}
	return nil
}

// Errors calls visit for each entry of the error queue, oldest first, until it returns an error.
func (e *Engine) Errors(ctx context.Context, visit func(Entry) error) error {
	f := e.current.Load()
	return f.scan(ctx, f.errors, func(entries []Entry) error {
		f.mu.Unlock()
		defer f.mu.Lock()
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// Content opens the content of a queued FlowFile.
func (e *Engine) Content(file *flowfile.FlowFile) (io.ReadCloser, error) {
	extent := file.Content.Extent
	if extent == nil {
		return io.NopCloser(bytes.NewReader(file.Content.Data)), nil
	}
	content, err := e.current.Load().store.OpenContent(extent.File)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(content, extent.Offset, extent.Size), content}, nil
}

// DropErrors removes the chosen entries of the error queue for good, and returns how many that was.
// chosen must not call the engine.
func (e *Engine) DropErrors(ctx context.Context, chosen func(Entry) bool) (int, error) {
	return e.current.Load().removeErrors(ctx, provenance.Drop, chosen)
}

// RetryErrors gives the chosen entries back to the steps that failed them, and returns how many that was. They are
// then behind all that those steps have done since. An entry whose step is gone stays, and is reported in the error.
// chosen must not call the engine.
func (e *Engine) RetryErrors(ctx context.Context, chosen func(Entry) bool) (int, error) {
	f, stranded := e.current.Load(), 0
	count, err := f.removeErrors(ctx, provenance.Replay, func(entry Entry) bool {
		if !chosen(entry) {
			return false
		}
		step := entry.File.Failure.Step
		if !f.knows(step) {
			stranded++
			return false
		}
		again := *entry.File
		again.Failure = nil
		if id := queueID(retryConnection(step)); f.links[id] != nil {
			f.push(f.links[id], []*flowfile.FlowFile{&again})
		} else {
			f.queues.Queue(id).Push([]*flowfile.FlowFile{&again})
		}
		return true
	})
	if err == nil && stranded > 0 {
		err = fmt.Errorf("%d entries stay, as the flow has no step to give them to; export or drop them", stranded)
	}
	return count, err
}

func (f *flow) removeErrors(ctx context.Context, kind provenance.Type, remove func(Entry) bool) (count int, err error) {
	err = f.scan(ctx, f.errors, func(entries []Entry) error {
		trace := tracer{Batch: provenance.Batch{Step: plan.Errors, Time: time.Now()}}
		for _, entry := range entries {
			if remove(entry) {
				f.queues.Done(entry)
				trace.add(kind, "", "", entry.File.ID)
				count++
			}
		}
		f.record(&trace)
		f.afterCommit()
		return nil
	})
	return count, cmp.Or(err, f.syncAll(ctx))
}

// knows tells whether the flow, as last applied, has a step.
func (f *flow) knows(id string) bool {
	return slices.ContainsFunc(f.saved.outline.Steps, func(s outlineStep) bool { return s.ID == id })
}
