package xpath

// An axis gives the nodes that lie in some direction from a node, nearest first, until yield returns false.
type axis func(nodes []node, from int32, yield func(int32) bool)

func findAxis(name string) axis {
	switch name {
	case "self":
		return self
	case "child":
		return child
	case "parent":
		return parent
	case "attribute":
		return attribute
	case "ancestor":
		return ancestor
	case "ancestor-or-self":
		return orSelf(ancestor)
	case "descendant":
		return descendant
	case "descendant-or-self":
		return orSelf(descendant)
	case "following-sibling":
		return followingSibling
	case "preceding-sibling":
		return precedingSibling
	case "following":
		return following
	case "preceding":
		return preceding
	}
	return nil
}

func self(_ []node, from int32, yield func(int32) bool) { yield(from) }

func orSelf(others axis) axis {
	return func(nodes []node, from int32, yield func(int32) bool) {
		if yield(from) {
			others(nodes, from, yield)
		}
	}
}

func child(nodes []node, from int32, yield func(int32) bool) {
	for i := nodes[from].children; i < nodes[from].end && yield(i); i = nodes[i].end {
	}
}

func parent(nodes []node, from int32, yield func(int32) bool) {
	if from != 0 {
		yield(nodes[from].parent)
	}
}

func attribute(nodes []node, from int32, yield func(int32) bool) {
	for i := from + 1; i < nodes[from].children && yield(i); i++ {
	}
}

func ancestor(nodes []node, from int32, yield func(int32) bool) {
	for i := from; i != 0 && yield(nodes[i].parent); i = nodes[i].parent {
	}
}

// Each node's children field is also the next node that is no attribute.
func descendant(nodes []node, from int32, yield func(int32) bool) {
	for i := nodes[from].children; i < nodes[from].end && yield(i); i = nodes[i].children {
	}
}

func followingSibling(nodes []node, from int32, yield func(int32) bool) {
	if n := &nodes[from]; n.kind != attributeNode {
		for i := n.end; i < nodes[n.parent].end && yield(i); i = nodes[i].end {
		}
	}
}

func precedingSibling(nodes []node, from int32, yield func(int32) bool) {
	for i := nodes[from].previous; i != 0 && yield(i); i = nodes[i].previous {
	}
}

func following(nodes []node, from int32, yield func(int32) bool) {
	i := nodes[from].end
	if nodes[from].kind == attributeNode {
		i = nodes[nodes[from].parent].children
	}
	for ; int(i) < len(nodes) && yield(i); i = nodes[i].children {
	}
}

func preceding(nodes []node, from int32, yield func(int32) bool) {
	for i := from - 1; i > 0; i-- {
		if nodes[i].kind == attributeNode {
			i = nodes[i].parent
		}
		if isAncestor := nodes[i].end > from; !isAncestor && !yield(i) {
			return
		}
	}
}
