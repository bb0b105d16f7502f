package plugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
	"github.com/weirflow/weir/sdk/record"
)

// checkTries lets a check outlast crashes that have other causes.
const checkTries = 3

// Build has the plug-in check a config. Nothing stays there; the value is built again when it is opened.
func (r remote) Build(c *decl.Component, config decl.Config, services decl.Services) (*decl.Instance, []*decl.Problem) {
	p := r.program
	p.secrets.addConfig(c, config)
	u := &unit{program: p, component: c, config: config, services: map[string]any{}, turn: make(chan struct{}, 1)}
	ctx, cancel := context.WithTimeout(context.Background(), p.limits.Silence)
	defer cancel()
	built, err := u.check(ctx, services)
	for try := 1; try < checkTries && txn.IsLost(err) && ctx.Err() == nil; try++ {
		built, err = u.check(ctx, services)
	}
	u.service = wire.Service{Type: c.Name, Offers: offers(c), Keys: built.Keys, Reach: u.reach}
	in := &decl.Instance{Value: &decl.Foreign{As: u.service.As, Handle: u}, Hooks: u.hooks(), Traits: built.Traits, Secrets: built.Secrets}
	if err != nil {
		in.Relationships = slices.Clone(c.Relationships)
		if ctx.Err() != nil { // its process hangs, or is slow to start
			err = &txn.LostError{Err: err}
		}
		return in, []*decl.Problem{{Message: p.secrets.mask(fmt.Sprintf("the settings could not be checked: %v", err)), Fault: err}}
	}
	p.secrets.add(built.Secrets...)
	for i, route := range built.Relationships {
		relationship := decl.Relationship{Name: route.Name, Role: decl.Data}
		if i < len(c.Relationships) { // the declared ones come first
			relationship = c.Relationships[i]
		}
		relationship.Inactive = route.Inactive
		in.Relationships = append(in.Relationships, relationship)
	}
	return in, built.Problems
}

func (u *unit) check(ctx context.Context, services decl.Services) (wire.Built, error) {
	running, err := u.program.acquire(ctx, false)
	if err != nil {
		return wire.Built{}, err
	}
	in := &instance{unit: u, process: running}
	defer in.release()
	return in.build(ctx, func(name string) (any, error) {
		if services == nil {
			return nil, errors.New("there are no services")
		}
		service, err := services(name)
		if err == nil {
			u.services[name] = service
		}
		return service, err
	})
}

// instance is a unit's value in one process.
type instance struct {
	unit    *unit
	process *process
	number  uint64   // 0 if it is only checked
	env     *txn.Env // nil if it has no surroundings
	lent    []uint64 // the numbers of the services of other processes that it may use
}

// create builds a value of the unit that stays until it is ended.
func (u *unit) create(ctx context.Context, env *txn.Env) (*instance, error) {
	running, err := u.program.acquire(ctx, true)
	if err != nil {
		return nil, err
	}
	in := &instance{unit: u, process: running, number: running.lastNumber.Add(1), env: env}
	running.instances.Store(in.number, in)
	built, err := in.build(ctx, u.known)
	if err == nil {
		err = decl.Invalid(built.Problems)
	}
	if err != nil {
		in.release()
		return nil, err
	}
	return in, nil
}

func (u *unit) known(name string) (any, error) {
	if service, ok := u.services[name]; ok {
		return service, nil
	}
	return nil, fmt.Errorf("service %q was not named when the settings were checked", name)
}

// maxOwnServices bounds the services of its own that a plug-in builds for one check.
const maxOwnServices = 10_000

func (in *instance) build(ctx context.Context, find decl.Services) (wire.Built, error) {
	finders, link := []decl.Services{find}, in.process.link
	var failed error // to reach a service, which is no mistake in the settings
	request := wire.NewWriter().Uint(in.number).Surroundings(surroundings(ctx, in.env)).Unit(in.unit.describe(0))
	answer, err := link.Call(ctx, wire.OpBuild, request, func(t *wire.Talk, op wire.Op, asked *wire.Reader, out *wire.Writer) error {
		user, name := asked.Uint(), asked.OwnText()
		if op != wire.OpService || user >= uint64(len(finders)) || len(finders)+len(in.lent) > maxOwnServices {
			return wire.Unknown(op)
		}
		service, err := finders[user](name)
		if err != nil {
			return err
		}
		switch own := unitOf(service); {
		case own == nil || own.program != in.unit.program:
			in.lend(service, out.Uint(wire.ServiceAbroad))
		case in.number == 0:
			out.Uint(wire.ServiceUnbuilt).Unit(own.describe(len(finders)))
			finders = append(finders, own.known)
		default:
			if err := in.share(t.Context(), own, out); err != nil {
				failed = err
				return err
			}
		}
		return nil
	})
	if err != nil {
		return wire.Built{}, err
	}
	built := answer.Built()
	return built, link.Check(answer, failed)
}

// share gives the instance an open service of its own process.
func (in *instance) share(ctx context.Context, own *unit, out *wire.Writer) error {
	if err := in.process.lost(); err != nil {
		return err
	}
	link, number, err := own.reach(ctx)
	if err == nil && link != in.process.link {
		return in.process.explain() // a newer process runs only once this one is gone
	}
	out.Uint(wire.ServiceOpen).Uint(number)
	return err
}

func (in *instance) lend(service any, out *wire.Writer) {
	number := in.process.lastNumber.Add(1)
	in.process.services.Store(number, service)
	in.lent = append(in.lent, number)
	var facts wire.Service
	if other := unitOf(service); other != nil {
		facts = other.service
	} else {
		value := reflect.ValueOf(service)
		facts = wire.Service{Type: reflect.Indirect(value).Type().Name(), Offers: wire.OffersOf(value.Type())}
		if lookup, ok := service.(record.LookupService); ok {
			facts.Keys = lookup.RequiredKeys()
		}
	}
	out.Uint(number).Text(facts.Type).Uint(uint64(facts.Offers)).Texts(facts.Keys)
}

func unitOf(service any) *unit {
	foreign, ok := service.(*decl.Foreign)
	if !ok {
		return nil
	}
	u, _ := foreign.Handle.(*unit)
	return u
}

func (u *unit) describe(number int) wire.Unit {
	return wire.Unit{Number: uint64(number), Component: u.component.Name, Config: u.config}
}

func surroundings(ctx context.Context, env *txn.Env) wire.Surroundings {
	if env == nil {
		return wire.Surroundings{}
	}
	host := env.Host()
	known := wire.Surroundings{ID: host.ID(), LogLevel: slog.LevelDebug}
	known.Store, known.Boot = host.Store()
	for known.LogLevel <= slog.LevelError && !host.Log().Enabled(ctx, known.LogLevel) {
		known.LogLevel++
	}
	return known
}

// end has the plug-in let go of the value, by OpClose or OpDiscard.
func (in *instance) end(ctx context.Context, op wire.Op) error {
	defer in.release()
	if in.process.link.Cause() != nil {
		return nil // it went with its process
	}
	return in.call(ctx, op, in.message())
}

func (in *instance) release() {
	in.process.instances.Delete(in.number)
	for _, number := range in.lent {
		in.process.services.Delete(number)
	}
	in.unit.program.release(in.process)
}

func (in *instance) message() *wire.Writer { return wire.NewWriter().Uint(in.number) }

func (in *instance) call(ctx context.Context, op wire.Op, message *wire.Writer) error {
	_, err := in.process.link.Call(ctx, op, message, nil)
	return err
}
