// Package sdktest runs one component in the real engine, over a disk in memory that can crash.
//
//	r := sdktest.Start(t, sdk.Transform[Shout](), sdktest.Props{"Suffix": "?"})
//	r.Put("hello").Run().Want("success", "HELLO?")
package sdktest

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/sdk"
)

// Setting is a [Props], or the result of [Variables], [Workers], [Every], [Limit] or [GiveUp].
type Setting interface{ apply(*setup) }

// Props sets properties, in the order of their names; give several Props where order matters. A string, number, bool
// or duration is the text of the property. Any other value is a service: the result of [Service], or the test's own.
type Props map[string]any

type option func(*setup)

func (o option) apply(s *setup) { o(s) }

// Variables sets variables for expressions.
func Variables(values map[string]string) Setting {
	return option(func(s *setup) { maps.Copy(s.unit.Config.Variables, values) })
}

// Workers sets the processor's workers and, unless it is empty, its key.
func Workers(count int, key string) Setting {
	return option(func(s *setup) { s.step.Workers, s.step.Key = count, key })
}

// Every gives the processor a schedule, in place of a source's own period.
func Every(period time.Duration) Setting {
	return option(func(s *setup) { s.step.Schedule.Every = &period })
}

// Limit sets the back pressure of the queues after the processor, which otherwise have none.
func Limit(count int) Setting { return option(func(s *setup) { s.limit = int64(count) }) }

// GiveUp sets how long a run waits for a transient fault to pass. It is 10 seconds unless set.
func GiveUp(after time.Duration) Setting { return option(func(s *setup) { s.giveUp = after }) }

// Service returns a value for [Props] that refers to a service, which the engine builds, opens and closes.
func Service(c sdk.Component, settings ...Setting) any { return serviceRef{c, settings} }

type serviceRef struct {
	component sdk.Component
	settings  []Setting
}

type setup struct {
	step     plan.Step
	unit     *plan.Unit // the one that settings now apply to
	services []plan.Service
	limit    int64
	giveUp   time.Duration
}

func newSetup(c sdk.Component, settings []Setting) *setup {
	s := &setup{limit: 1 << 30, giveUp: 10 * time.Second}
	s.step.Retry = plan.Retry{Backoff: 5 * time.Millisecond, MaxBackoff: 100 * time.Millisecond}
	s.step.Unit = s.configure(subject, c, settings)
	return s
}

func (s *setup) configure(id string, c sdk.Component, settings []Setting) plan.Unit {
	unit := plan.Unit{ID: id, Component: decl.Handle(c).Component(), Services: map[string]string{}}
	unit.Config.Variables = map[string]string{}
	outer := s.unit
	s.unit = &unit
	for _, setting := range settings {
		setting.apply(s)
	}
	s.unit = outer
	return unit
}

func (p Props) apply(s *setup) {
	unit := s.unit
	for _, name := range slices.Sorted(maps.Keys(p)) {
		text := unit.ID + "/" + name
		switch value := p[name].(type) {
		case string, bool, int, int64, float64, time.Duration:
			text = fmt.Sprint(value)
		case serviceRef:
			service := plan.Service{Unit: s.configure(text, value.component, value.settings)}
			s.services, unit.Services[text] = append(s.services, service), text
		default:
			s.services, unit.Services[text] = append(s.services, plan.Service{Unit: plan.Unit{ID: text}, Provided: value}), text
		}
		unit.Config.Properties = append(unit.Config.Properties, decl.Value{Name: name, Text: text})
	}
}

func (s *setup) build(unit plan.Unit) (*decl.Instance, []*decl.Problem) {
	return unit.Component.Build(unit.Config, func(name string) (any, error) {
		i := slices.IndexFunc(s.services, func(service plan.Service) bool { return service.ID == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no service %q", name)
		}
		if provided := s.services[i].Provided; provided != nil {
			return provided, nil
		}
		instance, problems := s.build(s.services[i].Unit)
		return instance.Value, decl.Invalid(problems)
	})
}

// Check validates settings as `weir check` does. The error joins every problem.
func Check(c sdk.Component, settings ...Setting) (warnings []string, err error) {
	s := newSetup(c, settings)
	_, problems := s.build(s.step.Unit)
	for _, p := range problems {
		if p.Warning {
			warnings = append(warnings, p.Error())
		}
	}
	return warnings, decl.Invalid(problems)
}
