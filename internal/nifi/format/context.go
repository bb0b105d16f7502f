package format

import (
	"cmp"

	"github.com/weirflow/weir/internal/nifi"
)

// contexts reads the parameter contexts, and lists the providers that fill some of them.
func (r *reader) contexts(contexts, providers []*node) {
	r.list("parameter provider", providers)
	for _, nodes := range [][]*node{providers, contexts} {
		for _, n := range nodes {
			keepFirst(r.names, n.word("id|identifier"), n.text("name"))
		}
	}
	for _, n := range contexts {
		provider := n.word(r.contextProvider)
		c := nifi.Context{Name: cmp.Or(n.text("name"), n.key), Description: n.text("description"), Provider: cmp.Or(r.names[provider], provider)}
		for _, inherited := range n.texts(r.contextInherits) {
			c.Inherits = append(c.Inherits, cmp.Or(r.names[inherited], inherited))
		}
		for _, p := range r.parts(n, r.contextParameters) {
			parameter := nifi.Parameter{Property: pair(p, "name"), Description: p.text("description"), Assets: p.texts("referencedAssets/name")}
			parameter.Sensitive = p.is("sensitive", "true")
			r.markEncrypted(&parameter.Property)
			c.Parameters = append(c.Parameters, parameter)
		}
		r.flow.Contexts = append(r.flow.Contexts, c)
	}
}

// linkParameters makes a parameter whose value is an id of a service hold that service's ID.
func (r *reader) linkParameters() {
	for _, c := range r.flow.Contexts {
		for i := range c.Parameters {
			r.link(&c.Parameters[i].Property, r.anywhere, false)
		}
	}
}
