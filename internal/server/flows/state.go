package flows

import (
	"context"
	"slices"

	"github.com/weirflow/weir/internal/access"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/server/api"
	"github.com/weirflow/weir/internal/server/core"
	"github.com/weirflow/weir/internal/server/workspace"
	"github.com/weirflow/weir/internal/term"
)

func (r routes) mountState() {
	const tag = "state"
	api.JSON(r.API, api.Route{ID: "get-step-state", Pattern: "GET /flows/{flow}/state", Tag: tag, Needs: inFlow(access.View).WithData(),
		Summary: "Show what a step has saved, such as its positions"}, core.WithFlow(r.Core, getState))
	api.Do(r.API, api.Route{ID: "clear-step-state", Pattern: "DELETE /flows/{flow}/state", Tag: tag, Needs: inFlow(access.Operate),
		Summary: "Make a step start afresh"}, r.clearState)
	api.JSON(r.API, api.Route{ID: "seek-step", Pattern: "POST /flows/{flow}/seek", Tag: tag, Needs: inFlow(access.Operate).WithData(),
		Summary: "Move a source to a time, offset, GTID, cursor value or its start"}, core.WithFlow(r.Core, seek))
}

// OfStep is a step of a flow.
type OfStep struct {
	InPath
	Step string `query:"step" required:"true" doc:"The step's id."`
}

// State is a page of what a step has saved.
type State struct {
	Values []StateValue `json:"values"`
	Total  int          `json:"total"`
	Next   string       `json:"next,omitempty" doc:"Give it as after, for the rest."`
}

// StateValue is one thing that a step has saved.
type StateValue struct {
	Step    string `json:"step"`
	Name    string `json:"name"`
	Key     string `json:"key"`
	Version int    `json:"version"`
	Value   string `json:"value" doc:"JSON text, so that a browser rounds no number."`
}

func stateOf(f *workspace.Flow, step string) []engine.StateValue {
	return slices.DeleteFunc(f.Engine().State(), func(v engine.StateValue) bool { return v.Step != step })
}

func getState(ctx context.Context, f *workspace.Flow, in *struct {
	OfStep
	After string `query:"after"`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"200"`
}) (State, error) {
	if err := requireStep(ctx, f, access.Rights{Role: access.View, Data: true}, "query.step", in.Step); err != nil {
		return State{}, err
	}
	place := func(v engine.StateValue) string { return v.Name + "/" + v.Key }
	all := stateOf(f, in.Step)
	page := State{Total: len(all)}
	rest := slices.DeleteFunc(all, func(v engine.StateValue) bool { return place(v) <= in.After })
	if len(rest) > in.Limit {
		rest, page.Next = rest[:in.Limit], place(rest[in.Limit-1])
	}
	for _, v := range rest {
		page.Values = append(page.Values, StateValue{v.Step, v.Name, v.Key, v.Version, string(v.Value)})
	}
	return page, nil
}

func (r routes) clearState(ctx context.Context, in *struct {
	OfStep
	Confirming
}) error {
	f, err := r.Flows.Flow(ctx)
	if err != nil {
		return err
	} else if err := requireStep(ctx, f, operating, "query.step", in.Step); err != nil {
		return err
	}
	if count := len(stateOf(f, in.Step)); count > 0 && !in.Confirm {
		what := term.Plural(int64(count), "saved value", "saved values") + " of " + in.Step + ", which then starts afresh"
		return api.NeedsConfirming("query.confirm", api.Loss{What: what})
	}
	return f.Control().ClearState(context.WithoutCancel(ctx), in.Step)
}

// Seek is where a source is to read from.
type Seek struct {
	Step
	Position string `json:"position" minLength:"1" maxLength:"10000" doc:"As weir state reset takes it."`
	Confirm  bool   `json:"confirm,omitempty" doc:"Move it. Without this, only say what that would do."`
}

// Sought is what moving a source does.
type Sought struct {
	Consequence string `json:"consequence" doc:"What is read again, or skipped."`
	Moved       bool   `json:"moved"`
}

func seek(ctx context.Context, f *workspace.Flow, in *struct {
	InPath
	Body Seek
}) (Sought, error) {
	body := in.Body
	if err := requireStep(ctx, f, access.Rights{Role: access.Operate, Data: true}, "body.step", body.Step.Step); err != nil {
		return Sought{}, err
	}
	consequence, err := f.Seek(ctx, "body.position", body.Step.Step, body.Position, body.Confirm)
	return Sought{consequence, body.Confirm}, err
}
