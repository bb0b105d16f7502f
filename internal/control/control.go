// Package control is what people do to a flow: look at it, pause it, move its positions and work its error queue.
// The operations are the same in the process that holds the data folder and, through its socket, in any other.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/internal/engine"
)

// Flow is the flow in one data folder, running or not. A step is named by its id.
type Flow interface {
	Status(ctx context.Context) (Status, error)
	// SetPaused pauses or resumes a step, or the whole flow if step is empty.
	SetPaused(ctx context.Context, step string, paused bool) error

	// Runs returns the runs that are remembered, oldest first.
	Runs(ctx context.Context) ([]engine.RunRecord, error)

	State(ctx context.Context) ([]engine.StateValue, error)
	// CacheEntries lists a built-in cache, of which State has only a summary.
	CacheEntries(ctx context.Context, id string) ([]engine.StateValue, error)
	ClearState(ctx context.Context, step string) error
	// Seek says what moving a source would read again or skip, and moves it if commit is set. It needs a loaded flow.
	Seek(ctx context.Context, step, position string, commit bool) (consequence string, err error)

	// Errors visits the chosen entries of the error queue, oldest first. content is nil unless it is asked for, and
	// is good until visit returns.
	Errors(ctx context.Context, chosen Filter, withContent bool, visit func(entry Entry, content io.Reader) error) error
	RetryErrors(ctx context.Context, chosen Filter) (int, error)
	DropErrors(ctx context.Context, chosen Filter) (int, error)

	// Close lets go of the folder, or of the connection to its holder.
	Close() error
}

// Status is the flow at one moment.
type Status struct {
	engine.Status
	// Process is the id of the process that runs the flow, if one does.
	Process int `json:"pid,omitempty"`
}

// Refusal is an error of the one who asked. Nothing was changed.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// judged turns the engine's errors that blame the request into refusals.
func judged(err error) error {
	if errors.Is(err, engine.ErrUnknownStep) {
		return &Refusal{err.Error()}
	}
	return err
}
