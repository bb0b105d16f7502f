package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

const (
	remoteClass     = "org.apache.nifi.remote.RemoteProcessGroup"
	noSiteToSite    = "Weir does not speak NiFi's site-to-site protocol"
	insteadOfRemote = "PublishKafka on one side and ConsumeKafka on the other"
)

// addRemote keeps a remote process group as one step, whose relationships are its output ports.
func (c *converter) addRemote(g *group, remote *nifi.Remote) {
	component := &nifi.Component{Part: remote.Part, Class: remoteClass}
	component.Name = cmp.Or(remote.Name, "remote")
	n := c.add(g, &node{Part: component.Part, kind: flow.KindProcessor, unit: &unit{Component: component, standIn: true}})
	list := func(ports []nifi.Port) string {
		var names []string
		for _, p := range ports {
			c.claimID(p.ID, n)
			c.remotePorts[p.ID] = cmp.Or(p.Name, "port")
			names = append(names, c.remotePorts[p.ID])
		}
		slices.Sort(names)
		return strings.Join(names, ", ")
	}
	own := []nifi.Property{{Name: "URLs", Value: remote.URLs}, {Name: "Input Ports", Value: list(remote.Inputs)}, {Name: "Output Ports", Value: list(remote.Outputs)}}
	n.unit.Type = remoteClass
	n.unit.Result.Properties = slices.DeleteFunc(append(own, remote.Settings...), func(p nifi.Property) bool { return p.Value == "" })
	component.Properties = n.unit.Result.Properties
	n.refuse(nifi.Finding{Reason: "it is a remote process group, and " + noSiteToSite, Replacement: insteadOfRemote})
}

// markAbsentContents keeps a group that a snapshot only points to from passing for an empty one.
func (c *converter) markAbsentContents(g *group) {
	if g.Versioned == "" {
		return
	}
	if g.parent == nil || slices.ContainsFunc(g.members, func(n *node) bool { return n.kind != flow.KindInput && n.kind != flow.KindOutput }) || len(g.Connections) > 0 {
		c.tally("the link to a flow registry is left out", g.node)
		return
	}
	reason := fmt.Sprintf("the group's contents are not in the file but in a registry (%s)", g.Versioned)
	c.standIn(g, flow.KindProcessor, "contents", "the group's contents are not in the file").need(nifi.Finding{Reason: reason + "; import that flow too and put it here, or download the flow definition from NiFi's canvas, which holds both"})
}

// standIn adds a placeholder for something that the file lacks.
func (c *converter) standIn(g *group, kind flow.Kind, name, reason string) *node {
	u := &unit{Component: &nifi.Component{}, standIn: true}
	u.Placeholder = reason
	return c.add(g, &node{Part: nifi.Part{Name: name}, kind: kind, unit: u})
}

// reviewPorts reports the ports that exchange data with something outside the file.
func (c *converter) reviewPorts(g *group) {
	// At the root of a whole instance, a port has no other use.
	instance := c.from.Format == nifi.FlowXML || c.from.Format == nifi.FlowJSON
	for _, n := range g.members {
		switch {
		case n.kind != flow.KindInput && n.kind != flow.KindOutput:
		case n.public || instance && g.parent == nil:
			n.refuse(nifi.Finding{Reason: "it is a public port, and " + noSiteToSite, Replacement: insteadOfRemote})
			n.disabled = n.disabled || n.kind == flow.KindInput && len(n.inputs) == 0
		case n.kind == flow.KindInput && g.parent == nil:
			c.tally("nothing around the flow leads to its input port; put a source in its place, or the flow into a group", n)
		}
	}
}
