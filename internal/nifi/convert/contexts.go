package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// context is a parameter context.
type context struct {
	*nifi.Context
	own       []*parameter
	effective map[string]*parameter // with those that it inherits; nil until it is resolved
	underway  bool
}

// bindContexts gives each group the parameters that NiFi showed it, which are not those of the groups around it.
func (c *converter) bindContexts() error {
	contexts := map[string]*context{}
	for i := range c.from.Contexts {
		from := &c.from.Contexts[i]
		if contexts[from.Name] != nil {
			return fmt.Errorf("two parameter contexts have the name %q; rename one", from.Name)
		}
		contexts[from.Name] = &context{Context: from}
	}
	for _, name := range slices.Sorted(maps.Keys(contexts)) {
		if err := c.inherit(contexts[name], contexts, nil); err != nil {
			return err
		}
		c.contexts = append(c.contexts, contexts[name])
	}
	c.root.each(func(g *group) {
		if g.context = contexts[g.Context]; g.context != nil {
			for _, p := range g.context.effective {
				p.bind(g)
			}
		}
	})
	return nil
}

func (c *converter) inherit(self *context, contexts map[string]*context, trail []string) error {
	if trail = append(trail, self.Name); self.underway {
		return fmt.Errorf("parameter contexts inherit from each other in a ring: %s", strings.Join(trail[slices.Index(trail, self.Name):], ", "))
	}
	if self.effective != nil {
		return nil
	}
	self.underway, self.effective = true, map[string]*parameter{}
	for _, name := range slices.Backward(self.Inherits) {
		parent := contexts[name]
		if parent == nil {
			c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("parameter context %q inherits from %q, which is not in the file", self.Name, name)})
			continue
		}
		if err := c.inherit(parent, contexts, trail); err != nil {
			return err
		}
		maps.Copy(self.effective, parent.effective)
	}
	for _, from := range self.Parameters {
		p := &parameter{Parameter: from, context: self, name: from.Name}
		self.own, self.effective[from.Name] = append(self.own, p), p
	}
	slices.SortStableFunc(self.own, func(a, b *parameter) int { return cmp.Compare(a.Name, b.Name) })
	self.underway = false
	return nil
}

// lookup returns what a name stood for in a group, or nil.
func (c *converter) lookup(g *group, name string) *parameter {
	if g.context == nil {
		return nil
	}
	p := g.context.effective[name]
	if p == nil || c.from.Version.Before(2, 0) {
		return p
	}
	// NiFi 2 follows a value that is one reference, once. Weir's values are plain text.
	if target, isReference := soleReference(p.Value); isReference {
		if other := g.context.effective[target]; other != nil && other != p {
			p.followed = true
			return other
		}
	}
	return p
}

// reviewContexts reports what of the contexts is not in the flow.
func (c *converter) reviewContexts() {
	for _, each := range c.contexts {
		var unseen []string
		for _, p := range each.own {
			if len(p.groups) == 0 {
				unseen = append(unseen, p.Name)
			}
			if p.followed {
				c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("parameter %q only refers to another, so what used it now uses that one", p.Name)})
			}
		}
		switch {
		case len(unseen) == len(each.own) && len(unseen) > 0:
			c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("parameter context %q is left out, since no group sees any of its parameters", each.Name)})
		case len(unseen) > 0:
			c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("parameters of context %q that every group overrides are left out: %s", each.Name, some(unseen))})
		}
		if each.Provider != "" {
			c.root.node.note(nifi.Finding{Reason: fmt.Sprintf("parameter context %q is no longer filled by its provider", each.Name),
				Replacement: "{env: NAME} or {file: PATH} for each parameter"})
		}
	}
}
