package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// computedName is an expression that may read a variable without spelling its name.
var computedName = regexp.MustCompile(`\$\{[^}:]*\$\{|evaluateELString|MatchingAttribute`)

// ownVariables are plain text in NiFi, and may use parameters in Weir.
func (g *group) ownVariables() (all []flow.Entry) {
	for _, v := range slices.Backward(g.Variables) {
		if !v.Unset && !slices.Contains(g.lifted, v.Name) {
			all = append(all, flow.Entry{Name: text(v.Name), Value: literal(v.Value)})
		}
	}
	slices.SortStableFunc(all, func(a, b flow.Entry) int { return cmp.Compare(a.Name.Value, b.Name.Value) })
	return slices.CompactFunc(all, func(a, b flow.Entry) bool { return a.Name == b.Name })
}

// liftVariables makes a secret parameter of each of a group's variables that holds a password, where nothing would notice.
func (c *converter) liftVariables(g *group) {
	for _, v := range g.ownVariables() {
		name, value := v.Name.Value, g.variables[v.Name.Value]
		// Unlike a variable's value, a parameter's is read as an expression.
		if !looksSecret(name, value) || strings.Contains(value, "${") || strings.Contains(value, "$$") || c.parameterMayRead(name) {
			continue
		}
		uses, allKeepSecrets := g.usesOf(name, g)
		if !allKeepSecrets {
			continue
		}
		short, _ := slug(name)
		p := &parameter{name: c.parameterNames.take(cmp.Or(short, "secret"), "-"), lifted: true}
		p.Name, p.Value, p.Sensitive = name, value, true
		c.parameters, c.root.declared[p.name], g.lifted = append(c.parameters, p), p, append(g.lifted, name)
		for _, use := range uses {
			use.Value = strings.ReplaceAll(use.Value, "${"+name+"}", referenceTo(p.name))
		}
		g.node.note(nifi.Finding{Reason: fmt.Sprintf("variable %q seems to hold a password, and is now the secret parameter %q", name, p.name)})
	}
}

func mayRead(text, variable string) bool {
	return strings.Contains(text, "${") && (strings.Contains(text, variable) || computedName.MatchString(text))
}

func (c *converter) parameterMayRead(variable string) bool {
	return slices.ContainsFunc(c.parameters, func(p *parameter) bool { return mayRead(p.Value, variable) })
}

// usesOf returns the properties within a group that read the variable of an owner, and whether a secret could take its
// place in all of them.
func (g *group) usesOf(variable string, owner *group) (uses []*nifi.Property, allKeepSecrets bool) {
	if g != owner && slices.ContainsFunc(g.Variables, func(v nifi.Property) bool { return v.Name == variable && !v.Unset }) {
		return nil, true
	}
	for _, n := range slices.Concat(g.services, g.members) {
		if n.inner != nil {
			within, keep := n.inner.usesOf(variable, owner)
			if uses = append(uses, within...); !keep {
				return nil, false
			}
		} else if n.unit != nil {
			for i, p := range n.unit.properties {
				if !mayRead(p.Value, variable) {
					continue
				} else if !n.unit.takesSecretFor(p, variable) {
					return nil, false
				}
				uses = append(uses, &n.unit.properties[i])
			}
		}
	}
	return uses, true
}

// takesSecretFor tells whether a property may hold a secret, sees no attribute that could hide the variable, and only
// reads it whole.
func (u *unit) takesSecretFor(p nifi.Property, variable string) bool {
	plain := !strings.Contains(bareExpression.ReplaceAllString(p.Value, ""), "${") && !strings.Contains(p.Value, "$${") && !strings.Contains(p.Value, "#${")
	return plain && u.scope(p.Name) == decl.Environment && u.Declared.Secrecy(p.Name) != decl.Public
}
