package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/redact"
)

// service is built when it is first named, so the plan lists services in dependency order.
type service struct {
	*Service
	reporter
	scope    *scope
	id       string
	state    progress
	used     bool
	disabled bool
	// off is the disabled service that keeps it from opening: itself, or one that it needs.
	off *service

	component *decl.Component
	value     any
}

// errReported stands for a service whose own problem is reported where it is declared.
var errReported = errors.New("its service has a mistake")

func (s *scope) declareService(model *Service) {
	declared := &service{Service: model, scope: s, id: ServicePrefix + s.idOf(model.Identity)}
	declared.reporter = s.compiler.only(Join(s.path, model.Name.Value), declared.id)
	s.compiler.own(declared.about(declared.part, declared.id), declared.id, model.Identity)
	s.services = append(s.services, declared)
	s.serviceBy[model.Name.Value], s.compiler.services[declared.id] = declared, declared
}

func (c *compiler) buildService(s *service) {
	if s.state != untouched {
		return
	}
	s.state = underway
	unit := plan.Unit{ID: s.id, Name: s.part}
	instance, valid := c.build(s.reporter, s.scope, s.Service, &unit, true)
	if c.failing(func() { s.disabled = s.scope.values(s.reporter).flag("disabled", s.Disabled) }) || !valid {
		s.state = broken
		return
	}
	s.state, s.component, s.value = sound, unit.Component, instance.Value
	if s.disabled || s.scope.standing == leftOut {
		s.off = s
	} else if _, needed := c.firstOff(unit); needed != nil {
		s.off = needed.off
	}
	c.plan.Services = append(c.plan.Services, plan.Service{Unit: unit, Disabled: s.off != nil})
}

// firstOff returns a service of a unit that cannot open since one is disabled, and the name that the unit has for it.
func (c *compiler) firstOff(unit plan.Unit) (first string, needed *service) {
	for name, id := range unit.Services {
		if s := c.services[id]; s.off != nil && (needed == nil || name < first) {
			first, needed = name, s
		}
	}
	return first, needed
}

// refuseDisabledService keeps a step from running without a service. One that is disabled too has no need of it.
func (c *compiler) refuseDisabledService(s *step) {
	name, needed := c.firstOff(s.Unit)
	if needed == nil || s.Disabled {
		return
	}
	r, line := s.reporter, s.name.Line
	for _, p := range s.processor.Properties {
		if declared := s.Component.Property(p.Name.Value); p.Value == name && (declared == nil || declared.Service != nil) {
			r, line = s.at(p.Name.Value), p.Name.Line
		}
	}
	if needed.off == needed {
		r.fail(line, "service %q is disabled; enable it, or disable this step too", name)
	} else {
		r.fail(line, "service %q needs service %q, which is disabled; enable it, or disable this step too", name, needed.off.Name.Value)
	}
}

// build fills in a unit and checks its properties. The instance is nil if the type is not known.
func (c *compiler) build(r reporter, s *scope, model *Service, unit *plan.Unit, isService bool) (_ *decl.Instance, valid bool) {
	if model.Placeholder.isSet() { // its properties wait with it, and the parameters that they use
		r.in("placeholder").fail(model.Placeholder.Line, "it is a placeholder: %s", model.Placeholder.Value)
		s.configure(r, &Service{}, unit)
		s.presumeUsed(model.Properties)
		return nil, false
	}
	unit.Component = c.component(r, model, isService)
	incomplete := s.configure(r, model, unit)
	if unit.Component == nil {
		s.presumeUsed(model.Properties)
		return nil, false
	}
	unit.Services = map[string]string{}
	services := func(name string) (any, error) {
		found, err := s.findService(r, name)
		if err != nil {
			return nil, err
		}
		unit.Services[name] = found.id
		return found.value, nil
	}
	instance, problems := unit.Component.Build(unit.Config, services)
	s.conceal(unit.Component, unit.Config, services, problems)
	c.secrets = append(c.secrets, instance.Secrets...)
	if c.Inspect != nil && len(incomplete) == 0 && decl.Invalid(problems) == nil {
		problems = append(problems, c.Inspect(instance.Value)...)
	}

	for _, p := range problems {
		reported := Problem{Line: model.Name.Line, Message: p.Error(), Warning: p.Warning, NeedsHost: p.NeedsHost, absence: !p.Warning}
		if at := slices.IndexFunc(model.Properties, func(e Entry) bool { return e.Name.Value == p.Property }); at >= 0 {
			reported.Line, reported.absence = model.Properties[at].Name.Line, false
		}
		if reported.echo = strings.HasSuffix(p.Message, errReported.Error()); !incomplete[p.Property] {
			r.at(p.Property).add(reported)
		}
	}
	return instance, len(incomplete) == 0 && decl.Invalid(problems) == nil
}

// configure gives a unit its properties, and what they refer to. It returns those that lack something, which it reports.
func (s *scope) configure(r reporter, model *Service, unit *plan.Unit) (incomplete map[string]bool) {
	host := s.compiler.Host
	config := decl.Config{Parameters: map[string]string{}, Variables: s.variables, Environment: host, Confined: !host}
	incomplete, exposed := map[string]bool{}, false
	for _, p := range model.Properties {
		name, text, use := p.Name.Value, Text{p.Value, p.Name.Line}, s.use
		config.Properties = append(config.Properties, decl.Value{Name: name, Text: p.Value})
		if sealed := s.sealedIn(p.Value); len(sealed) > 0 && unit.Component.Secrecy(name) == decl.Public {
			if use, exposed = s.usePublicly, true; unit.Component.IsPublicURL(name) {
				use = s.refuseInURL
			}
		} else {
			config.Sealed = append(config.Sealed, sealed...)
		}
		if !use(r.at(name), text, config.Parameters) || !s.useVariables(r.at(name), text) {
			incomplete[name] = true
		}
	}
	slices.Sort(config.Sealed)
	config.Sealed = slices.Compact(config.Sealed)
	if exposed || unit.Component == nil { // whoever builds this config all the same must not find a secret in it
		for _, name := range config.Sealed {
			config.Parameters[name] = redact.Mask
		}
	}
	unit.Config = config
	return incomplete
}

func (c *compiler) component(r reporter, model *Service, isService bool) *decl.Component {
	if !model.Type.isSet() {
		r.lacks(model.Name.Line, "it needs a `type`; `weir components` lists them")
		return nil
	}
	switch component, err := c.Catalog.Find(model.Type.Value); {
	case err != nil:
		r.fail(model.Type.Line, "%v", err)
	case isService && component.Kind != decl.Service:
		r.fail(model.Type.Line, "%s is a processor; move it under `processors`", component.Name)
	case !isService && component.Kind == decl.Service:
		r.fail(model.Type.Line, "%s is a service; move it under `services`", component.Name)
	default:
		return component
	}
	return nil
}

// presumeUsed takes any value that is a service's name for a use of it, in a part whose properties are not known.
func (s *scope) presumeUsed(properties []Entry) {
	for _, p := range properties {
		for group := s; group != nil; group = group.parent {
			if found := group.serviceBy[p.Value]; found != nil {
				found.used = true
				break
			}
		}
	}
}

// findService returns the nearest service with a name, built.
func (s *scope) findService(r reporter, name string) (*service, error) {
	for group := s; group != nil; group = group.parent {
		found := group.serviceBy[name]
		if found == nil {
			continue
		}
		if found.state == underway {
			return nil, fmt.Errorf("service %q needs this one in turn; services cannot form a cycle", name)
		}
		found.used = true
		s.compiler.need(r, found.owner())
		if s.compiler.buildService(found); found.state == broken {
			return nil, errReported
		}
		return found, nil
	}
	for _, other := range s.compiler.scopes {
		if other.serviceBy[name] != nil {
			return nil, fmt.Errorf("service %q is visible only within group %q; move it to a group that encloses both", name, other.path)
		}
	}
	var visible []string
	for group := s; group != nil; group = group.parent {
		for _, each := range group.services {
			visible = append(visible, each.Name.Value)
		}
	}
	return nil, fmt.Errorf("there is no service %q under `services`%s", name, s.compiler.hint(name, visible))
}
