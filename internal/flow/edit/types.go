package edit

import (
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
)

// setType makes a node another component, or another version of its own, unless name is empty.
func (e *editor) setType(n *node, name string) error {
	if name == "" {
		return nil
	}
	component, err := e.catalog.Find(name)
	switch {
	case err != nil:
		return blame("type", err)
	case component.Kind == decl.Service && n.kind != flow.KindService:
		return refuse("type", "%s is a service, and not a processor", component.Name)
	case component.Kind != decl.Service && n.kind == flow.KindService:
		return refuse("type", "%s is a processor, and not a service", component.Name)
	case component == n.component && catalog.Spelling(component, name) == catalog.Spelling(component, n.Type.Value):
		return nil
	case component != n.component && n.parent != nil && !takesInput(component) && len(n.arriving()) > 0:
		return refuse("type", "%s is a source, and a connection leads here; remove that first", component.Name)
	}
	old := *n
	n.Type.Value, n.component = catalog.Spelling(component, name), component
	if old.component != nil && old.component.Name == component.Name {
		return nil // what this version lacks is a problem to see, and is there again on going back
	}
	n.Placeholder = flow.Text{}
	n.dropImportNote()
	if old.component != nil || old.standsIn() && !old.isCalled(component.Name) {
		n.keepProperties(&old)
		n.keepRoutes(&old)
	} // otherwise a misspelt type is put right, and all was meant for this one
	return nil
}

// isCalled tells whether a type is written with this name, whatever its Java package and its version.
func (n *node) isCalled(name string) bool {
	written, _ := catalog.Split(n.Type.Value)
	return written == name || strings.HasSuffix(written, "."+name)
}

// keepProperties leaves a node those of its old type's properties that the new one has.
func (n *node) keepProperties(old *node) {
	n.Properties = nil
	for _, p := range old.Properties {
		ownName := n.component.Dynamic != nil && (old.component == nil || old.component.Property(p.Name.Value) == nil)
		if present := old.canonical(p.Name.Value); n.component.Property(p.Name.Value) == nil && !ownName {
			p.Name.Value = present
		}
		if (ownName || n.component.Property(p.Name.Value) != nil) && n.property(p.Name.Value) < 0 {
			n.Properties = append(n.Properties, p)
		}
	}
}

// keepRoutes does the same for routes and retries.
func (n *node) keepRoutes(old *node) {
	instance := n.instance()
	kept := func(name *flow.Text) bool {
		if _, has := instance.Relationship(name.Value); !has {
			name.Value = old.presentName(name.Value)
		}
		_, has := instance.Relationship(name.Value)
		return has
	}
	n.routes = slices.DeleteFunc(n.routes, func(r *route) bool { return !kept(&r.name) })
	n.Retry.On = nil
	for _, on := range old.Retry.On {
		if kept(&on) {
			n.Retry.On = append(n.Retry.On, on)
		}
	}
}

func takesInput(c *decl.Component) bool { return c == nil || c.Fed().Kind != decl.Source }
