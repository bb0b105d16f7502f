package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/txn"
)

// stumble records a fault that is tried again, and returns the pause before that.
func (r *runner) stumble(err error, more ...any) time.Duration {
	pause := r.trouble.extend(r.spec.Retry)
	r.report(&r.trouble, err, pause, more...)
	r.flow.reconsider()
	return pause
}

// report logs a fault that lasts, and gives up if the run should.
func (r *runner) report(trouble *streak, err error, pause time.Duration, more ...any) {
	if r.stopping && errors.Is(err, context.Canceled) {
		return
	}
	r.complain("will try again", err, append([]any{"in", pause}, more...)...)
	if limit := r.flow.run.GiveUp; limit > 0 && time.Since(trouble.since) >= limit {
		r.halt(fmt.Errorf("gave up after %s: %w", limit, err))
	}
}

func (r *runner) recovered() {
	if r.trouble.active() {
		if !r.trouble.counted {
			r.host.log.Info("works again", "after", time.Since(r.trouble.since).Round(time.Millisecond))
		}
		r.trouble = streak{}
		r.flow.reconsider()
	}
}

// looping is a time in which every batch of a step has sent a failure round a loop.
type looping struct{ since, last time.Time }

// watchLoop gives up on failures that keep coming back, as on a fault that lasts.
func (r *runner) watchLoop(o *outcome) {
	limit := r.flow.run.GiveUp
	switch longestRound := limit + 2*cmp.Or(r.spec.Penalty, plan.DefaultPenalty); {
	case o.looped == nil && len(o.done) > 0:
		r.looping = looping{}
	case o.looped == nil || limit == 0:
	case o.now.Sub(r.looping.last) > longestRound:
		r.looping = looping{o.now, o.now}
	case o.now.Sub(r.looping.since) >= limit:
		r.halt(fmt.Errorf("gave up after %s on a failure that is routed in a loop: %w", limit, o.looped))
	default:
		r.looping.last = o.now
	}
}

// halt ends the run, or only the step if the run isolates it. The step takes nothing more meanwhile.
func (r *runner) halt(err error) {
	f, s := r.flow, r.step
	s.stats.note(f.redactor().Text(err.Error()))
	_, ofStore := errors.AsType[*storeFault](err)
	switch {
	case r.once != nil && !ofStore:
		r.once.fault = err
	case ofStore || !f.run.isolates():
		f.halt(fmt.Errorf("%s: %w", s.name(), err))
	case s.failure == "":
		s.failure = cmp.Or(s.stats.LastError, "failed")
		r.host.log.Error("stopped, and waits to be changed or started", "cause", err)
		r.beginStop()
		f.reconsider()
	}
	r.stop()
}

// pauseFor holds the step until a person has seen to err. That is not saved, so a restart tries again.
func (r *runner) pauseFor(err error) {
	r.asked, r.trouble = r.flow.redactor().Text(err.Error()), streak{}
	r.step.stats.note(r.asked)
	r.host.log.Warn("paused until it is resumed, or Weir restarts", "cause", err)
	r.flow.reconsider()
}

// complaints keeps a flood of errors from flooding the log.
type complaints struct {
	last    time.Time
	skipped int
}

const complaintPeriod = 5 * time.Second

func (r *runner) complain(message string, err error, more ...any) {
	r.step.stats.note(r.flow.redactor().Text(err.Error()))
	if time.Since(r.complaints.last) < complaintPeriod {
		r.complaints.skipped++
		return
	}
	more = append([]any{"cause", err}, more...)
	if r.complaints.skipped > 0 {
		more = append(more, "unlogged", r.complaints.skipped)
	}
	if p, ok := errors.AsType[*txn.PanicError](err); ok {
		more = append(more, "stack", p.Stack)
	}
	r.host.log.Warn(message, more...)
	r.complaints = complaints{last: time.Now()}
}
