package java

import (
	"strings"
	"unicode/utf8"
)

// A plainPattern needs no engine. It is a literal, or one class that is taken
// once or with +, after an optional ^: "abc", "^0+", "[^a-z]", "\s+".
type plainPattern struct {
	anchored bool
	literal  string
	class    runeSet
	repeated bool
}

func newPlainPattern(tree *regexNode) *plainPattern {
	p := &plainPattern{}
	nodes := []*regexNode{tree}
	if tree.op == opConcatenate {
		nodes = tree.children
	}
	if len(nodes) > 0 && nodes[0].assertion == textStart {
		p.anchored, nodes = true, nodes[1:]
	}
	if p.literal = literalOf(nodes); p.literal != "" {
		return p
	}
	if len(nodes) != 1 {
		return nil
	}
	n := nodes[0]
	if n.op == opRepeat && n.min == 1 && n.max == unbounded && !n.lazy {
		p.repeated, n = true, n.children[0]
	}
	if p.class = n.class; n.op != opClass {
		return nil
	}
	return p
}

func literalOf(nodes []*regexNode) string {
	var literal strings.Builder
	for _, n := range nodes {
		// U+FFFD must also match a byte that is not UTF-8.
		if len(n.class) != 1 || n.class[0].low != n.class[0].high || !utf8.ValidRune(n.class[0].low) || n.class[0].low == utf8.RuneError {
			return ""
		}
		literal.WriteRune(n.class[0].low)
	}
	return literal.String()
}

func (p *plainPattern) matches(s string) bool { return s != "" && p.sizeAtStart(s) == len(s) }

// find returns the first match at or after from, or a start of -1.
func (p *plainPattern) find(s string, from int) (start, end int) {
	switch {
	case p.anchored:
	case p.literal != "":
		start = strings.Index(s[from:], p.literal)
	default:
		start = strings.IndexFunc(s[from:], p.class.contains)
	}
	if start >= 0 {
		if size := p.sizeAtStart(s[from+start:]); size > 0 {
			return from + start, from + start + size
		}
	}
	return -1, -1
}

func (p *plainPattern) sizeAtStart(s string) int {
	if p.literal != "" {
		return len(s) - len(strings.TrimPrefix(s, p.literal))
	}
	for i, r := range s {
		if i > 0 && !p.repeated || !p.class.contains(r) {
			return i
		}
	}
	return len(s)
}
