package export

import (
	"slices"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/redact"
)

// nesting is a group, and then each around it.
type nesting []*flow.Group

func (n nesting) each(visit func(nesting)) {
	visit(n)
	for i := range n[0].Groups {
		append(nesting{&n[0].Groups[i]}, n...).each(visit)
	}
}

func (n nesting) variable(name string) *flow.Entry {
	for _, g := range n {
		if at := slices.IndexFunc(g.Variables, func(v flow.Entry) bool { return v.Name.Value == name }); at >= 0 {
			return &g.Variables[at]
		}
	}
	return nil
}

// valued returns the nearest parameter with a name, if the flow file has its value.
func (n nesting) valued(name string) *flow.Parameter {
	for _, g := range n {
		if at := slices.IndexFunc(g.Parameters, func(p flow.Parameter) bool { return p.Name.Value == name }); at >= 0 {
			if p := &g.Parameters[at]; p.Value != nil && p.Value.Value != "" {
				return p
			}
			break
		}
	}
	return nil
}

// variablesIn returns those that a text reads.
func (n nesting) variablesIn(value string) (all []*flow.Entry) {
	for _, m := range subject.FindAllStringSubmatch(value, -1) {
		if v := n.variable(m[2] + m[3] + m[4]); v != nil {
			all = append(all, v)
		}
	}
	return all
}

// variableUse says how properties read a variable.
type variableUse struct{ asData, asAddress, asSecret bool }

func (n nesting) noteUses(c *catalog.Catalog, uses map[*flow.Entry]variableUse) {
	for _, s := range componentsOf(n[0]) {
		declared, _ := c.Find(s.Type.Value) // an unknown type's secrets go by their names
		for _, p := range s.Properties {
			value, _ := expr.Substitute(p.Value, false, func(name string) (string, bool) { // every name is known
				if parameter := n.valued(name); parameter != nil {
					return parameter.Value.Value, true
				}
				return "", true
			})
			secrecy := declared.Secrecy(p.Name.Value)
			for _, v := range n.variablesIn(p.Value + " " + value) {
				use := uses[v]
				use.asData, use.asAddress = use.asData || secrecy == decl.Public, use.asAddress || secrecy != decl.Public
				uses[v] = use
			}
			for _, secret := range append(secretParts(p.Value, secrecy), secretParts(value, secrecy)...) {
				for _, v := range n.variablesIn(secret) {
					uses[v] = variableUse{asSecret: true, asAddress: true}
				}
			}
		}
	}
}

// liftVariables takes the secrets out of variables: all of one that is read as a password, and the password in one that
// is a URL. As with a parameter, a URL that only ordinary properties read is data.
func liftVariables(root *flow.Group, c *catalog.Catalog, names parameterNames) {
	uses := map[*flow.Entry]variableUse{}
	nesting{root}.each(func(n nesting) { n.noteUses(c, uses) })
	nesting{root}.each(func(n nesting) {
		for i := range n[0].Variables {
			switch v := &n[0].Variables[i]; {
			case uses[v].asSecret:
				v.Value = n.hide(v.Value, v.Name.Value+".secret", names)
			case uses[v].asAddress || !uses[v].asData:
				n.liftPasswords(v, names)
			}
		}
	})
}

func (n nesting) liftPasswords(v *flow.Entry, names parameterNames) {
	wanted := v.Name.Value + ".url-password"
	for _, at := range slices.Backward(redact.Passwords(v.Value)) {
		v.Value, wanted = v.Value[:at.Start]+n.hide(v.Value[at.Start:at.End], wanted, names)+v.Value[at.End:], wanted+"_"
	}
	for _, name := range expr.Parameters(v.Value) {
		if p := n.valued(name); p != nil && len(redact.Passwords(p.Value.Value)) > 0 {
			p.Secret = text("true")
		}
	}
}

// hide returns what stands for a secret text, and marks the parameters within it as secrets.
func (n nesting) hide(secret, wanted string, names parameterNames) string {
	for _, name := range expr.Parameters(secret) {
		if p := n.valued(name); p != nil {
			p.Secret = text("true")
		}
	}
	if withoutParameters(secret) == "" {
		return secret
	}
	name := names.fresh(wanted)
	n[0].Parameters = append(n[0].Parameters, flow.Parameter{Name: text(name), Secret: text("true")})
	return "#{" + name + "}"
}
