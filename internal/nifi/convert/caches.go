package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// useBuiltInCaches replaces a map cache server and its client with a BuiltInCache, where the file shows that they only
// serve steps of this flow which can do with one.
func (c *converter) useBuiltInCaches() {
	var servers, clients, all []*node
	c.root.eachNode(func(n *node) {
		if n.unit == nil || n.unit.standIn {
			return
		}
		switch all = append(all, n); strings.Replace(n.unit.Class, ".DistributedMapCache", ".MapCache", 1) {
		case "org.apache.nifi.distributed.cache.server.map.MapCacheServer":
			servers = append(servers, n)
		case "org.apache.nifi.distributed.cache.client.MapCacheClientService":
			clients = append(clients, n)
		}
	})
	onPort := func(nodes []*node, property, port string) []*node {
		return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
			written := cmp.Or(n.written(property), "4557")
			return written != port && !strings.Contains(written, "{") // a parameter could be any port
		})
	}
	for _, client := range clients {
		if isLocal(client) && len(servers) == 0 && client.Residue == nil && onlyCacheStepsUse(client, all) {
			client.notes = append(client.notes, nifi.Finding{Type: "MapCacheClientService", Reason: "its server is not in the file; " +
				"if no other flow shares it, make this service a BuiltInCache without properties, and otherwise run a MapCacheServer in one of them"})
		}
	}
	for _, server := range servers {
		port := cmp.Or(server.written("Port"), "4557")
		own := onPort(clients, "Server Port", port)
		if len(own) == 1 && len(onPort(servers, "Port", port)) == 1 && isPrivate(server, own[0]) && onlyCacheStepsUse(own[0], all) {
			c.replaceByBuiltIn(server, own[0])
		}
	}
}

// written returns a property as the file has it.
func (n *node) written(property string) string {
	for _, p := range n.unit.Component.Properties {
		if p.Name == property && !p.Unset {
			return strings.TrimSpace(p.Value)
		}
	}
	return ""
}

func isLocal(client *node) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower(client.written("Server Hostname")))
}

// isPrivate takes TLS, a parameter or a host's name as a sign that other machines are meant to take part. What an export
// wrote is restored as it was.
func isPrivate(server, client *node) bool {
	return isLocal(client) &&
		!slices.ContainsFunc([]*node{server, client}, func(n *node) bool {
			return n.off() || n.Residue != nil || n.written("SSL Context Service") != "" || strings.Contains(n.written("Port")+n.written("Server Port"), "{")
		})
}

func onlyCacheStepsUse(client *node, all []*node) (used bool) {
	steps := []string{"DetectDuplicate", "FetchDistributedMapCache", "Notify", "PutDistributedMapCache", "Wait"}
	for _, n := range all {
		if slices.ContainsFunc(n.unit.Component.Properties, func(p nifi.Property) bool { return p.Value == client.ID }) {
			name, standard := strings.CutPrefix(n.unit.Class, "org.apache.nifi.processors.standard.")
			if used = true; !standard || !slices.Contains(steps, name) {
				return false
			}
		}
	}
	return used
}

func (c *converter) replaceByBuiltIn(server, client *node) {
	port := cmp.Or(server.written("Port"), "4557")
	client.unit.Component = &nifi.Component{Part: client.Part, Class: "BuiltInCache", Properties: []nifi.Property{
		{Name: "Maximum Cache Entries", Value: cmp.Or(server.written("Maximum Cache Entries"), "10000")},
		{Name: "Eviction Strategy", Value: cmp.Or(server.written("Eviction Strategy"), "Least Frequently Used")},
	}}
	client.notes = append(client.notes, nifi.Finding{Type: "BuiltInCache", Reason: "it stands for the client and for its server, " +
		server.Name + ", which no other part of this flow uses; it starts empty, and keeps its entries across restarts. " +
		"If other flows used port " + port + ", make it a MapCacheClientService again, and add a MapCacheServer"})
	server.in.services = slices.DeleteFunc(server.in.services, func(n *node) bool { return n == server })
	delete(c.byID, server.ID)
}
