package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/nifi"
)

// parameter is one of a context, one that the file uses and lacks, or a secret that was taken out of a property.
type parameter struct {
	nifi.Parameter
	context *context // nil if the file has none for it
	name    string   // in the flow
	env     string   // of a secret
	service *node    // that its value names
	groups  []*group // that must see it

	user     *node // the first
	property string
	lifted   bool
	shown    bool // it stands where a stored secret may not
	followed bool // its value refers to another, which is used in its place
}

func (p *parameter) bind(g *group) {
	if len(p.groups) == 0 || p.groups[len(p.groups)-1] != g {
		p.groups = append(p.groups, g)
	}
}

// known tells whether the file gives its value. Where a context has no value for one, NiFi had none either.
func (p *parameter) known() bool {
	if p.Sensitive {
		return !p.Unset && !p.Encrypted && p.Value != ""
	}
	return !p.Unset || p.context != nil && p.context.Provider == ""
}

// use returns the parameter that a node means by a name, and notes that it is needed.
func (c *converter) use(n *node, property, name string) *parameter {
	p := c.lookup(n.in, name)
	if p == nil {
		if p = c.absent[name]; p == nil {
			p = &parameter{name: name}
			if p.Name, p.Unset = name, c.hasParameters; !c.hasParameters {
				p.Value, p.Description = referenceTo(name), "Only text in an expression, which a flow file must declare all the same."
			}
			c.absent[name] = p
		}
		p.bind(n.in)
	}
	if p.user == nil {
		p.user, p.property = n, property
	}
	return p
}

// useAll does so for each parameter in a text.
func (c *converter) useAll(n *node, property, text string) (used []*parameter) {
	for _, name := range expr.Parameters(text) {
		used = append(used, c.use(n, property, name))
	}
	return used
}

// rewritten returns a text with the names that its parameters have in the flow.
func (c *converter) rewritten(g *group, text string) string {
	return renamed(text, func(old string) string {
		if p := cmp.Or(c.lookup(g, old), c.absent[old]); p != nil {
			return p.name
		}
		return old
	})
}

// declareParameters names each parameter and finds the group that declares it.
func (c *converter) declareParameters() {
	for _, each := range c.contexts {
		for _, p := range each.own {
			if len(p.groups) > 0 && !p.followed {
				p.service = cmp.Or(p.service, c.service(p.Value))
				p.Sensitive = p.Sensitive || !p.shown && p.service == nil && looksSecret(p.Name, p.Value)
				c.parameters = append(c.parameters, p)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.absent)) {
		c.parameters = append(c.parameters, c.absent[name])
	}

	// A secret is given by name from outside, so it shares its name with no other.
	taken := newNames()
	for _, p := range c.parameters {
		taken.taken[p.name] = taken.taken[p.name] || !p.Sensitive
	}
	var clashing []*parameter
	for _, p := range c.parameters {
		if p.Sensitive && taken.taken[p.name] {
			clashing = append(clashing, p)
		}
		taken.taken[p.name] = true
	}
	for _, p := range clashing {
		prefix := "secret"
		if p.context != nil {
			prefix, _ = slug(p.context.Name)
		}
		p.name = taken.take(strings.TrimPrefix(prefix+"."+p.name, "."), "-")
		c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("the secret parameter %q is now %q, since another has its name", p.Name, p.name)})
	}
	c.parameterNames = taken
	c.placeParameters()
}

// placeParameters declares each in the innermost group that holds all who see it. Only where another of its name would
// hide it is it declared again.
func (c *converter) placeParameters() {
	wanted := map[*group]map[string]*parameter{}
	for _, p := range c.parameters {
		for _, g := range p.groups {
			if wanted[g] == nil {
				wanted[g] = map[string]*parameter{}
			}
			wanted[g][p.name] = p
		}
	}
	for _, p := range c.parameters {
		home := p.groups[0]
		for _, g := range p.groups {
			home = around(home, g)
		}
		if p.context == nil {
			home = c.root // with all else that the user must give
		}
		if cmp.Or(wanted[home][p.name], home.declared[p.name], p) == p {
			home.declared[p.name] = p
		}
	}
	c.root.each(func(g *group) {
		for name, p := range wanted[g] {
			if g.parameter(name) != p {
				g.declared[name] = p
			}
		}
	})
}

// parameter returns what a name stands for in the flow.
func (g *group) parameter(name string) *parameter {
	for ; g != nil; g = g.parent {
		if p := g.declared[name]; p != nil {
			return p
		}
	}
	return nil
}

// value returns its value in the flow, if it is known.
func (p *parameter) value() string {
	if p.service != nil {
		return p.service.name
	}
	return p.Value
}

func (g *group) parameters() (all []flow.Parameter) {
	for _, name := range slices.Sorted(maps.Keys(g.declared)) {
		p := g.declared[name]
		declared := flow.Parameter{Name: text(name), Description: text(cleanText(p.Description)), Env: text(p.env)}
		if !p.Sensitive && p.known() {
			declared.Value = new(text(p.value()))
		}
		all = append(all, declared)
	}
	return all
}

// describeContexts keeps what was said of the contexts whose parameters a group declares.
func (g *group) describeContexts(on *flow.Identity) {
	described := map[string]string{}
	for _, p := range g.declared {
		if p.context != nil && cleanText(p.context.Description) != "" {
			described[p.context.Name] = p.context.Description
		}
	}
	for _, name := range slices.Sorted(maps.Keys(described)) {
		comment(on, flow.Key{Key: "parameters"}, wrapped(name+": "+described[name]), "")
	}
}

// reviewParameters reports each that is used and has no value.
func (c *converter) reviewParameters() {
	for _, p := range c.parameters {
		if p.user == nil {
			continue
		}
		finding := nifi.Finding{Property: p.property, Parameter: p.name}
		switch {
		case len(p.Assets) > 0:
			finding.Reason = fmt.Sprintf("parameter %q stands for files that NiFi keeps (%s); copy them, and set it to their paths", p.name, some(p.Assets))
		case p.known():
			continue
		case p.Encrypted:
			finding.Reason = fmt.Sprintf("the secret %q is encrypted; import with NiFi's sensitive-properties key, or give its value", p.name)
		case p.Sensitive && (p.lifted || p.context != nil):
			finding.Reason = fmt.Sprintf("the file has no value for the secret %q", p.name)
		case p.context != nil:
			finding.Reason = fmt.Sprintf("parameter %q got its value from a parameter provider", p.name)
		default:
			finding.Reason = fmt.Sprintf("parameter %q is used, and the file has no value for it", p.name)
		}
		p.user.need(finding)
	}
}
