package xml

import (
	"context"
	"fmt"

	"github.com/antchfx/xpath"
)

// The work for one path is bounded by baseSteps, plus stepsPerNode for each node of the document.
const (
	baseSteps    = 50_000_000
	stepsPerNode = 100
	bytesPerStep = 4 // of the text that it looks at
)

// walk is what the navigators of one evaluation share.
type walk struct {
	*Document
	ctx   context.Context
	steps int
	check int // when to look at the limit and the context next
}

// stopped ends an evaluation as a panic, since package xpath has no other way out.
type stopped struct{ error }

func (w *walk) spend(steps int) {
	if w.steps += steps; w.steps < w.check {
		return
	}
	w.check = w.steps + 1<<16
	if limit := baseSteps + stepsPerNode*len(w.nodes); w.steps > limit {
		panic(stopped{fmt.Errorf("it takes more than the limit of %d steps; look for // inside a predicate", limit)})
	}
	if err := w.ctx.Err(); err != nil {
		panic(stopped{err})
	}
}

// navigator is a place in a Document, for package xpath.
type navigator struct {
	*walk
	at int32
}

func (n *navigator) node() *documentNode { return &n.nodes[n.at] }

func (n *navigator) move(to int32, possible bool) bool {
	if n.spend(1); possible {
		n.at = to
	}
	return possible
}

func (n *navigator) NodeType() xpath.NodeType  { return n.node().kind }
func (n *navigator) LocalName() string         { return n.node().name.Local }
func (n *navigator) Prefix() string            { return n.node().name.Space }
func (n *navigator) NamespaceURL() string      { return n.node().namespace }
func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }
func (n *navigator) MoveToRoot()               { n.at = 0 }
func (n *navigator) MoveToParent() bool        { return n.move(n.node().parent, n.at != 0) }

func (n *navigator) Value() string {
	value := n.value(n.at)
	n.spend(len(value) / bytesPerStep)
	return value
}

func (n *navigator) MoveToNextAttribute() bool {
	next := n.at + 1
	return n.move(next, int(next) < len(n.nodes) && n.nodes[next].kind == xpath.AttributeNode)
}

func (n *navigator) MoveToChild() bool {
	return n.move(n.node().children, n.node().children < n.node().end)
}

func (n *navigator) MoveToFirst() bool {
	return n.move(n.nodes[n.node().parent].children, n.node().previous != 0)
}

func (n *navigator) MoveToNext() bool {
	node := n.node()
	return n.move(node.end, node.kind != xpath.AttributeNode && node.end < n.nodes[node.parent].end)
}

func (n *navigator) MoveToPrevious() bool { return n.move(n.node().previous, n.node().previous != 0) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	place, ok := other.(*navigator)
	if ok {
		*n = *place
	}
	return ok
}
