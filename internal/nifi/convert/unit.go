package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/migrate"
)

// unit is a processor's or a service's component.
type unit struct {
	*nifi.Component
	migrate.Result
	standIn bool // it stands for something that is no component, and is not migrated

	prepared   bool
	properties []nifi.Property  // as they will be written
	refers     map[string]*node // the service that each property names
	used       bool             // of a service

	checked  bool
	instance *decl.Instance // nil unless Weir has its type
	valid    bool           // Weir accepts its settings, and all but secrets are known
	blocked  bool           // Weir refuses one of its settings
}

func (u *unit) has(property string) bool {
	return slices.ContainsFunc(u.properties, func(p nifi.Property) bool { return p.Name == property })
}

func (u *unit) value(property string) string {
	if at := slices.IndexFunc(u.properties, func(p nifi.Property) bool { return p.Name == property }); at >= 0 {
		return u.properties[at].Value
	}
	return ""
}

// declaration returns that of a property, or of the user-named ones, or nil.
func (u *unit) declaration(property string) *decl.Property {
	if u.Declared == nil {
		return nil
	}
	return cmp.Or(u.Declared.Property(property), u.Declared.Dynamic)
}

func (u *unit) scope(property string) decl.Scope {
	return cmp.Or(u.declaration(property), &decl.Property{}).Expression
}

// prepare migrates a node's component, and then those of the services that it uses. So services come in the order of
// their first use, each after those that it needs.
func (c *converter) prepare(n *node) {
	u := n.unit
	if u == nil || u.prepared {
		return
	}
	u.prepared, u.refers = true, map[string]*node{}
	if !u.standIn {
		c.migrate(n)
	}
	for _, p := range u.Result.Properties {
		switch {
		case c.hasParameters && (!p.Sensitive || c.definesAll(n.in, p.Value)):
		case !p.Sensitive && u.scope(p.Name) != decl.NoExpression:
			p.Value = literalAroundExpressions(p.Value)
		default:
			p.Value = literal(p.Value)
		}
		if !p.Unset || p.Sensitive && u.Declared != nil {
			u.properties = append(u.properties, p)
		}
	}
	if isJSON := c.from.Format == nifi.Definition || c.from.Format == nifi.FlowJSON; isJSON && u.Declared == nil && !u.standIn {
		// NiFi writes them in the order of their hashes.
		slices.SortStableFunc(u.properties, func(a, b nifi.Property) int {
			return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
		})
	}
	u.addStrippedSecrets(c.from.Format)
	for _, p := range u.properties {
		for _, used := range c.useAll(n, p.Name, p.Value) {
			used.Sensitive = used.Sensitive || used.context == nil && p.Sensitive
			used.shown = used.shown || u.Declared.Secrecy(p.Name) == decl.Public
		}
		c.refer(n, p)
	}
	if n.processor != nil {
		for _, used := range c.useAll(n, "", n.processor.Period) {
			used.shown = true
		}
	}
	if n.kind == flow.KindService {
		c.serviceRank[n] = len(c.serviceRank)
	}
}

func (c *converter) migrate(n *node) {
	u := n.unit
	u.Result = migrate.Component(u.Component, migrate.Source{
		Catalog: c.Catalog, Flow: c.from, HasInput: n.hasInput(), Resolve: c.resolver(n.in),
		Service: func(id string) *nifi.Component {
			if service := c.service(id); service != nil {
				return service.unit.Component
			}
			return nil
		},
	})
	n.unsupported, n.needs = append(n.unsupported, u.Unsupported...), append(n.needs, u.Needs...)
	n.notes = append(n.notes, u.Notes...)
	for _, service := range u.Services {
		c.addService(n.in, service)
	}
	if level := u.BulletinLevel; level != "" && level != "WARN" {
		c.tally("the bulletin level is left out", n)
	}
}

// finishProperties writes the names that services and parameters have in the flow.
func (c *converter) finishProperties(n *node) {
	u := n.unit
	for i := range u.properties {
		p := &u.properties[i]
		if _, byParameter := soleReference(p.Value); u.refers[p.Name] != nil && !byParameter {
			p.Value, p.Service = u.refers[p.Name].name, true
		} else if !p.Encrypted {
			p.Value = c.rewritten(n.in, p.Value)
		}
	}
	c.liftSecrets(n)
}

// component returns what a processor shares with a service.
func (n *node) component() flow.Service {
	u := n.unit
	s := flow.Service{Identity: n.identity(), Type: text(u.Type), Placeholder: text(u.Placeholder), Disabled: flag(n.off())}
	for _, p := range u.properties {
		s.Properties = append(s.Properties, flow.Entry{Name: text(p.Name), Value: p.Value})
	}
	if len(n.unsupported) > 0 && u.Declared != nil && !u.blocked && u.Placeholder == "" {
		s.Placeholder = text(n.unsupported[0].Reason) // nothing else would keep it from starting
	}
	return s
}

func flag(set bool) flow.Text {
	if set {
		return text("true")
	}
	return flow.Text{}
}
