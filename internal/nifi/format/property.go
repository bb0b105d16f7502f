package format

import (
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

func versionedProperties(n *node) []nifi.Property { return mapping(n.first("properties")) }

func templateProperties(n *node) []nifi.Property { return pairs(n.all("properties/entry"), "key") }

// mapping reads properties whose names are keys. MiNiFi C++ may give a list for one, of values or of {value: ...}.
func mapping(n *node) (properties []nifi.Property) {
	entries := n.entries()
	for len(entries) > 0 {
		p := nifi.Property{Name: entries[0].key}
		var values []string
		for ; len(entries) > 0 && entries[0].key == p.Name; entries = entries[1:] {
			if entry := entries[0]; entry.leaf {
				values = append(values, entry.value)
			} else {
				values = append(values, entry.texts("value")...)
			}
		}
		p.Value, p.Unset = strings.Join(values, ","), values == nil
		properties = append(properties, p)
	}
	return properties
}

// pairs reads properties that each have a name and perhaps a value.
func pairs(nodes []*node, nameKey string) (properties []nifi.Property) {
	for _, n := range nodes {
		properties = append(properties, pair(n, nameKey))
	}
	return properties
}

func pair(n *node, nameKey string) nifi.Property {
	return nifi.Property{Name: n.text(nameKey), Value: n.text("value"), Unset: n.first("value") == nil}
}

// describe applies a component's descriptors, and returns the properties of which they say whether they name a service.
func (r *reader) describe(c *nifi.Component, config *node) map[string]bool {
	index := make(map[string]int, len(c.Properties))
	for i, p := range c.Properties {
		index[p.Name] = i
	}
	described := map[string]bool{}
	apply := func(name string, descriptor *node) {
		descriptor.settle()
		sensitive := descriptor.is("sensitive", "true")
		i, given := index[name]
		if !given && !sensitive {
			return
		}
		if !given { // a definition leaves out a sensitive property, set or not
			i, index[name] = len(c.Properties), len(c.Properties)
			c.Properties = append(c.Properties, nifi.Property{Name: name, Unset: true})
		}
		service := descriptor.word("identifiesControllerService") // true or false, or the service's interface
		c.Properties[i].Sensitive, c.Properties[i].Service = sensitive, service != "" && service != "false"
		described[name] = service != ""
	}
	for _, descriptor := range config.first("propertyDescriptors").entries() {
		apply(descriptor.key, descriptor)
	}
	for _, entry := range config.all("descriptors/entry") {
		apply(entry.text("key"), entry.first("value"))
	}
	return described
}

const encryptedPrefix, encryptedSuffix = "enc{", "}"

func (r *reader) markEncrypted(p *nifi.Property) {
	if (p.Sensitive || r.installed() || r.flow.Format == nifi.MiNiFiCpp) &&
		strings.HasPrefix(p.Value, encryptedPrefix) && strings.HasSuffix(p.Value, encryptedSuffix) {
		p.Sensitive, p.Encrypted = true, true
	}
}
