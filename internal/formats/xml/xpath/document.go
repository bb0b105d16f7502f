package xpath

import (
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/xml"
	"github.com/weirflow/weir/sdk/record"
)

const (
	// maxDocumentBytes and maxDocumentNodes bound what is held in memory for a Path.
	maxDocumentBytes = 64 << 20
	maxDocumentNodes = 2_000_000
)

// Document is a whole document, as XPath sees it.
type Document struct {
	HasDoctype bool

	in    record.Input
	nodes []node // in the order that they start, an element's attributes first
	text  string // of all text nodes, in order, so that an element's is one piece of it
}

type nodeKind uint8

const (
	rootNode nodeKind = iota
	elementNode
	textNode
	attributeNode
	commentNode
	instructionNode
)

type node struct {
	name      xml.Name
	namespace string
	value     string // of the kinds from attributeNode on
	from, to  int32  // in text

	parent, previous int32 // previous is 0 for a first child
	children, end    int32 // the first node after the attributes, and the first that is not inside
	kind             nodeKind
}

// Parse reads one document into memory.
func Parse(in record.Input) (*Document, error) {
	if len(in.Data) > maxDocumentBytes || in.Large != nil && in.Large.Size() > maxDocumentBytes {
		return nil, fmt.Errorf("the document is larger than the limit of %d MB; split it with SplitXml first", maxDocumentBytes>>20)
	}
	b := builder{Document: &Document{in: in, nodes: []node{{kind: rootNode, children: 1}}}}
	for s := xml.NewScanner(in); ; {
		err := s.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = b.add(s)
		}
		if err != nil {
			return nil, err
		}
	}
	if !b.rooted {
		return nil, errors.New("the content is empty")
	}
	b.close()
	b.text = formats.Share(b.gathered)
	return b.Document, nil
}

type builder struct {
	*Document
	gathered   []byte
	open, last int32 // the innermost open element, and its last child so far
	rooted     bool
}

func (b *builder) add(s *xml.Scanner) error {
	switch s.Kind {
	case xml.Doctype:
		b.HasDoctype = true
	case xml.Start:
		if b.open == 0 && b.rooted {
			return fmt.Errorf("line %d: not well-formed XML: there is a second root element", s.Line())
		}
		b.child(node{kind: elementNode, name: s.Name, namespace: s.Namespace(s.Name.Space)})
		b.open, b.last, b.rooted = b.last, 0, true
		b.addAttributes(s)
	case xml.End:
		b.close()
	case xml.Comment:
		b.child(node{kind: commentNode, value: string(s.Data)})
	case xml.Instruction:
		b.child(node{kind: instructionNode, name: s.Name, value: string(s.Data)})
	case xml.Text:
		if len(s.Data) == 0 {
			break
		}
		if b.nodes[b.last].kind != textNode {
			b.child(node{kind: textNode})
		}
		b.gathered = append(b.gathered, s.Data...)
		b.nodes[b.last].to = int32(len(b.gathered))
	}
	if len(b.nodes) > maxDocumentNodes {
		return fmt.Errorf("the document has more than the limit of %d nodes; split it with SplitXml first", maxDocumentNodes)
	}
	return nil
}

func (b *builder) child(n node) {
	at := int32(len(b.nodes))
	n.parent, n.previous, n.children, n.end, n.from = b.open, b.last, at+1, at+1, int32(len(b.gathered))
	b.nodes, b.last = append(b.nodes, n), at
}

func (b *builder) addAttributes(s *xml.Scanner) {
	for _, a := range s.Attributes {
		if xml.IsDeclaration(a.Name) {
			continue
		}
		n := node{kind: attributeNode, name: a.Name, value: a.Value, parent: b.open}
		n.children, n.end = int32(len(b.nodes)+1), int32(len(b.nodes)+1)
		if a.Name.Space != "" {
			n.namespace = s.Namespace(a.Name.Space)
		}
		b.nodes = append(b.nodes, n)
	}
	b.nodes[b.open].children = int32(len(b.nodes))
}

func (b *builder) close() {
	n := &b.nodes[b.open]
	n.end, n.to = int32(len(b.nodes)), int32(len(b.gathered))
	b.open, b.last = n.parent, b.open
}

func (d *Document) value(at int32) string {
	n := &d.nodes[at]
	if n.kind >= attributeNode {
		return n.value
	}
	return d.text[n.from:n.to]
}

// writeElement finds an element in the content again, and copies it. For the document itself that is the root element.
func (d *Document) writeElement(to io.Writer, at int32) error {
	before := 0
	for i := range at {
		if d.nodes[i].kind == elementNode {
			before++
		}
	}
	for s := xml.NewScanner(d.in); ; {
		if err := s.Next(); err != nil {
			return err
		}
		if s.Kind == xml.Start {
			if before--; before < 0 {
				return s.CopyElement(to)
			}
		}
	}
}
