package workspace

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/plan"
)

// PluginUse is a processor or service whose type is not built in.
type PluginUse struct {
	Part      string
	Type      string          // as it is written
	Component *decl.Component // nil while no plug-in has it
}

func pluginUses(g *flow.Group, id string, c *catalog.Catalog) (all []PluginUse) {
	add := func(part, written string) {
		if found := c.Lookup(written); written != "" && (found == nil || found.Plugin != nil) {
			all = append(all, PluginUse{part, written, found})
		}
	}
	for _, s := range g.Services {
		add(flow.ServicePrefix+s.Within(id), s.Type.Value)
	}
	for _, p := range g.Processors {
		add(p.Within(id), p.Type.Value)
	}
	for i := range g.Groups {
		all = append(all, pluginUses(&g.Groups[i], g.Groups[i].Within(id), c)...)
	}
	return all
}

// FollowPlugins compiles again the flows for which the plug-ins now differ, and applies them. Only the steps whose code
// differs pause. It tells whether all have followed; one that cannot goes on as it was, and says why in its log.
func (w *Workspace) FollowPlugins(ctx context.Context) bool {
	w.supply.Lock() // a flow that is being made with the plug-ins from before is known after this
	flows := w.All()
	w.supply.Unlock()
	var behind atomic.Bool
	var following sync.WaitGroup
	for _, f := range flows {
		following.Go(func() {
			if err := f.followPlugins(ctx); err != nil {
				behind.Store(true)
				f.log.Error("the plug-ins have changed, but the flow keeps those that it had until it is edited", "cause", err)
			}
		})
	}
	following.Wait()
	return !behind.Load()
}

func (f *Flow) followPlugins(ctx context.Context) error {
	release, err := f.take()
	if err != nil {
		return nil // it was deleted meanwhile
	}
	defer release()
	w, before := f.workspace, f.Current()
	differs := func(use PluginUse) bool { return w.options.Catalog.Lookup(use.Type) != use.Component }
	changed := slices.ContainsFunc(before.PluginUses, differs)
	// The message for a missing type names what there is.
	if !changed && !slices.ContainsFunc(before.PluginUses, func(use PluginUse) bool { return use.Component == nil }) {
		return nil
	}
	w.supply.RLock()
	defer w.supply.RUnlock()
	next := w.compiled(before, w.contexts.Load(), f.State().Host)
	if next.Plan == nil {
		return Refusal("", next.Problems)
	} else if !changed && slices.Equal(before.Problems, next.Problems) {
		return nil
	} else if err := f.reapply(ctx, next); err != nil {
		return err
	}
	if changed && f.State().Failure != "" {
		f.launch()
	}
	f.reportHeld(before.Plan, next.Plan)
	return nil
}

// reportHeld makes a bulletin of each step that could run before, and now cannot, since nobody edited the flow.
func (f *Flow) reportHeld(before, next *plan.Plan) {
	sound := map[string]bool{}
	for _, s := range before.Steps {
		sound[s.ID] = !s.Disabled
	}
	for _, s := range next.Steps {
		if sound[s.ID] && s.Invalid != "" {
			f.log.With("step", s.Name, "id", s.ID).Error("the plug-ins have changed, and the step now waits with its queue", "cause", s.Invalid)
		}
	}
}
