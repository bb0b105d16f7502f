package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/lang/suggest"
	"github.com/weirflow/weir/internal/plan"
)

// review warns of what is valid and probably not meant. It passes over the parts that have errors, where most of it
// would be their echo.
func (c *compiler) review(f *Flow) {
	byID, paths := map[string]*step{}, map[string]bool{}
	valid := c.problems.Errors() == 0
	for i, s := range c.steps {
		if byID[s.ID], paths[s.part] = s, true; c.plan.Steps[i].Invalid != "" {
			continue
		}
		if s.processor != nil {
			c.reviewProperties(s.reporter, s.Component, s.processor.Properties)
		}
		if !s.fed && !s.Disabled && (s.Component == nil || s.Component.Kind != decl.Source && !s.instance.Traits.WithoutInput) {
			s.warn(s.name.Line, "no route leads here, so it gets no FlowFiles")
		}
	}
	for _, s := range c.scopes {
		paths[s.path] = true
		if c.Supply != nil {
			c.only(s.path, s.id).reviewPasswords(s.Variables, func(string) bool { return true })
		}
		for _, service := range s.services {
			if service.state != sound {
				continue
			}
			c.reviewProperties(service.reporter, service.component, service.Properties)
			if !service.used && service.off == nil && !service.component.Serves {
				service.warn(service.Name.Line, "nothing uses this service")
			}
		}
	}
	for _, position := range f.Layout.Positions {
		if !paths[position.Path.Value] {
			c.warn(position.Path.Line, "the layout places %q, which is not in the flow", position.Path.Value)
		}
	}
	for _, label := range f.Layout.Labels {
		if !paths[label.Group.Value] {
			c.warn(label.Group.Line, "a label is in group %q, which is not in the flow", label.Group.Value)
		}
	}
	if c.Advise == nil || !valid {
		return
	}
	for _, advice := range c.Advise(validPart(c.plan)) {
		s := byID[advice.Step]
		line := s.name.Line
		for _, p := range s.processor.Properties {
			if p.Name.Value == advice.Property {
				line = p.Name.Line
			}
		}
		if advice.Property != "" {
			advice.Message = strconv.Quote(advice.Property) + " " + advice.Message
		}
		s.at(advice.Property).warn(line, "%s", advice.Message)
	}
}

// validPart leaves out the disabled steps that have mistakes, and so may lack a component, and their queues.
func validPart(p plan.Plan) *plan.Plan {
	invalid := map[string]bool{}
	p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s plan.Step) bool {
		invalid[s.ID] = s.Invalid != ""
		return invalid[s.ID]
	})
	p.Connections = slices.DeleteFunc(slices.Clone(p.Connections), func(c plan.Connection) bool { return invalid[c.From] || invalid[c.To] })
	return &p
}

func (c *compiler) reviewProperties(r reporter, component *decl.Component, written []Entry) {
	r.reviewNames(component, written)
	if c.Supply != nil {
		r.reviewPasswords(written, func(name string) bool { return component.Secrecy(name) == decl.Public })
	}
}

// reviewNames warns of a misspelt property that passes because the component also takes names of the user's own.
func (r reporter) reviewNames(component *decl.Component, written []Entry) {
	if component.Dynamic == nil {
		return
	}
	var unset []string
	for _, p := range component.Properties {
		if !slices.ContainsFunc(written, func(e Entry) bool { return component.Property(e.Name.Value) == p }) {
			unset = append(append(unset, p.Name), p.OlderNames...)
		}
	}
	for _, e := range written {
		name := e.Name.Value
		if component.Property(name) != nil || strings.Contains(name, ".") { // dots mark attributes and clients' settings
			continue
		}
		if nearest, ok := suggest.Nearest(name, unset); ok {
			r.at(name).warn(e.Name.Line, "%q is taken as a name of your own, since %s has no such property; did you mean %q?",
				name, component.Name, component.Property(nearest).Name)
		}
	}
}
