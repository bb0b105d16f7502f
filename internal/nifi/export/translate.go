package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/migrate"
)

// translate brings a component's settings to NiFi's keys and values.
func (c *component) translate() {
	if c.row.Class != "" {
		for _, adjust := range []func(*component){c.row.adjust, schemaReferences, databaseType} {
			if adjust != nil {
				adjust(c)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.row.Defaults)) {
			c.setUnlessGiven(name, c.row.Defaults[name])
		}
		c.noteDifferences()
	}
	for _, p := range c.settings {
		if !p.taken && c.row.Class != "" && p.declared != nil {
			c.check(p)
		}
		if p.taken || p.apart {
			continue
		}
		if p.service == "" {
			c.replaceVariables(p)
			c.matchSensitivity(p)
		}
		c.result.Properties = append(c.result.Properties, nifi.Property{
			Name: c.key(p), Value: cmp.Or(p.service, p.value), Sensitive: p.sensitive, Service: p.service != "",
		})
	}
}

func (c *component) key(p *setting) string { return cmp.Or(c.row.Keys[p.name], p.name) }

// refuseOwn writes a property that NiFi lacks all the same, so that NiFi refuses it by name. Where NiFi would take it
// for a user-named one, it is kept apart, and the component is held back instead.
func (c *component) refuseOwn(p *setting) {
	if c.declared.Dynamic == nil {
		c.lacks(p.name, "NiFi has no such property", "")
		return
	}
	p.apart, c.held = true, true
	c.lacks(p.name, "NiFi has no such property, and would take it for a user-named one; the component arrives disabled, and without it", "")
}

// check sees whether NiFi has a declared property and takes its value.
func (c *component) check(p *setting) {
	value := c.value(p.name)
	isDefault := strings.EqualFold(value, p.declared.Default) && (p.value == "" || value != "")
	switch asInNiFi, differs := c.asInNiFi[p.name]; {
	case slices.Contains(c.row.Older, p.name) && (isDefault || p.declared.Unsupported == ""), p.value == "" && p.declared.Type != "text":
		p.apart = true
	case slices.Contains(c.row.Own, p.name):
		if p.apart = isDefault || differs && sameValue(value, asInNiFi); !p.apart {
			c.refuseOwn(p)
		}
	case slices.ContainsFunc(c.row.Lacks[p.name], func(lacking string) bool { return strings.EqualFold(lacking, value) }):
		c.lacks(p.name, "NiFi has no "+value, "")
	case p.service == "" && !p.sensitive:
		if spelt := spell(p.declared, value); spelt != value {
			p.value = spelt
		}
	}
}

// noteDifferences asks what an import would add to the component, and notes each default of Weir's that differs.
func (c *component) noteDifferences() {
	var shared []nifi.Property
	for _, p := range c.settings {
		if value, known := c.resolve(p.value); !p.taken && !slices.Contains(c.row.Own, p.name) {
			shared = append(shared, nifi.Property{Name: p.name, Value: value, Unset: !known})
		}
	}
	for _, p := range migrate.Implied(c.declared, shared, c.fed[c.model.Name.Value]) {
		if !slices.Contains(c.row.Own, p.Name) {
			continue
		}
		if c.asInNiFi = with(c.asInNiFi, p.Name, p.Value); c.value(p.Name) == c.declared.Property(p.Name).Default {
			c.note(nifi.Finding{Property: p.Name, Reason: cmp.Or(differences[p.Name], fmt.Sprintf("NiFi does as Weir does with %q", p.Value))})
		}
	}
}
