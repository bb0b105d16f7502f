package convert

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/bits"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// maxRounds bounds how far away a difference may be that tells two like steps apart.
const maxRounds = 64

func markOf(values ...any) uint64 {
	digest := fnv.New64a()
	_, _ = fmt.Fprintf(digest, "%#v", values) // a hash takes all that it is given
	return digest.Sum64()
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, bits.RotateLeft64(b, 23)^0xd1b54a32d192ed03)
	return high ^ low
}

// markNodes gives each node a mark that follows from the flow, and not from its ids or the order of its lists.
// Marks spread along connections and references until they tell no more nodes apart.
func (c *converter) markNodes() {
	var all []*node
	c.root.eachNode(func(n *node) {
		n.mark = c.ownMark(n)
		all = append(all, n)
	})
	for round, distinct := 0, 0; round < maxRounds; round++ {
		next, seen := make(map[*node]uint64, len(all)), make(map[uint64]bool, len(all))
		touch := func(a, b *node, how uint64) {
			next[a] += mix(how, b.mark)
			next[b] += mix(^how, a.mark)
		}
		for _, n := range all {
			if n.in != nil {
				touch(n, n.in.node, 1)
			}
			for _, l := range n.outputs {
				touch(n, l.to, l.mark)
			}
			if n.unit != nil {
				for _, p := range n.unit.Component.Properties {
					if service := c.service(p.Value); service != nil {
						touch(n, service, markOf(p.Name))
					}
				}
			}
		}
		for _, n := range all {
			n.mark = mix(n.mark, next[n])
			seen[n.mark] = true
		}
		if len(seen) == distinct || len(seen) == len(all) {
			return
		}
		distinct = len(seen)
	}
}

func (c *converter) ownMark(n *node) uint64 {
	mark := markOf(n.kind, n.Name, n.Comments, n.place(), n.off(), n.public)
	if g := n.inner; g != nil {
		mark += markOf(g.Context, g.Concurrency, g.OutboundPolicy, g.variables)
		for _, label := range g.Labels {
			mark += markOf(label)
		}
	}
	if n.unit != nil {
		mark += markOf(n.unit.Class, n.unit.Annotation)
		for _, p := range n.unit.Component.Properties {
			if p.Service || p.Encrypted || c.service(p.Value) != nil {
				p.Value = c.from.External[p.Value]
			}
			mark += markOf(p.Name, p.Value)
		}
	}
	if p := n.processor; p != nil {
		mark += markOf(p.Strategy, p.Period, p.Tasks, p.Primary, p.Penalty, p.Yield, p.Retries, p.Backoff, p.MaxBackoff, sorted(p.AutoTerminated), sorted(p.Retried))
	}
	return mark
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (n *node) place() nifi.Point { return *cmp.Or(n.At, &nifi.Point{}) }

// reading is the order in which a person reads a canvas.
func reading(a, b *node) int {
	return cmp.Or(cmp.Compare(a.place().Y, b.place().Y), cmp.Compare(a.place().X, b.place().X), cmp.Compare(a.Name, b.Name), cmp.Compare(a.mark, b.mark))
}

// detour ranks a relationship by how far it is from the usual way on.
func detour(relationship string) int {
	switch name := strings.ToLower(relationship); {
	case name == "success" || name == "":
		return 0
	case strings.Contains(name, "fail") || strings.Contains(name, "error"):
		return 4
	case strings.Contains(name, "retry"):
		return 3
	case name == "original" || name == "unmatched" || name == "invalid":
		return 2
	default:
		return 1
	}
}

func byDetour(a, b string) int { return cmp.Or(cmp.Compare(detour(a), detour(b)), cmp.Compare(a, b)) }

// arrange puts a group's members in the order in which data reaches them, with the usual way first.
func (g *group) arrange() {
	slices.SortStableFunc(g.members, reading)
	slices.SortStableFunc(g.services, reading)
	next, fed := map[*node][]*node{}, map[*node]bool{}
	for _, n := range g.members {
		for _, exit := range n.exits() {
			slices.SortStableFunc(exit.outputs, func(a, b *link) int {
				return cmp.Or(byDetour(a.relationship, b.relationship), reading(a.to.seenFrom(g), b.to.seenFrom(g)), reading(a.to, b.to), cmp.Compare(a.mark, b.mark))
			})
			for _, l := range exit.outputs {
				if to := l.to.seenFrom(g); to != n {
					next[n], fed[to] = append(next[n], to), true
				}
			}
		}
	}

	// The reverse of the order in which a search leaves the nodes has each before all that it leads to, but for loops.
	var ordered []*node
	visited := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if !visited[n] {
			visited[n] = true
			for _, to := range slices.Backward(next[n]) {
				visit(to)
			}
			ordered = append(ordered, n)
		}
	}
	for _, n := range slices.Backward(g.members) {
		if !fed[n] {
			visit(n)
		}
	}
	slices.Reverse(ordered)
	for _, n := range g.members { // rings that nothing leads into
		start := len(ordered)
		visit(n)
		slices.Reverse(ordered[start:])
	}
	g.members = ordered
}

// exits returns the nodes whose connections leave a member of a group, within that group.
func (n *node) exits() []*node {
	switch n.kind {
	case flow.KindOutput:
		return nil
	case flow.KindGroup:
		ports := slices.DeleteFunc(slices.Clone(n.inner.members), func(m *node) bool { return m.kind != flow.KindOutput })
		slices.SortStableFunc(ports, func(a, b *node) int { return cmp.Or(cmp.Compare(detour(a.Name), detour(b.Name)), reading(a, b)) })
		return ports
	default:
		return []*node{n}
	}
}
