package control

import (
	"errors"

	"github.com/weirflow/weir/internal/engine"
)

// The socket carries one operation a connection: a request on a line of JSON, then replies on a line each.
// A reply with an entry is followed by that entry's content, if it was asked for. The first without one is the last.
// The two ends may be different releases, so fields and operations may be added, and never changed.

type operation string

const (
	opStatus      operation = "status"
	opSetPaused   operation = "set-paused"
	opRuns        operation = "runs"
	opState       operation = "state"
	opCache       operation = "cache"
	opClearState  operation = "clear-state"
	opSeek        operation = "seek"
	opErrors      operation = "errors"
	opRetryErrors operation = "retry-errors"
	opDropErrors  operation = "drop-errors"
)

type request struct {
	Operation operation `json:"operation"`
	Step      string    `json:"step,omitzero"`
	Paused    bool      `json:"paused,omitzero"`
	Position  string    `json:"position,omitzero"`
	Commit    bool      `json:"commit,omitzero"`
	Filter    Filter    `json:"filter,omitzero"`
	Content   bool      `json:"content,omitzero"`
}

type reply struct {
	Entry       *Entry              `json:"entry,omitzero"`
	Status      Status              `json:"status,omitzero"`
	Runs        []engine.RunRecord  `json:"runs,omitzero"`
	State       []engine.StateValue `json:"state,omitzero"`
	Consequence string              `json:"consequence,omitzero"`
	Count       int                 `json:"count,omitzero"`
	Error       string              `json:"error,omitzero"`
	Refused     bool                `json:"refused,omitzero"`
}

func (r *reply) fail(err error) {
	r.Error = err.Error()
	_, r.Refused = errors.AsType[*Refusal](err)
}

func (r *reply) err() error {
	switch {
	case r.Refused:
		return &Refusal{r.Error}
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}
