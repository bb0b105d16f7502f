package xpath

import "strings"

func here(f focus) value { return value{nodes: []int32{f.at}} }

// path reads a location path, or another expression with the predicates and steps after it.
func (p *parser) path() expression {
	start, isPrimary := p.primary()
	var filters []expression
	var steps []step
	switch first := p.peek(0); {
	case isPrimary && first != "[" && first != "/" && first != "//":
		return start
	case isPrimary:
		p.wantNodes(start, first)
		filters = p.predicates()
	case first == "/" || first == "//":
		start.eval = func(focus) value { return value{nodes: []int32{0}} }
		if second := p.peek(1); first == "/" && !isName(second) && second != "@" && second != "." && second != ".." {
			p.next()
			return start
		}
	default:
		start.eval, steps = here, []step{p.step()}
	}
	for p.peek(0) == "/" || p.peek(0) == "//" {
		if p.next() == "//" {
			steps = append(steps, step{axis: orSelf(descendant), test: kindTest("node")})
		}
		steps = append(steps, p.step())
	}
	return expression{eval: func(f focus) value {
		nodes := f.filter(start.eval(f).nodes, filters)
		for i := 0; i < len(steps) && len(nodes) > 0; i++ {
			nodes = f.take(&steps[i], nodes)
		}
		return value{nodes: nodes}
	}}
}

func (p *parser) step() step {
	s, named := step{axis: child}, elementNode
	switch {
	case p.accept("."):
		return step{self, kindTest("node"), p.predicates()}
	case p.accept(".."):
		return step{parent, kindTest("node"), p.predicates()}
	case p.accept("@"):
		s.axis, named = attribute, attributeNode
	case p.peek(1) == "::":
		if s.axis = findAxis(p.peek(0)); s.axis == nil {
			p.fail("there is no axis %.40s here", p.peek(0))
		}
		if p.next() == "attribute" {
			named = attributeNode
		}
		p.next()
	}
	s.test, s.predicates = p.nodeTest(named), p.predicates()
	return s
}

func (p *parser) nodeTest(named nodeKind) func(*node) bool {
	if !isName(p.peek(0)) {
		p.fail("expected a name or a value")
		return nil
	}
	if p.peek(1) != "(" {
		return nameTest(p.next(), named)
	}
	test := kindTest(p.peek(0))
	if test == nil {
		p.fail("a function cannot follow a slash; write %.40s(path)", p.peek(0))
	}
	name := p.next()
	if p.next(); name == "processing-instruction" && isQuoted(p.peek(0)) {
		target := p.next()
		test = nameTest(target[1:len(target)-1], instructionNode)
	}
	p.expect(")")
	return test
}

// nameTest goes by a prefix as the document writes it, since a flow has no way to declare one.
func nameTest(name string, kind nodeKind) func(*node) bool {
	prefix, local, prefixed := strings.Cut(name, ":")
	if !prefixed {
		prefix, local = "", name
	}
	anyPrefix, anyLocal := prefix == "*" || name == "*", local == "*"
	return func(n *node) bool {
		return n.kind == kind && (anyLocal || n.name.Local == local) && (anyPrefix || n.name.Space == prefix)
	}
}

// kindTest returns nil for a name that is no kind of node.
func kindTest(name string) func(*node) bool {
	switch name {
	case "node":
		return func(*node) bool { return true }
	case "text":
		return nameTest("*", textNode)
	case "comment":
		return nameTest("*", commentNode)
	case "processing-instruction":
		return nameTest("*", instructionNode)
	}
	return nil
}
