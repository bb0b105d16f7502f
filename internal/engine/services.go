package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/txn"
)

// services holds the flow's controller services. Each is built and opened when a step first needs it. Every step needs
// those that serve clients of their own.
type services struct {
	flow *flow

	mu        sync.Mutex
	specs     map[string]*plan.Service
	built     []*service // each after those that it uses
	byID      map[string]*service
	serverIDs []string // nil until they are looked for
}

type service struct {
	spec    *plan.Service
	value   any
	hooks   decl.Hooks
	secrets []string
	needs   []*service

	turn       chan struct{} // held while it opens or closes
	open       bool
	complained atomic.Bool // that it is a server which cannot open
}

// prepared is a step's component, built and not yet open.
type prepared struct {
	*decl.Instance
	needs    []*service
	key      *expr.Template
	nextCron func(time.Time) (time.Time, bool)
}

func serviceSpecs(p *plan.Plan) map[string]*plan.Service {
	specs := map[string]*plan.Service{}
	for i := range p.Services {
		specs[p.Services[i].ID] = &p.Services[i]
	}
	return specs
}

// prepare builds a new value of a step's component.
func (all *services) prepare(spec *plan.Step) (b prepared, err error) {
	if _, err := all.servers(); err != nil || spec.Role != plan.Processor {
		return prepared{Instance: passOn()}, err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if b.Instance, b.needs, err = all.build(spec.Unit, nil); err != nil {
		return b, err
	}
	if spec.Key != "" {
		if b.key, err = spec.Config.Compile(spec.Key); err != nil {
			return b, fmt.Errorf("key: %w", err)
		}
	}
	if spec.Schedule.Cron != "" {
		b.nextCron, err = spec.Schedule.Next()
	}
	return b, err
}

// passOn is the component of a funnel or port.
func passOn() *decl.Instance {
	return &decl.Instance{
		Relationships: []decl.Relationship{{Name: plan.PassOn, Role: decl.Data}},
		Hooks: decl.Hooks{Transform: func(_ context.Context, f *txn.File) (string, error) {
			f.Route(plan.PassOn)
			return "", nil
		}},
	}
}

func (all *services) build(unit plan.Unit, users []string) (_ *decl.Instance, needs []*service, err error) {
	defer txn.Recover(&err)
	var lost error // the problem that it becomes would not show that it passes
	instance, problems := unit.Component.Build(unit.Config, func(name string) (any, error) {
		s, err := all.get(unit.Services[name], users)
		if err != nil {
			if err = fmt.Errorf("service %q: %w", name, err); txn.IsLost(err) {
				lost = err
			}
			return nil, err
		}
		needs = append(needs, s)
		return s.value, nil
	})
	return instance, needs, cmp.Or(lost, decl.Invalid(problems))
}

func (all *services) get(id string, users []string) (*service, error) {
	if s := all.byID[id]; s != nil {
		return s, nil
	}
	spec := all.specs[id]
	if spec == nil || slices.Contains(users, id) {
		return nil, fmt.Errorf("%q does not exist, or uses itself", id)
	}
	s := &service{spec: spec, value: spec.Provided, turn: make(chan struct{}, 1)}
	if spec.Provided == nil {
		instance, needs, err := all.build(spec.Unit, append(users, id))
		if err != nil {
			return nil, err
		}
		s.value, s.hooks, s.secrets, s.needs = instance.Value, instance.Hooks, instance.Secrets, needs
	}
	if all.byID == nil {
		all.byID = map[string]*service{}
	}
	all.built, all.byID[id] = append(all.built, s), s
	return s, nil
}

// servers builds the services that serve clients of their own.
func (all *services) servers() (servers []*service, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.serverIDs == nil {
		all.serverIDs = []string{}
		for id, spec := range all.specs {
			if spec.Component != nil && spec.Component.Serves && !spec.Disabled {
				all.serverIDs = append(all.serverIDs, id)
			}
		}
		slices.Sort(all.serverIDs)
	}
	for _, id := range all.serverIDs {
		s, err := all.get(id, nil)
		if err != nil {
			return nil, fmt.Errorf("service %s: %w", id, err)
		}
		servers = append(servers, s)
	}
	return servers, nil
}

func (all *services) inRun() (running, isolated bool) {
	all.flow.mu.Lock()
	defer all.flow.mu.Unlock()
	run := all.flow.run
	return run != nil, run != nil && run.isolates()
}

// open opens the servers, which any client may want, and then needs. Only a run fails for a server's fault, and one
// that isolates faults leaves that to the steps that cannot do without it.
func (all *services) open(ctx context.Context, needs []*service) error {
	servers, err := all.servers()
	if err != nil {
		return err
	}
	for _, s := range servers {
		err := all.openEach(ctx, []*service{s})
		if running, isolated := all.inRun(); err != nil && running && !isolated {
			return err
		} else if err != nil && isolated && ctx.Err() == nil && !s.complained.Swap(true) {
			all.flow.log.Error("cannot serve", "service", s.spec.ID, "cause", err)
		}
	}
	return all.openEach(ctx, needs)
}

// openEach opens services, and first those that they use.
func (all *services) openEach(ctx context.Context, needs []*service) error {
	for _, s := range needs {
		if err := all.openEach(ctx, s.needs); err != nil {
			return err
		}
		if err := all.openOne(ctx, s); err != nil {
			return fmt.Errorf("service %s: %w", s.spec.ID, err)
		}
	}
	return nil
}

func (all *services) openOne(ctx context.Context, s *service) (err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !s.open && s.hooks.Open != nil {
		env := txn.NewEnv(&host{flow: all.flow, id: s.spec.ID, log: all.flow.log.With("service", s.spec.ID)})
		err = guard(func() error { return s.hooks.Open(ctx, env) })
	}
	s.open = err == nil
	return err
}

// changed returns the ids of the services that specs changes or removes, with those that use them.
func (all *services) changed(specs map[string]*plan.Service) map[string]bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	changed := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for id, old := range all.specs {
			if next := specs[id]; !changed[id] && (next == nil || next.Disabled != old.Disabled || !sameUnit(old.Unit, next.Unit) || uses(old.Unit, changed)) {
				changed[id], grew = true, true
			}
		}
	}
	return changed
}

func uses(unit plan.Unit, services map[string]bool) bool {
	for _, id := range unit.Services {
		if services[id] {
			return true
		}
	}
	return false
}

// replace closes the changed services, whose users must have stopped. It starts the servers, as no step may restart.
func (all *services) replace(specs map[string]*plan.Service, changed map[string]bool) {
	all.mu.Lock()
	all.specs, all.serverIDs = specs, nil
	all.mu.Unlock()
	all.close(func(s *service) bool { return changed[s.spec.ID] })
	if running, _ := all.inRun(); !running {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), verifyLimit)
	defer cancel()
	if err := all.open(ctx, nil); err != nil {
		all.flow.mu.Lock()
		defer all.flow.mu.Unlock()
		all.flow.halt(err)
	}
}

func (all *services) closeAll() { all.close(func(*service) bool { return true }) }

func (all *services) close(chosen func(*service) bool) {
	all.mu.Lock()
	before := slices.Clone(all.built)
	all.built = slices.DeleteFunc(all.built, chosen)
	maps.DeleteFunc(all.byID, func(_ string, s *service) bool { return chosen(s) })
	all.mu.Unlock()
	for _, s := range slices.Backward(before) {
		if chosen(s) && s.open {
			all.flow.closeComponent(s.hooks, all.flow.log.With("service", s.spec.ID))
		}
	}
}
