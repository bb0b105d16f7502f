package cli

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/plan"
)

// followPlugins moves a running flow to the plug-ins that the folder has. A flow that would not be valid with them goes
// on as it is, since nobody can edit it while it runs.
func (a *app) followPlugins(ctx context.Context, j job, e *engine.Engine, log *slog.Logger) (stop func()) {
	running := j.plan
	if j.recompile == nil || !slices.ContainsFunc(unitsOf(running), func(unit plan.Unit) bool { return unit.Component.Plugin != nil }) {
		return func() {}
	}
	a.pluginLog.Store(log)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	var complaint string
	watching.Go(func() {
		a.plugins.Watch(ctx, func() bool {
			next, err := moveTo(ctx, j, running, e, log)
			if err == nil {
				running, complaint = next, ""
			} else if err.Error() != complaint && ctx.Err() == nil {
				complaint = err.Error()
				log.Warn("the plug-ins have changed, but the flow keeps those that it had", "cause", err)
			}
			return err == nil
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

// moveTo returns the plan that then runs. The folder stands still meanwhile, as its watcher is the caller.
func moveTo(ctx context.Context, j job, running *plan.Plan, e *engine.Engine, log *slog.Logger) (*plan.Plan, error) {
	next, problems := j.recompile()
	if next == nil {
		return nil, errors.New(slices.DeleteFunc(problems, func(p flow.Problem) bool { return p.Warning })[0].String())
	}
	before := map[string]*decl.Component{}
	for _, unit := range unitsOf(running) {
		before[unit.ID] = unit.Component
	}
	moved := slices.DeleteFunc(unitsOf(next), func(unit plan.Unit) bool { return unit.Component.Same(before[unit.ID]) })
	if len(moved) == 0 && len(unitsOf(next)) == len(before) {
		return running, nil
	}
	next.Moves = plan.Moves(running, next) // a version may rename a relationship
	if err := e.Apply(ctx, next, false); err != nil {
		return nil, err
	}
	for _, unit := range moved {
		log.Info("now runs "+unit.Component.Name+"@"+catalog.VersionOf(unit.Component), "step", unit.Name)
	}
	return next, nil
}

func unitsOf(p *plan.Plan) (all []plan.Unit) {
	for _, s := range p.Services {
		all = append(all, s.Unit)
	}
	for _, s := range p.Steps {
		all = append(all, s.Unit)
	}
	return slices.DeleteFunc(all, func(unit plan.Unit) bool { return unit.Component == nil })
}
