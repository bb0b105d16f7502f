package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/txn"
)

// share is one worker's part of a batch.
type share struct {
	tx    *txn.Tx
	files []*txn.File
	bytes int64
	// fault is why some of files, which are left undecided, stay in their queue.
	fault     error
	attempted []uint64
}

// keep undoes an input that is to be tried again.
func (s *share) keep(f *txn.File, fault error) {
	f.Undo()
	s.fault = worse(s.fault, fault)
	if _, limited := errors.AsType[*attempt](fault); limited {
		s.attempted = append(s.attempted, f.Entry())
	}
}

func (r *runner) execute(j *job) {
	started := time.Now()
	defer r.resetLanes()
	if j.poll {
		r.poll(j, started)
		return
	}
	defer r.afterSuspects(j)
	if err := r.beforeSuspects(j); err != nil {
		r.commit(r.newOutcome(j).stay(j.entries, err), started)
		return
	}

	files, shares := r.divide(j)
	r.workAll(j, shares)

	o := r.newOutcome(j)
	r.refuseSharedState(o, shares)
	for i := range shares {
		s := &shares[i]
		if o.fault != nil && r.key == nil {
			s.undo() // it would overtake what stays
		}
		o.fault, o.attempted = worse(o.fault, s.fault), append(o.attempted, s.attempted...)
		o.addReleased(s.tx)
	}
	for _, f := range files {
		o.addInput(f)
	}
	for _, s := range shares {
		o.addChanges(s.tx)
	}
	r.commit(o, started)
}

// workAll does the shares side by side, as far as the job has workers for them.
func (r *runner) workAll(j *job, shares []share) {
	stride := min(cmp.Or(j.workers, len(shares)), len(shares))
	from := func(first int) {
		for i := first; i < len(shares); i += stride {
			r.work(j, &shares[i])
		}
	}
	var others sync.WaitGroup
	for first := 1; first < stride; first++ {
		others.Go(func() { from(first) })
	}
	from(0)
	others.Wait()
}

// refuseSharedState undoes a batch whose workers met at a key of the state, since one's change would be lost. A Transform
// does it again on one worker. A sink has had its effects, and may have bins with each worker, so it halts.
func (r *runner) refuseSharedState(o *outcome, shares []share) {
	if len(shares) == 1 {
		return
	}
	key, shared := txn.SharedState(r.lanes)
	if !shared {
		return
	}
	for i := range shares {
		shares[i].undo()
		shares[i].attempted = nil
	}
	if r.spec.Component.Kind == decl.Sink {
		o.fault = &txn.HaltError{Err: fmt.Errorf("several workers used the state %q at once; give the step one worker", key)}
		return
	}
	r.oneWorker = true
	r.host.log.Warn("several workers used the same state at once, so the step goes on with one", "state", key)
}

func worse(a, b error) error {
	if txn.IsHalt(b) || txn.IsLost(b) && !txn.IsHalt(a) {
		return b
	}
	return cmp.Or(a, b)
}

func (r *runner) resetLanes() {
	for _, lane := range r.lanes {
		lane.Reset()
	}
	r.scratch.wipe()
}

// divide gives each worker its FlowFiles: by key, or else a stretch of the batch. files lists them all, in order.
func (r *runner) divide(j *job) (files []*txn.File, shares []share) {
	lanes := r.lanes
	if r.oneWorker {
		lanes = lanes[:1]
	}
	files, shares = r.scratch.inputs.borrow(len(j.entries))[:len(j.entries)], make([]share, len(lanes))
	each := len(files)/len(shares) + 1
	shared := r.scratch.shared.borrow(each * len(shares))
	for i, lane := range lanes {
		lane.Begin(j.flushing)
		shares[i] = share{tx: lane, files: shared[i*each : i*each : (i+1)*each]}
	}
	for i, e := range j.entries {
		s, refusal := &shares[i*len(shares)/len(files)], cmp.Or(j.conviction, j.suspicion.verdict(e.ID))
		if r.key != nil && len(shares) > 1 {
			key, err := r.key.Eval(e.File)
			if err != nil {
				refusal = fmt.Errorf("evaluate the step's key: %w", err)
			}
			hash := fnv.New32a()
			hash.Write([]byte(key))
			s = &shares[int(hash.Sum32()>>1)%len(shares)]
		}
		if files[i] = s.tx.Input(e.File, e.ID); refusal != nil {
			files[i].Fail(&refused{refusal})
		} else if !r.full(s) { // else it stays for the next batch, as does all behind it with the same key
			s.files, s.bytes = append(s.files, files[i]), s.bytes+files[i].Size()
		}
	}
	return files, shares
}

// full tells whether a share has all that one call may get. Uneven keys could otherwise give it every worker's part.
func (r *runner) full(s *share) bool {
	limits := r.Traits
	return r.key != nil && (limits.Batch > 0 && len(s.files) >= limits.Batch || limits.BatchBytes > 0 && s.bytes >= limits.BatchBytes)
}

// refused is the engine's own verdict on an input. It goes to the error queue, as a failure route might loop.
type refused struct{ error }

func (s *share) undo() {
	for _, f := range s.files {
		f.Undo()
	}
	for _, f := range s.tx.Changes().Released {
		f.Undo()
	}
	s.tx.Undo(txn.Mark{})
	s.tx.UndoBins()
}

func (r *runner) work(j *job, s *share) {
	switch {
	case r.Hooks.Batch == nil:
		r.transform(j, s)
	case len(s.files) > 0 || s.tx.Holding() || j.due:
		r.batchCall(j, s)
	}
}

// transform stops at the first FlowFile that must be tried again, so that none overtakes it.
func (r *runner) transform(j *job, s *share) {
	ctx, transform := r.callContext(j), r.Hooks.Transform
	if r.Hooks.Ahead != nil {
		var end func()
		transform, end = r.Hooks.Ahead(s.files, r.mayStayAt(j))
		defer end()
	}
	for _, f := range s.files {
		if s.fault = r.untilAbort.Err(); s.fault != nil {
			return
		}
		mark := s.tx.Mark()
		relationship, err := r.transformOne(ctx, transform, f)
		if fate, _, _ := f.Outcome(); err == nil && fate == txn.Held {
			err = errors.New("a Transform cannot hold a FlowFile")
		}
		if err != nil {
			f.Undo()
			s.tx.Undo(mark)
			f.Route(relationship)
			f.Fail(err)
		} else if relationship != "" {
			f.Route(relationship)
		}
		if fault := r.judge(j, f); fault != nil {
			s.keep(f, fault)
			s.tx.Undo(mark)
			return
		}
	}
}

func (r *runner) transformOne(ctx context.Context, transform func(context.Context, *txn.File) (string, error), f *txn.File) (relationship string, err error) {
	if transform == nil { // a source's own failure, retried
		for _, rel := range r.Relationships {
			if rel.Role != decl.Failure && !rel.Inactive {
				return rel.Name, nil
			}
		}
		return "", errors.New("the step has no relationship for a retried FlowFile")
	}
	defer txn.Recover(&err)
	return transform(ctx, f)
}

// batchCall runs Send or Process.
func (r *runner) batchCall(j *job, s *share) {
	err := guard(func() error { return r.Hooks.Batch(r.callContext(j), s.tx, s.files) })
	isSink := r.spec.Component.Kind == decl.Sink
	inputs := slices.Concat(s.tx.Changes().Released, s.files)
	if err != nil && !isSink {
		s.undo()
	}
	if err != nil && len(inputs) == 0 {
		s.fault = err
	}
	for _, f := range inputs {
		if fate, _, _ := f.Outcome(); fate == txn.Undecided && err != nil {
			f.Undo()
			f.Fail(err)
		} else if fate == txn.Undecided && isSink {
			f.Route(success)
		}
		if fault := r.judge(j, f); fault != nil {
			s.keep(f, fault)
		}
	}
	if isSink {
		return
	}
	for _, made := range s.tx.Changes().Roots {
		s.fault = worse(s.fault, r.judgeTree(j, made, false, true))
	}
	if s.fault != nil {
		s.undo() // a merge's output may be made of what stays
	}
}

func (r *runner) poll(j *job, started time.Time) {
	tx := r.lanes[0]
	tx.Begin(false)
	o := r.newOutcome(j)
	if o.fault = guard(func() error { return r.Hooks.Poll(j.polling, tx) }); o.fault != nil {
		tx.Undo(txn.Mark{})
	}
	o.addChanges(tx)
	r.commit(o, started)
}

// update runs a transaction that the component began itself.
func (r *runner) update(ctx context.Context, change func(*txn.Tx) error) error {
	take := r.takeTurn
	if r.Hooks.Poll != nil && r.Traits.Period == 0 { // its poll may wait for data for ever
		take = r.borrowTurn
	}
	if err := take(ctx); err != nil {
		return err
	}
	defer r.endTurn()
	f := r.flow
	f.mu.Lock()
	j, closed := &job{routes: r.step.routes, fullDetail: r.step.group.fullProvenance()}, r.closed
	abandoned := r.abandoned
	f.mu.Unlock()
	if closed {
		return errNotOpen
	} else if abandoned != nil {
		return abandoned // it would save a position beyond the FlowFiles that did not commit
	}

	tx := r.lanes[0]
	defer tx.Reset()
	tx.Begin(false)
	err := guard(func() error { return change(tx) })
	if err == nil && len(tx.Changes().Released) > 0 {
		err = errors.New("only Send and Process can release a bin")
	}
	if err != nil {
		tx.Undo(txn.Mark{})
		tx.ForgetBins()
	}
	o := r.newOutcome(j)
	o.addChanges(tx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !tx.Changes().Wake.IsZero() {
		r.wake()
	}
	return cmp.Or(err, r.apply(o))
}
