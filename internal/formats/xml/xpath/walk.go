package xpath

import (
	"context"
	"fmt"
	"slices"
)

// The work for one path is bounded by baseSteps, plus stepsPerNode for each node of the document.
const (
	baseSteps    = 50_000_000
	stepsPerNode = 100
	bytesPerStep = 4 // of the text that it looks at
)

// walk is one evaluation. Once it has an error, everything in it ends early, with results that do not count.
type walk struct {
	*Document
	ctx   context.Context
	steps int
	check int // when to look at the limit and the context next
	err   error
}

// focus is what an expression is evaluated at: a node, and its place among those that a predicate tests.
type focus struct {
	*walk
	at             int32
	position, size int
}

// expression is a compiled part of a path. XPath 1.0 knows the kind of each before it is evaluated.
type expression struct {
	kind kind
	eval func(focus) value
	nth  int // its value, if it is a whole number written as such
}

// spend tells whether the walk may go on.
func (w *walk) spend(steps int) bool {
	if w.steps += steps; w.steps >= w.check && w.err == nil {
		w.check, w.err = w.steps+1<<16, w.ctx.Err()
		if limit := baseSteps + stepsPerNode*len(w.nodes); w.steps > limit {
			w.err = fmt.Errorf("it takes more than the limit of %d steps; look for // inside a predicate", limit)
		}
	}
	return w.err == nil
}

// step is what follows a slash.
type step struct {
	axis       axis
	test       func(*node) bool
	predicates []expression
}

// take returns the nodes that a step leads to from any of the given ones.
func (w *walk) take(s *step, from []int32) (found []int32) {
	enough := -1 // of the nodes along the axis, as for following-sibling::a[1]
	if len(s.predicates) > 0 && s.predicates[0].nth > 0 {
		enough = s.predicates[0].nth
	}
	var along []int32
	collect := func(at int32) bool {
		if s.test(&w.nodes[at]) {
			along = append(along, at)
		}
		return w.spend(1) && len(along) != enough
	}
	for _, at := range from {
		if along = along[:0]; !w.spend(1) {
			return nil
		}
		s.axis(w.nodes, at, collect)
		if found = append(found, w.filter(along, s.predicates)...); len(found) > 2*len(w.nodes) {
			found = w.ordered(found)
		}
	}
	return w.ordered(found)
}

// filter keeps, in place, the nodes that pass each predicate.
func (w *walk) filter(nodes []int32, predicates []expression) []int32 {
	for _, predicate := range predicates {
		kept := nodes[:0]
		for i, at := range nodes {
			if !w.spend(1) {
				return nil
			}
			v := predicate.eval(focus{w, at, i + 1, len(nodes)})
			if v.kind == numberKind && v.number == float64(i+1) || v.kind != numberKind && v.truth() {
				kept = append(kept, at)
			}
		}
		nodes = kept
	}
	return nodes
}

func (w *walk) ordered(nodes []int32) []int32 {
	if !slices.IsSorted(nodes) {
		w.spend(4 * len(nodes))
		slices.Sort(nodes)
	}
	return slices.Compact(nodes)
}
