package convert

import (
	"github.com/weirflow/weir/internal/flow"
)

// write returns a group as the flow file has it.
func (c *converter) write(g *group) flow.Group {
	out := flow.Group{Identity: g.node.identity(), Parameters: g.parameters(), Variables: g.ownVariables()}
	for _, n := range g.services {
		out.Services = append(out.Services, n.component())
	}
	for _, n := range g.members {
		switch n.kind {
		case flow.KindProcessor:
			out.Processors = append(out.Processors, c.processor(n))
		case flow.KindGroup:
			out.Groups = append(out.Groups, c.write(n.inner))
		case flow.KindInput:
			out.Inputs = append(out.Inputs, c.junction(n))
		case flow.KindOutput:
			out.Outputs = append(out.Outputs, c.junction(n))
			if len(n.outputs) > 0 {
				out.Routes = append(out.Routes, flow.Route{Relationship: text(n.name), Targets: c.targets(n.outputs)})
				remark(&out.Identity, flow.Key{Key: "routes", Name: n.name}, n.outputs)
			}
		default:
			out.Funnels = append(out.Funnels, c.junction(n))
		}
	}
	c.policies(g, &out)
	g.describeContexts(&out.Identity)
	return out
}

func (c *converter) processor(n *node) flow.Processor {
	var p flow.Processor
	if n.processor != nil {
		c.schedule(n, &p)
	}
	c.routes(n, &p)
	remarks := p.Comments
	p.Service = n.component() // once all that is unsupported in it is known
	p.Comments = remarks
	return p
}

// policies adds how FlowFiles enter and leave a group.
func (c *converter) policies(g *group, out *flow.Group) {
	intake := map[string]string{"SINGLE_FLOWFILE_PER_NODE": "one", "SINGLE_BATCH_PER_NODE": "batch"}[g.Concurrency]
	switch {
	case intake == "":
	case g.parent == nil:
		c.tallyAll("the FlowFile concurrency of the outermost group is left out, since nothing enters it from around")
	case len(out.Inputs) == 0:
		c.tally("the FlowFile concurrency is left out, since it applies at input ports and the group has none", g.node)
	default:
		out.Intake = text(intake)
	}
	if g.OutboundPolicy == "BATCH_OUTPUT" && len(out.Outputs) > 0 {
		out.Release = text("together")
	} else if g.OutboundPolicy == "BATCH_OUTPUT" {
		c.tally("the outbound policy is left out, since it applies at output ports and the group has none", g.node)
	}
	if g.Engine == "STATELESS" {
		c.tally("a stateless group runs as any other: its queues are saved, and a failure does not roll back the whole group", g.node)
	}
}
