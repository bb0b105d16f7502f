package convert

import (
	"cmp"
	"math"
	"slices"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

const (
	// scale shrinks NiFi's canvas a little less than its boxes shrink.
	scale = 0.75
	// margin is kept free between boxes, and is the width of the columns in which overlaps are looked for.
	margin    = 8
	rowHeight = 16
	// farthest bounds a coordinate, so that it stays a short whole number.
	farthest = 1e9
)

// boxes has the size of each kind of node on NiFi's canvas and on Weir's.
var boxes = map[flow.Kind]struct{ nifi, weir flow.Point }{
	flow.KindProcessor: {flow.Point{X: 352, Y: 128}, flow.Point{X: 224, Y: 88}},
	flow.KindGroup:     {flow.Point{X: 384, Y: 176}, flow.Point{X: 224, Y: 88}},
	flow.KindInput:     {flow.Point{X: 240, Y: 48}, flow.Point{X: 160, Y: 48}},
	flow.KindOutput:    {flow.Point{X: 240, Y: 48}, flow.Point{X: 160, Y: 48}},
	flow.KindFunnel:    {flow.Point{X: 48, Y: 48}, flow.Point{X: 48, Y: 48}},
}

func scaled(n float64) float64 {
	if math.IsNaN(n) {
		return 0
	}
	return math.Round(min(max(n*scale, -farthest), farthest))
}

// height returns how tall Weir draws a node: two ways in or out fit, and each further one takes a row.
func (n *node) height() float64 {
	rows := 0
	switch {
	case n.inner != nil:
		rows = max(len(n.inner.Inputs), len(n.inner.Outputs))
	case n.unit != nil:
		names := map[string]bool{}
		for _, l := range n.outputs {
			names[n.weirName(l.relationship)] = true
		}
		if n.unit.instance != nil {
			for _, r := range n.unit.instance.Relationships {
				if !r.Inactive {
					names[r.Name] = true
				}
			}
		} else if n.processor != nil {
			for _, name := range n.processor.AutoTerminated {
				names[name] = true
			}
		}
		rows = len(names)
	}
	return boxes[n.kind].weir.Y + float64(max(rows-2, 0)*rowHeight)
}

// draw adds a group's places and labels. Boxes keep their centres, so that what was in line stays so.
func (g *group) draw(layout *flow.Layout) {
	placed := slices.DeleteFunc(slices.Clone(g.members), func(n *node) bool { return n.At == nil })
	places := map[*node]flow.Point{}
	origin := flow.Point{X: math.Inf(1), Y: math.Inf(1)}
	for _, n := range placed {
		box := boxes[n.kind]
		at := flow.Point{X: scaled(n.At.X+box.nifi.X/2) - box.weir.X/2, Y: scaled(n.At.Y+box.nifi.Y/2) - box.weir.Y/2}
		places[n], origin = at, flow.Point{X: min(origin.X, at.X), Y: min(origin.Y, at.Y)}
	}
	labels := slices.DeleteFunc(slices.Clone(g.Labels), func(l nifi.Label) bool { return cleanText(l.Text) == "" && l.Size == nifi.Point{} })
	for _, l := range labels {
		origin = flow.Point{X: min(origin.X, scaled(l.At.X)), Y: min(origin.Y, scaled(l.At.Y))}
	}
	separate(slices.Clone(placed), places)
	for _, n := range placed {
		layout.Positions = append(layout.Positions, flow.Position{Path: text(n.path()), At: flow.Point{X: places[n].X - origin.X, Y: places[n].Y - origin.Y}})
	}
	slices.SortFunc(labels, func(a, b nifi.Label) int {
		return cmp.Or(cmp.Compare(a.At.Y, b.At.Y), cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Size.X, b.Size.X), cmp.Compare(a.Size.Y, b.Size.Y))
	})
	for _, l := range labels {
		layout.Labels = append(layout.Labels, flow.Label{
			Text: text(cleanText(l.Text)), Group: text(g.node.path()),
			At:   flow.Point{X: scaled(l.At.X) - origin.X, Y: scaled(l.At.Y) - origin.Y},
			Size: flow.Point{X: scaled(l.Size.X), Y: scaled(l.Size.Y)},
		})
	}
}

// separate moves each box down until it is clear of those above it.
func separate(nodes []*node, places map[*node]flow.Point) {
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(places[a].Y, places[b].Y) })
	floors := map[float64]float64{} // the lowest edge so far in each column
	for _, n := range nodes {
		at := places[n]
		first, last := math.Floor(at.X/margin), math.Floor((at.X+boxes[n.kind].weir.X-1)/margin)
		for column := first; column <= last; column++ {
			if floor, used := floors[column]; used {
				at.Y = max(at.Y, floor+margin)
			}
		}
		bottom := at.Y + n.height()
		for column := first; column <= last; column++ {
			floors[column] = bottom
		}
		places[n] = at
	}
}
