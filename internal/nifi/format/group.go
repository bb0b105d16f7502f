package format

import (
	"cmp"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

// canvas reads the root group, and the services that belong to no group.
func (r *reader) canvas(root *node, services []*node) {
	controller := newScope(nil)
	r.flow.Services = r.servicesIn(services, controller)
	r.flow.Root = r.group(root, newScope(controller))
	r.linkParameters()
}

func (r *reader) group(n *node, s *scope) nifi.Group {
	context := n.word(r.context)
	g := nifi.Group{
		Part: r.part(n), Context: cmp.Or(r.names[context], context), Variables: r.variables(n),
		Concurrency: n.word(r.concurrency), OutboundPolicy: n.word(r.outboundPolicy), Engine: n.word("executionEngine"),
		Versioned: coordinates(n.first(r.versioned)),
	}
	outer := r.queue
	r.queue.Limit = cmp.Or(n.word("defaultBackPressureObjectThreshold"), outer.Limit)
	r.queue.Size = cmp.Or(n.word("defaultBackPressureDataSizeThreshold"), outer.Size)
	r.queue.Expiry = cmp.Or(n.word("defaultFlowFileExpiration"), outer.Expiry)
	r.fill(&g, within(n, r.contents), s)
	r.queue = outer
	return g
}

// fill reads a group's contents, each before what refers to it.
func (r *reader) fill(g *nifi.Group, n *node, s *scope) {
	g.Services = r.servicesIn(r.parts(n, r.services), s)
	for _, p := range r.parts(n, r.processors) {
		r.enterEnd(p, s)
		g.Processors = append(g.Processors, r.processor(p, s))
	}
	for _, f := range r.parts(n, r.funnels) {
		r.enterEnd(f, s)
		r.relays[r.idOf(f)] = true
		g.Funnels = append(g.Funnels, r.part(f))
	}
	// Only the ports of an installation's root group are public without saying so.
	public := r.installed() && s.parent.parent == nil
	g.Inputs, g.Outputs = r.ports(n, r.inputs, s, public), r.ports(n, r.outputs, s, public)
	ends := endsByGroup(n)
	for _, child := range r.parts(n, r.groups) {
		inner := newScope(s)
		group := r.group(child, inner)
		if group.Versioned != "" && r.flow.Format == nifi.Definition && len(inner.ends) == 0 {
			r.recoverPorts(&group, inner, ends[child.word("identifier")])
		}
		g.Groups = append(g.Groups, group)
		r.adopt(s, inner, child)
	}
	for _, remote := range r.parts(n, r.remotes) {
		inner := newScope(s)
		g.Remotes = append(g.Remotes, r.remote(remote, inner))
		r.adopt(s, inner, remote)
		for name, id := range inner.endNames {
			keepFirst(s.endNames, name, id)
		}
	}
	for _, c := range r.parts(n, r.connections) {
		g.Connections = append(g.Connections, r.connection(c, s))
	}
	for _, l := range r.parts(n, r.labels) {
		g.Labels = append(g.Labels, r.label(l))
	}
	r.list("template", n.all("template"))
}

func (r *reader) ports(n *node, key string, s *scope, public bool) (ports []nifi.Port) {
	for _, p := range r.parts(n, key) {
		r.enterEnd(p, s)
		r.enter(p, s.ports)
		r.relays[r.idOf(p)] = true
		port := nifi.Port{Part: r.part(p), Disabled: p.is(r.state, "DISABLED"), Public: p.is("allowRemoteAccess", "true")}
		port.Public = port.Public || public && p.first("allowRemoteAccess") == nil
		for _, user := range p.texts("userAccessControl") {
			r.extra("policy", "user "+user+" may use port "+port.Name, "")
		}
		for _, group := range p.texts("groupAccessControl") {
			r.extra("policy", "group "+group+" may use port "+port.Name, "")
		}
		ports = append(ports, port)
	}
	return ports
}

// endsByGroup returns the sources and destinations of a group's connections, by the group that each is in.
func endsByGroup(n *node) map[string][]*node {
	ends := map[string][]*node{}
	for _, end := range append(n.all("connections/destination"), n.all("connections/source")...) {
		group := end.word("groupId")
		ends[group] = append(ends[group], end)
	}
	return ends
}

// recoverPorts gives a group whose contents a snapshot leaves out the ports that its parent's connections name.
func (r *reader) recoverPorts(g *nifi.Group, s *scope, ends []*node) {
	for _, end := range ends {
		id, ports := end.word("id"), &g.Inputs
		if end.key == "source" {
			ports = &g.Outputs
		}
		if s.ports[id] == "" {
			s.ports[id] = r.unique(id)
			*ports = append(*ports, nifi.Port{Part: nifi.Part{ID: s.ports[id], Name: end.text("name"), Comments: end.text("comments")}})
		}
	}
}

func (r *reader) remote(n *node, s *scope) nifi.Remote {
	contents := within(n, r.contents)
	remote := nifi.Remote{
		Part: r.part(n), URLs: n.word(r.urls),
		Inputs: r.ports(contents, r.inputs, s, false), Outputs: r.ports(contents, r.outputs, s, false),
	}
	for _, setting := range r.remoteSettings {
		if p := (nifi.Property{Name: setting[0], Value: n.text(setting[1]), Sensitive: setting[0] == proxyPassword}); p.Value != "" {
			r.markEncrypted(&p)
			remote.Settings = append(remote.Settings, p)
		}
	}
	return remote
}

func (r *reader) connection(n *node, s *scope) nifi.Connection {
	c := nifi.Connection{
		Part: r.part(n), From: r.end(n, r.from, s), To: r.end(n, r.to, s), Relationships: n.texts(r.relationships),
		Limit: cmp.Or(n.word(r.limit), r.queue.Limit), Size: cmp.Or(n.word(r.size), r.queue.Size), Expiry: cmp.Or(n.word(r.expiry), r.queue.Expiry),
		Prioritizers: n.texts(r.prioritizers),
		Balance:      n.word("loadBalanceStrategy"), Attribute: n.text(r.partitionAttribute), Compression: n.word("loadBalanceCompression"),
	}
	if c.From == "" || c.To == "" {
		r.fail(n, "this connection lacks its source or its destination")
	}
	if r.relays[c.From] {
		c.Relationships = nil // MiNiFi names one even for a funnel or a port
	}
	for _, bend := range r.parts(n, r.bends) {
		c.Bends = append(c.Bends, nifi.Point{X: r.decimal(bend, "x"), Y: r.decimal(bend, "y")})
	}
	n.first("source").settle() // the rest repeats what the part itself says
	n.first("destination").settle()
	return c
}

func (r *reader) label(n *node) nifi.Label {
	at, size := n.first("position"), within(n, r.labelSize)
	return nifi.Label{
		Text: n.text(r.labelText),
		At:   nifi.Point{X: r.decimal(at, "x"), Y: r.decimal(at, "y")},
		Size: nifi.Point{X: r.decimal(size, "width"), Y: r.decimal(size, "height")},
	}
}

// coordinates says where a registry keeps a group.
func coordinates(n *node) string {
	n.settle()
	var said []string
	for _, item := range [][2]string{
		{"flow", "flowName|flowId"}, {"version", "version"}, {"bucket", "bucketName|bucketId"}, {"branch", "branch"},
		{"at", "registryUrl|storageLocation"},
	} {
		if value := n.word(item[1]); value != "" {
			said = append(said, item[0]+" "+value)
		}
	}
	return strings.Join(said, ", ")
}
