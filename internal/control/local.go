package control

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/datadir"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

// Local is a flow whose folder this process holds.
type Local struct {
	Engine *engine.Engine

	folder datadir.Folder
	unlock func() error
	server *server // nil until Serve
}

// Load makes p the folder's flow. It refuses a folder of another flow. What is stored and has no place in p is
// dropped if discard is set, and is otherwise an *engine.OrphanError.
func (l *Local) Load(ctx context.Context, p *plan.Plan, discard bool) error {
	if owner := l.Engine.Status().Name; owner != "" && owner != p.Name {
		return refuse("%s holds the data of the flow %q, and this flow is %q; choose another folder with --data or, "+
			"if it is the same flow, give it its old name", l.folder, owner, p.Name)
	}
	return l.Engine.Apply(ctx, p, discard)
}

// Drain delivers all that is queued, with a plan whose sources stay off.
func (l *Local) Drain(ctx context.Context, p *plan.Plan, giveUp time.Duration) error {
	off := *p
	off.Steps = slices.Clone(p.Steps)
	for i, step := range off.Steps {
		off.Steps[i].Disabled = step.Disabled || step.Component != nil && step.Component.Kind == decl.Source
	}
	if err := l.Load(ctx, &off, false); err != nil {
		return err
	}
	return l.Engine.Run(ctx, engine.RunOptions{UntilIdle: true, Partial: true, GiveUp: giveUp})
}

func (l *Local) Close() error {
	l.server.stop()
	return errors.Join(l.Engine.Close(), l.unlock())
}

func (l *Local) Status(context.Context) (Status, error) {
	status := Status{Status: l.Engine.Status()}
	if l.server != nil {
		status.Process = os.Getpid()
	}
	return status, nil
}

func (l *Local) SetPaused(ctx context.Context, step string, paused bool) error {
	if paused {
		return judged(l.Engine.Pause(ctx, step))
	}
	return judged(l.Engine.Resume(ctx, step))
}

func (l *Local) Runs(context.Context) ([]engine.RunRecord, error) { return l.Engine.Runs(), nil }

func (l *Local) State(context.Context) ([]engine.StateValue, error) { return l.Engine.State(), nil }

func (l *Local) CacheEntries(ctx context.Context, id string) ([]engine.StateValue, error) {
	return l.Engine.CacheEntries(ctx, id)
}

func (l *Local) ClearState(ctx context.Context, step string) error {
	return judged(l.Engine.ClearState(ctx, step))
}

func (l *Local) Seek(ctx context.Context, step, position string, commit bool) (string, error) {
	consequence, err := l.Engine.Seek(ctx, step, position, commit)
	if err != nil && !commit && ctx.Err() == nil && !sdk.IsTransient(err) { // asking again would not help
		err = &Refusal{err.Error()}
	}
	return consequence, judged(err)
}

func (l *Local) Errors(ctx context.Context, chosen Filter, withContent bool, visit func(Entry, io.Reader) error) error {
	matches := chosen.Matcher()
	return l.Engine.Errors(ctx, func(queued engine.Entry) error {
		if !matches(queued) {
			return nil
		} else if !withContent {
			return visit(EntryOf(queued.File), nil)
		}
		content, err := l.Engine.Content(queued.File)
		if err != nil {
			return err
		}
		defer func() { _ = content.Close() }()
		return visit(EntryOf(queued.File), content)
	})
}

func (l *Local) RetryErrors(ctx context.Context, chosen Filter) (int, error) {
	return l.Engine.RetryErrors(ctx, chosen.Matcher())
}

func (l *Local) DropErrors(ctx context.Context, chosen Filter) (int, error) {
	return l.Engine.DropErrors(ctx, chosen.Matcher())
}
