package java

import "fmt"

// A regexWriter writes a parsed pattern for Go's engine or for regexp2.
type regexWriter struct {
	out    []byte
	linear bool
	groups int
	// After an empty match both engines step on, but Java leaves \G behind, where it cannot match.
	afterEmpty bool
}

func (w regexWriter) translate(tree *regexNode) string {
	w.write(tree)
	return string(w.out)
}

func (w *regexWriter) write(n *regexNode) {
	switch n.op {
	case opClass:
		w.out = n.class.appendPattern(w.out)
	case opConcatenate:
		for _, child := range n.children {
			w.write(child)
		}
	case opAlternate:
		w.enclose("(?:", n.children)
	case opCapture:
		w.enclose("(", n.children)
	case opAtomic:
		w.enclose("(?>", n.children)
	case opLook:
		w.enclose(n.opening, n.children)
	case opRepeat:
		w.writeRepeat(n)
	case opReference:
		switch {
		case n.group > w.groups:
			w.out = append(w.out, "(?!)"...)
		case n.anyCase:
			w.out = fmt.Appendf(w.out, `(?i:\k<%d>)`, n.group)
		default:
			w.out = fmt.Appendf(w.out, `\k<%d>`, n.group)
		}
	case opAssert:
		switch {
		case w.linear:
			w.out = append(w.out, n.assertion.linear...)
		case w.afterEmpty && n.assertion == lastMatchEnd:
			w.out = append(w.out, "(?!)"...)
		default:
			w.out = append(w.out, n.assertion.exact...)
		}
	}
}

func (w *regexWriter) enclose(opening string, alternatives []*regexNode) {
	w.out = append(w.out, opening...)
	for i, n := range alternatives {
		if i > 0 {
			w.out = append(w.out, '|')
		}
		w.write(n)
	}
	w.out = append(w.out, ')')
}

func (w *regexWriter) writeRepeat(n *regexNode) {
	w.enclose("(?:", n.children)
	if n.max == unbounded {
		w.out = fmt.Appendf(w.out, "{%d,}", n.min)
	} else {
		w.out = fmt.Appendf(w.out, "{%d,%d}", n.min, n.max)
	}
	if n.lazy {
		w.out = append(w.out, '?')
	}
}
