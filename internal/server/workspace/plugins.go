package workspace

import (
	"bytes"
	"context"
	"slices"
	"strings"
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

// catalogFor returns the components, as they are now, of a flow with some marks. A task's flow is Weir's own.
func (w *Workspace) catalogFor(marks map[string]string) *catalog.Catalog {
	if _, isTask := marks[TaskMark]; isTask {
		return w.options.Catalog.Builtin()
	}
	return w.options.Catalog.Now()
}

// unchecked tells whether a plug-in gave no answer about the settings of a part.
func (r *Revision) unchecked() bool {
	return slices.ContainsFunc(r.Problems, func(p flow.Problem) bool { return strings.Contains(p.Message, "the settings could not be checked") })
}

// RecheckPlugins compiles again the flows whose plug-ins gave no answer, and tells whether there were any.
func (w *Workspace) RecheckPlugins(ctx context.Context) bool {
	flows := slices.DeleteFunc(w.All(), func(f *Flow) bool { return !f.Current().unchecked() })
	followAll(ctx, flows)
	return len(flows) > 0
}

// FollowPlugins compiles again the flows for which the plug-ins now differ, and applies them. Only the steps whose code
// differs pause. It tells whether all have followed; one that cannot goes on as it was, and says why in its log.
func (w *Workspace) FollowPlugins(ctx context.Context) bool {
	w.supply.Lock() // a flow that is being made with the plug-ins from before is known after this
	flows := w.All()
	w.supply.Unlock()
	return followAll(ctx, flows)
}

func followAll(ctx context.Context, flows []*Flow) bool {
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
	changed := !slices.Equal(before.PluginUses, pluginUses(&before.Model.Group, "", w.catalogFor(before.Marks)))
	// The message for a missing type names what there is.
	if !changed && !before.unchecked() && !slices.ContainsFunc(before.PluginUses, func(use PluginUse) bool { return use.Component == nil }) {
		return nil
	}
	w.supply.RLock()
	defer w.supply.RUnlock()
	next, err := f.liftLateSecrets(ctx, before)
	if err != nil {
		return err
	}
	next = w.compiled(next, w.contexts.Load(), f.State().Host)
	if next.Plan == nil {
		return Refusal("", next.Problems)
	} else if !changed && bytes.Equal(before.Text, next.Text) && slices.Equal(before.Problems, next.Problems) {
		return nil
	} else if err := f.reapply(ctx, next); err != nil {
		return err
	}
	if f.mirror(); changed && f.State().Failure != "" {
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

// fitToStored keeps what a flow has stored where other plug-ins than before would have no place for it. Nobody edited
// the flow, so nobody is there to confirm a loss. r has just been compiled, and is not shared yet.
func (f *Flow) fitToStored(r *Revision) {
	before := f.Current()
	uses := slices.Concat(r.PluginUses, before.PluginUses)
	// A plug-in that stood in for a built-in may have gone while the server was stopped, and left no use behind.
	reopened := before == r && r.Plan.Revision == f.Engine().Status().Revision
	if len(uses) == 0 && !reopened {
		return
	}
	isPlugin := func(id string) bool {
		return reopened || slices.ContainsFunc(uses, func(use PluginUse) bool { return use.Part == id })
	}
	orphans := f.Engine().Foresee(r.Plan).Orphans
	for _, q := range orphans.Queues {
		from := plan.Queue{From: q.From, Relationship: q.Relationship, To: q.To}
		if to, found := respelt(r.Plan, from); found && isPlugin(q.From) {
			r.Plan.Moves = append(slices.Clip(r.Plan.Moves), plan.Move{From: from, To: to})
		}
	}
	for i := range r.Plan.Steps {
		if s := &r.Plan.Steps[i]; slices.Contains(orphans.States, s.ID) && isPlugin(s.ID) && s.Component != nil {
			s.Disabled, s.Invalid = true, "version "+catalog.VersionOf(s.Component)+" of "+s.Component.Name+
				" would not read the step's saved state; pin one that does, or pin this one and confirm the loss"
			r.Problems = append(r.Problems, flow.Problem{Part: r.Parts[s.ID].Path, ID: s.ID, Message: s.Invalid})
		}
	}
}

// respelt finds a queue between the same two steps. A route's relationship has its declared name while its plug-in is
// there, which a version may change, and the name as written while it is not.
func respelt(p *plan.Plan, q plan.Queue) (plan.Queue, bool) {
	for _, c := range p.Connections {
		if c.From == q.From && c.To == q.To {
			return c.Queue(), true
		}
	}
	return q, false
}
