package child

import (
	"context"
	"fmt"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/sdk/record"
)

// serveBuild builds a component, and keeps it only if Weir gives it a number. One that is built to be checked has none.
func (s *server) serveBuild(t *wire.Talk, in *wire.Reader, out *wire.Writer) error {
	number, surroundings := in.Uint(), in.Surroundings()
	built, problems, err := s.build(t, in.Unit())
	if err != nil {
		return err
	}
	answer := wire.Built{Problems: problems, Traits: built.Traits, Secrets: built.Secrets}
	for _, r := range built.Relationships {
		answer.Relationships = append(answer.Relationships, wire.Route{Name: r.Name, Inactive: r.Inactive})
	}
	if decl.Invalid(problems) == nil {
		if lookup, ok := built.Value.(record.LookupService); ok {
			answer.Keys = lookup.RequiredKeys()
		}
		if number != 0 {
			s.instances.Store(number, &instance{Instance: built, env: newEnv(s.link, number, surroundings)})
		}
	}
	out.Built(answer)
	return nil
}

func (s *server) build(t *wire.Talk, unit wire.Unit) (*decl.Instance, []*decl.Problem, error) {
	i := slices.IndexFunc(s.Components, func(c *decl.Component) bool { return c.Name == unit.Component })
	if i < 0 {
		return nil, nil, fmt.Errorf("the plug-in has no %s", unit.Component)
	}
	built, problems := s.Components[i].Build(unit.Config, func(name string) (any, error) {
		answer, err := t.Ask(wire.OpService, wire.NewWriter().Uint(unit.Number).Text(name), nil)
		if err != nil {
			return nil, err
		}
		return s.service(t, answer)
	})
	return built, problems, nil
}

func (s *server) service(t *wire.Talk, r *wire.Reader) (any, error) {
	switch r.Uint() {
	case wire.ServiceOpen:
		own, err := s.find(r.Uint())
		if err != nil {
			return nil, err
		}
		return own.Value, nil
	case wire.ServiceUnbuilt:
		own, problems, err := s.build(t, r.Unit())
		if err != nil {
			return nil, err
		}
		return own.Value, decl.Invalid(problems)
	default:
		number := r.Uint()
		abroad := &wire.Service{
			Type: r.Text(), Offers: wire.Offers(r.Uint()), Keys: r.Texts(),
			Reach: func(context.Context) (*wire.Link, uint64, error) { return s.link, number, nil },
		}
		return &decl.Foreign{As: abroad.As}, nil
	}
}
