package convert

import (
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// checkWhole compiles the flow, to report what lies between its components: in schedules, routes and queues.
func (c *converter) checkWhole(f *flow.Flow) error {
	nodes := map[string]*node{}
	c.root.eachNode(func(n *node) {
		if n.kind != flow.KindService {
			nodes[n.path()] = n
		}
	})
	compiled, problems := flow.Compile(f, flow.Options{Catalog: c.Catalog, Tolerant: true})
	for _, p := range problems {
		n := nodes[p.ID]
		message, isMistake := p.Mistake()
		switch {
		case !isMistake || p.NeedsHost || n == nil || p.Setting == "placeholder" || p.Property != "":
		case n.unit != nil && p.Setting == "" && p.Route.To == "": // its component's, or a missing route: both are reported
		case strings.HasPrefix(message, "parameter "):
		case n.unit != nil && (n.unit.Placeholder != "" || len(n.unit.Unsupported) > 0) && strings.Contains(p.Message, "has no relationship"):
		default:
			if n.refuse(nifi.Finding{Reason: message}); n.unit != nil {
				n.unit.blocked = true
			}
		}
	}
	if compiled == nil {
		return fmt.Errorf("the flow cannot be converted: %s", problems[0])
	} else if len(compiled.Steps) == 0 {
		c.root.node.need(nifi.Finding{Reason: "the file has no processor, so there is nothing to run"})
	}
	return nil
}
