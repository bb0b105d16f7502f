package txn

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// LostError says that the process of a plug-in ended during a call, or is not back yet. It is transient, and tells
// nothing about the FlowFiles, so they stay queued whatever routes the step has.
type LostError struct{ Err error }

func (e *LostError) Error() string { return e.Err.Error() }
func (e *LostError) Unwrap() error { return &TransientError{Err: e.Err} }

// IsLost tells whether err comes from the end of a plug-in's process.
func IsLost(err error) bool {
	_, ok := errors.AsType[*LostError](err)
	return ok
}

// Reopener is a Host that can be woken to open its processor again, if the value was lost with its process.
type Reopener interface{ Reopen() }

// Trial is a call with one FlowFile that is suspected of ending a plug-in's process. Other calls keep out of that process
// meanwhile, so that its end has one cause.
type Trial struct {
	// Last asks for proof first that the process stays up without the FlowFile.
	Last bool
	// Guilty is set if the process ended for this call, and Cleared if it ended before it.
	Guilty, Cleared atomic.Bool
}

type trialKey struct{}

// WithTrial returns the context of a trial's calls.
func WithTrial(ctx context.Context, t *Trial) context.Context {
	return context.WithValue(ctx, trialKey{}, t)
}

// TrialOf returns the trial that ctx belongs to, or nil.
func TrialOf(ctx context.Context) *Trial {
	t, _ := ctx.Value(trialKey{}).(*Trial)
	return t
}

// PanicError is a component's panic. It fails what the component was working on, not the process.
type PanicError struct{ Value, Stack string }

func (e *PanicError) Error() string { return "the component panicked: " + e.Value }

// Recover, when deferred, turns a panic into *err.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = &PanicError{Value: fmt.Sprint(value), Stack: string(debug.Stack())}
	}
}
