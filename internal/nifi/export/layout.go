package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

// NiFi draws processors larger than Weir does, and puts a box on each connection.
const (
	scale                  = 2
	columnWidth, rowHeight = 560, 280
)

var defaultLabelSize = flow.Point{X: 120, Y: 40}

// node is something on a group's canvas, and the names that it leads to.
type node struct {
	name string
	next []string
}

func nodesOf(g *flow.Group) (all []node) {
	add := func(i flow.Identity, routes ...flow.Route) {
		n := node{name: i.Name.Value}
		for _, r := range routes {
			for _, t := range r.Targets {
				name, _, _ := strings.Cut(t.To.Value, "/")
				n.next = append(n.next, name)
			}
		}
		all = append(all, n)
	}
	for _, j := range g.Inputs {
		add(j.Identity, flow.Route{Targets: j.Targets})
	}
	for _, p := range g.Processors {
		add(p.Identity, p.Routes...)
	}
	for _, j := range g.Funnels {
		add(j.Identity, flow.Route{Targets: j.Targets})
	}
	for _, child := range g.Groups {
		add(child.Identity, child.Routes...)
	}
	for _, j := range g.Outputs {
		add(j.Identity)
	}
	return all
}

// rows puts each node below all that lead to it, but for the routes that close a loop.
func rows(nodes []node, fed map[string]bool) map[string]int {
	next, finished := map[string][]string{}, map[string]int{}
	for _, n := range nodes {
		next[n.name] = n.next
	}
	var order []string
	var visit func(name string)
	visit = func(name string) {
		if _, seen := finished[name]; seen {
			return
		}
		finished[name] = -1
		for _, to := range next[name] {
			visit(to)
		}
		finished[name], order = len(order), append(order, name)
	}
	for _, takesInput := range []bool{false, true} {
		for _, n := range nodes {
			if fed[n.name] == takesInput {
				visit(n.name)
			}
		}
	}
	row := map[string]int{}
	for _, name := range slices.Backward(order) {
		for _, to := range next[name] {
			if finished[to] < finished[name] {
				row[to] = max(row[to], row[name]+1)
			}
		}
	}
	return row
}

// arrange finds a spot for each node: the flow's own, or else one in rows to the right of those.
func (s *scope) arrange() {
	nodes, left := nodesOf(s.group), 0.0
	s.spots = map[string]nifi.Point{}
	for _, n := range nodes {
		if rank := s.ranks[flow.Join(s.path, n.name)]; rank > 0 {
			s.spots[n.name] = scaled(s.flow.Layout.Positions[rank-1].At)
			left = max(left, s.spots[n.name].X+columnWidth)
		}
	}
	row, filled := rows(nodes, s.fed), map[int]float64{}
	right, bottom := left, 0.0
	for _, n := range nodes {
		if _, placed := s.spots[n.name]; !placed {
			s.spots[n.name] = nifi.Point{X: left + filled[row[n.name]]*columnWidth, Y: float64(row[n.name] * rowHeight)}
			filled[row[n.name]]++
		}
		right, bottom = max(right, s.spots[n.name].X+columnWidth), max(bottom, s.spots[n.name].Y)
	}
	s.spots[madeErrors] = nifi.Point{X: right + columnWidth/2, Y: bottom / 2}
	s.spots[madeDrop] = nifi.Point{X: right, Y: bottom + rowHeight}
}

func scaled(p flow.Point) nifi.Point  { return nifi.Point{X: p.X * scale, Y: p.Y * scale} }
func pairOf(p flow.Point) [2]float64  { return [2]float64{p.X, p.Y} }
func pointOf(p [2]float64) flow.Point { return flow.Point{X: p[0], Y: p[1]} }

func readPoint(p *nifi.Point) *[2]float64 {
	if p == nil {
		return nil
	}
	return &[2]float64{p.X / scale, p.Y / scale}
}

func (s *scope) place(part *nifi.Part, kept *residue) {
	part.At = new(s.spots[part.Name])
	if kept.Rank = s.ranks[flow.Join(s.path, part.Name)]; kept.Rank == 0 {
		kept.At = keep(nil, readPoint(part.At))
	}
}

// bends draws a loop beside its processor, where NiFi would hide it beneath.
func (s *scope) bends(c nifi.Connection) []nifi.Point {
	if c.From != c.To {
		return nil
	}
	at := s.spots[s.names[c.From]]
	return []nifi.Point{{X: at.X - 140, Y: at.Y + 30}, {X: at.X - 140, Y: at.Y + 100}}
}

func (s *scope) exportLabels() {
	for _, l := range s.flow.Layout.Labels {
		if l.Group.Value == s.path {
			s.result.Labels = append(s.result.Labels, nifi.Label{Text: l.Text.Value, At: scaled(l.At), Size: scaled(cmp.Or(l.Size, defaultLabelSize))})
		}
	}
}

func labelsOf(l flow.Layout) []label {
	return each(l.Labels, func(l flow.Label) label { return label{l.Text.Value, l.Group.Value, pairOf(l.At), pairOf(l.Size)} })
}

// readLabels reads those of a group and of the groups in it. Paths has each group's, by id.
func readLabels(g *nifi.Group, paths map[string]string) (all []label) {
	for _, l := range g.Labels {
		read := label{l.Text, paths[g.ID], *readPoint(&l.At), *readPoint(&l.Size)}
		if read.Size == pairOf(defaultLabelSize) {
			read.Size = [2]float64{}
		}
		all = append(all, read)
	}
	for i := range g.Groups {
		all = append(all, readLabels(&g.Groups[i], paths)...)
	}
	return all
}

func pathsByName(root *nifi.Group) map[string]string {
	paths := map[string]string{}
	var enter func(g *nifi.Group)
	enter = func(g *nifi.Group) {
		for i, child := range g.Groups {
			paths[child.ID] = flow.Join(paths[g.ID], child.Name)
			enter(&g.Groups[i])
		}
	}
	enter(root)
	return paths
}

func (e *exporter) strayPositions() (all []stray) {
	drawn := map[string]bool{}
	for _, part := range flow.Parts(e.flow) {
		drawn[part.Path] = drawn[part.Path] || part.Kind != flow.KindService && part.Path != ""
	}
	for i, p := range e.flow.Layout.Positions {
		if !drawn[p.Path.Value] {
			all = append(all, stray{i + 1, p.Path.Value, pairOf(p.At)})
		}
	}
	return all
}
