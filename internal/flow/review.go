package flow

import (
	"github.com/weirflow/weir/internal/decl"
)

// review warns of what is valid and probably not meant. In a flow with errors most of it would be their echo.
func (c *compiler) review(f *Flow) {
	byID, paths := map[string]*step{}, map[string]bool{}
	for _, s := range c.steps {
		byID[s.ID], paths[s.part] = s, true
		if !s.fed && !s.Disabled && (s.Component == nil || s.Component.Kind != decl.Source) {
			s.warn(s.name.Line, "no route leads here, so it gets no FlowFiles")
		}
	}
	for _, s := range c.scopes {
		paths[s.path] = true
		for _, service := range s.services {
			if !service.used {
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
	if c.Advise == nil {
		return
	}
	for _, advice := range c.Advise(&c.plan) {
		s := byID[advice.Step]
		line := s.name.Line
		for _, p := range s.processor.Properties {
			if p.Name.Value == advice.Property {
				line = p.Name.Line
			}
		}
		s.warn(line, "%q %s", advice.Property, advice.Message)
	}
}
