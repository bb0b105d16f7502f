// Package xpath evaluates XPath 1.0 on a document in memory.
//
// A node is its place in a list that has the document's order, so a set of nodes is a sorted list of numbers, and most
// axes are a run along that list. A path is compiled to closures.
package xpath

import (
	"context"
	"fmt"
	"io"
	"strings"
)

const maxPathBytes = 16 << 10

// Path is a compiled XPath, and a property type. It is safe for concurrent use.
type Path struct {
	written  string
	compiled expression
}

// UnmarshalText compiles text into p.
func (p *Path) UnmarshalText(text []byte) (err error) {
	if len(text) > maxPathBytes {
		return fmt.Errorf("the XPath is longer than the limit of %d KB", maxPathBytes>>10)
	}
	p.written = strings.TrimSpace(string(text))
	if p.compiled, err = compile(p.written); err != nil {
		return fmt.Errorf("not XPath 1.0, %w", err)
	}
	return nil
}

// String returns the path as it was written.
func (p *Path) String() string { return p.written }

// GivesNodes tells a path that selects nodes from one that gives a text, number or boolean.
func (p *Path) GivesNodes() bool { return p.compiled.kind == nodesKind }

// Result is what a Path gives.
type Result struct {
	// Text is the result as XPath's string() gives it: for nodes, the text of the first in the document.
	Text string
	// Count is how many nodes there are.
	Count int

	doc   *Document
	first int32
}

// Read evaluates the path.
func (p *Path) Read(ctx context.Context, doc *Document) (Result, error) {
	w := &walk{Document: doc, ctx: ctx}
	v := p.compiled.eval(focus{w, 0, 1, 1})
	result := Result{Text: strings.Clone(w.textOf(v)), Count: len(v.nodes), doc: doc} // or it would keep all the text alive
	if result.Count > 0 {
		result.first = v.nodes[0]
	}
	return result, w.err
}

// WriteNode writes the first node: an element as a document of its own, and any other as its text.
func (r Result) WriteNode(to io.Writer) error {
	if kind := r.doc.nodes[r.first].kind; kind == elementNode || kind == rootNode {
		return r.doc.writeElement(to, r.first)
	}
	_, err := io.WriteString(to, r.Text)
	return err
}
