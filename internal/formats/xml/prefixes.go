package xml

import "slices"

type prefixedElement struct {
	node              int
	prefix, namespace string
}

// tellApart gives back their prefixes to children that share a name but not a namespace, as link and atom:link do.
// They would otherwise pass for one element that repeats.
func (ts *trees) tellApart(t *tree, parent int) {
	first, seen, mixed := "", false, false
	for _, element := range ts.children(t, parent) {
		if !seen {
			first, seen = element.namespace, true
		}
		mixed = mixed || element.namespace != first
	}
	if !mixed {
		return
	}
	namespaces, shared := map[string]string{}, map[string]bool{}
	for n, element := range ts.children(t, parent) {
		if other, known := namespaces[n.name]; known && other != element.namespace {
			shared[n.name] = true
		}
		namespaces[n.name] = element.namespace
	}
	for n, element := range ts.children(t, parent) {
		if shared[n.name] && element.prefix != "" {
			n.name = element.prefix + ":" + n.name
		}
	}
}

// children yields each child element with its prefix, which may be none.
func (ts *trees) children(t *tree, parent int) func(yield func(*node, prefixedElement) bool) {
	return func(yield func(*node, prefixedElement) bool) {
		for child := range t.members(parent) {
			var element prefixedElement
			if at, found := slices.BinarySearchFunc(ts.prefixed, child, func(e prefixedElement, node int) int { return e.node - node }); found {
				element = ts.prefixed[at]
			}
			if n := &t.nodes[child]; !n.attribute && !yield(n, element) {
				return
			}
		}
	}
}
