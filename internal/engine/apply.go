package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/redact"
)

// OrphanError refuses a plan that has no place for what is stored.
type OrphanError struct {
	Queues []QueueStatus // with FlowFiles, and not in the plan
	States []string      // the ids of steps with state that the plan would not read
}

func (e *OrphanError) Error() string {
	var parts []string
	for _, q := range e.Queues {
		parts = append(parts, fmt.Sprintf("%d FlowFiles queued on %s", q.Count, q.Name()))
	}
	for _, id := range e.States {
		parts = append(parts, "the saved state of "+id)
	}
	return "the changed flow has no place for " + strings.Join(parts, ", or for ")
}

// Apply makes p the flow, whole or not at all. If it runs, only the steps that p changes are stopped and started.
// p must not change afterwards. What p has no place for is dropped if discard is set, and is otherwise an *OrphanError.
func (e *Engine) Apply(ctx context.Context, p *plan.Plan, discard bool) error {
	e.edit.Lock()
	defer e.edit.Unlock()
	secrets, err := validate(p)
	if err != nil {
		return redact.New(secrets).Error(err)
	}
	e.secrets = append(e.secrets, secrets...) // old ones may still be in queued errors
	slices.Sort(e.secrets)
	e.secrets = slices.Compact(e.secrets)
	e.redactor.Store(redact.New(e.secrets))
	return e.current.Load().apply(ctx, p, discard)
}

// validate builds every component once, so that a plan that cannot run changes nothing. It returns their secrets.
func validate(p *plan.Plan) (secrets []string, err error) {
	trial := services{specs: serviceSpecs(p)}
	secrets = slices.Clone(p.Secrets)
	ids := map[string]bool{plan.Drop: true, plan.Errors: true}
	for i := range p.Steps {
		spec := &p.Steps[i]
		if ids[spec.ID] || spec.ID == "" || strings.Contains(spec.ID, separator) {
			return secrets, fmt.Errorf("%q cannot be a step's id, or is used twice", spec.ID)
		}
		ids[spec.ID] = true
		if spec.Disabled {
			continue
		}
		b, err := trial.prepare(spec)
		if err != nil {
			return secrets, fmt.Errorf("%s: %w", spec.ID, err)
		}
		if b.Traits.DurableInput && p.Settings.LossTolerant {
			return secrets, fmt.Errorf("%s needs durable input, which a loss-tolerant flow does not have", spec.ID)
		}
		secrets = append(secrets, b.Secrets...)
	}
	for _, c := range p.Connections {
		if !ids[c.From] || !ids[c.To] || c.From == plan.Drop || c.From == plan.Errors {
			return secrets, fmt.Errorf("the connection from %q to %q names no step", c.From, c.To)
		}
	}
	for _, s := range trial.built {
		secrets = append(secrets, s.secrets...)
	}
	return secrets, nil
}

func (f *flow) apply(ctx context.Context, p *plan.Plan, discard bool) error {
	f.mu.Lock()
	if err := errors.Join(f.unusable(), f.orphans(p, discard)); err != nil {
		f.mu.Unlock()
		return err
	}
	specs := serviceSpecs(p)
	replaced := f.services.changed(specs)
	restart, reroute := f.affected(p, replaced)
	f.mu.Unlock()

	return f.whileStopped(restart, func() error {
		for _, r := range reroute {
			if err := r.borrowTurn(ctx); err != nil {
				return err
			}
			defer r.endTurn()
		}
		// A queue that is empty only in memory would come back after a failure, with no place in p.
		if err := f.sync(ctx); err != nil {
			return err
		}
		if err := f.replacePlan(p, discard); err != nil {
			return err
		}
		f.services.replace(specs, replaced)
		return nil
	})
}

// whileStopped stops steps, calls change, and starts all that should then run.
func (f *flow) whileStopped(steps []*step, change func() error) error {
	f.mu.Lock()
	f.editing = true
	f.mu.Unlock()
	f.stopSteps(steps)
	err := change()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.editing = false
	f.startSteps()
	f.wakeCheckpoints()
	return err
}

// affected returns the steps that must stop for p, and the runners that need only be between two transactions.
func (f *flow) affected(p *plan.Plan, replacedServices map[string]bool) (restart []*step, reroute []*runner) {
	specs, queues := map[string]*plan.Step{}, connections(p)
	for i := range p.Steps {
		specs[p.Steps[i].ID] = &p.Steps[i]
	}
	before, after := targets(f.plan), targets(p)
	for _, s := range f.ordered {
		losesInput := slices.ContainsFunc(s.inputs, func(l *link) bool { _, kept := queues[l.queue.ID()]; return !kept })
		spec := specs[s.id]
		if spec == nil || !sameStep(*s.spec, *spec) || uses(spec.Unit, replacedServices) || losesInput {
			restart = append(restart, s)
		} else if s.runner != nil && !slices.Equal(before[s.id], after[s.id]) {
			reroute = append(reroute, s.runner)
		}
	}
	return restart, reroute
}

func targets(p *plan.Plan) map[string][]string {
	all := map[string][]string{}
	if p != nil {
		for _, c := range p.Connections {
			all[c.From] = append(all[c.From], queueID(c))
		}
	}
	return all
}

func sameStep(a, b plan.Step) bool {
	same := sameUnit(a.Unit, b.Unit)
	a.Unit, b.Unit = plan.Unit{}, plan.Unit{}
	return same && reflect.DeepEqual(a, b)
}

func sameUnit(a, b plan.Unit) bool {
	sameType := a.Component == b.Component || a.Component != nil && b.Component != nil && a.Component.Type == b.Component.Type
	return sameType && reflect.DeepEqual(a.Config, b.Config) && maps.Equal(a.Services, b.Services)
}

func (f *flow) replacePlan(p *plan.Plan, discard bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	// More may have been queued while the steps stopped.
	if err := f.orphans(p, discard); err != nil {
		return err
	}
	orphans := f.findOrphans(p)
	for _, q := range orphans.Queues {
		f.log.Warn("discarded queued FlowFiles", "queue", q.Name(), "count", q.Count)
	}
	for _, id := range orphans.States {
		f.log.Warn("discarded saved state", "step", id)
		f.saved.clearState(id)
	}
	old := f.links
	f.wire(p)
	for id, q := range f.queues.Queues() {
		if f.links[id] == nil && q != f.errors {
			f.queues.Discard(q)
		}
		if l := old[id]; l != nil {
			l.expiry.stop()
		}
	}
	for id := range f.saved.steps {
		if f.steps[id] == nil {
			f.saved.forget(id)
		}
	}
	for id := range f.saved.paused {
		if id != "" && f.steps[id] == nil {
			f.saved.setPaused(id, "")
		}
	}
	f.queues.Reconsider() // the flow may no longer be loss-tolerant
	f.saveOutline()
	return nil
}

func (f *flow) saveOutline() {
	o := outline{Name: f.plan.Name, Revision: f.plan.Revision}
	for _, s := range f.ordered {
		kind := [...]string{plan.Funnel: "funnel", plan.InputPort: "input port", plan.OutputPort: "output port"}[s.spec.Role]
		if s.spec.Role == plan.Processor {
			kind = s.spec.Component.Name
		}
		o.Steps = append(o.Steps, outlineStep{ID: s.id, Name: s.name(), Type: kind, Source: s.kind() == decl.Source})
	}
	if !reflect.DeepEqual(o, f.saved.outline) {
		f.saved.outline = o
		f.saved.putJSON(keyOutline, "", o)
	}
}

func (f *flow) orphans(p *plan.Plan, discard bool) error {
	if found := f.findOrphans(p); !discard && len(found.Queues)+len(found.States) > 0 {
		return found
	}
	return nil
}

func (f *flow) findOrphans(p *plan.Plan) *OrphanError {
	found, kept := &OrphanError{}, connections(p)
	for _, q := range f.queueStatuses() {
		if _, ok := kept[queueID(plan.Connection{From: q.From, Relationship: q.Relationship, To: q.To})]; !ok && q.Count > 0 {
			found.Queues = append(found.Queues, q)
		}
	}
	declared := map[string][]decl.State{}
	for i := range p.Steps {
		if c := p.Steps[i].Component; c != nil {
			declared[p.Steps[i].ID] = c.States
		}
	}
	for _, id := range slices.Sorted(maps.Keys(f.saved.steps)) {
		states, exists := declared[id]
		orphaned := !exists && len(f.saved.steps[id].notes) > 0
		for key := range f.saved.steps[id].state {
			orphaned = orphaned || !slices.ContainsFunc(states, func(s decl.State) bool { return strings.HasPrefix(key, s.Name+"/") })
		}
		if orphaned {
			found.States = append(found.States, id)
		}
	}
	return found
}
