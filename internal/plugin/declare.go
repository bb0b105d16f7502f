package plugin

import (
	"reflect"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
)

// ownService stands for an interface that exists only in a plug-in. Nothing in Weir implements it.
type ownService interface{ inPlugin() }

func (p *Program) declare(m *wire.Manifest) {
	p.origin = &decl.Origin{Name: m.Name, Version: m.Version, Remote: remote{p}}
	p.declared = map[string]*wire.Component{}
	for i := range m.Components {
		from := &m.Components[i]
		p.declared[from.Name], p.components = from, append(p.components, p.component(from))
	}
}

func (p *Program) component(from *wire.Component) *decl.Component {
	c := &decl.Component{
		Name: from.Name, OlderNames: from.OlderNames, Kind: from.Kind, Plugin: p.origin, Help: from.Help, Writes: from.Writes,
		DynamicRoutes: from.DynamicRoutes, OutsideEffects: from.OutsideEffects, Restricted: from.Restricted, Confinable: from.Confinable,
		TakesInput: from.TakesInput, Serves: from.Serves,
	}
	for i := range from.Properties {
		c.Properties = append(c.Properties, p.property(&from.Properties[i]))
	}
	if from.Dynamic != nil {
		c.Dynamic = p.property(from.Dynamic)
	}
	for _, r := range from.Relationships {
		c.Relationships = append(c.Relationships, decl.Relationship{
			Field: decl.Field{Name: r.Field, Help: r.Help}, Name: r.Name, OlderNames: r.OlderNames, Role: r.Role, When: conditions(r.When),
		})
	}
	for _, s := range from.States {
		c.States = append(c.States, decl.State{Name: s.Name, Version: s.Version, Cluster: s.Cluster})
	}
	return c
}

func (p *Program) property(from *wire.Property) *decl.Property {
	property := &decl.Property{
		Field: decl.Field{Name: from.Field, Help: from.Help}, Name: from.Name, OlderNames: from.OlderNames, Type: from.Type,
		Required: from.Required, Sensitive: from.Sensitive, Credentials: from.Credentials, Expression: from.Expression,
		Values: from.Values, Min: from.Min, Max: from.Max, When: conditions(from.When), Unsupported: from.Unsupported,
	}
	if from.Default != nil {
		property.Default, property.HasDefault = *from.Default, true
	}
	if from.Type != "service" {
		return property
	}
	if property.Service = from.Needs.Interface(); property.Service == nil {
		property.Service = reflect.TypeFor[ownService]()
	}
	property.Accepts = func(service *decl.Component) bool {
		if service.Plugin == p.origin {
			return slices.Contains(from.Own, service.Name)
		}
		return offers(service).Cover(from.Needs)
	}
	return property
}

func conditions(when []wire.Condition) (all []decl.Condition) {
	for _, c := range when {
		all = append(all, decl.Condition{Property: c.Property, Values: c.Values})
	}
	return all
}

// offers returns the interfaces through which a service can be used from another process.
func offers(service *decl.Component) wire.Offers {
	if service.Plugin == nil {
		return wire.OffersOf(reflect.PointerTo(service.Type))
	}
	owner, _ := service.Plugin.Remote.(remote)
	return owner.program.declared[service.Name].Offers &^ wire.OffersTLS
}

// remote is a program as its declarations see it.
type remote struct{ program *Program }

func (r remote) Methods(c *decl.Component) []string { return r.program.declared[c.Name].Methods }

func (remote) Implements(c *decl.Component, iface reflect.Type) bool {
	return offers(c).Cover(wire.Needs(iface))
}
