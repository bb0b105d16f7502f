package xml

import (
	"errors"
	"fmt"
	"io"

	"github.com/antchfx/xpath"

	"github.com/weirflow/weir/internal/formats"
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
	nodes []documentNode // in the order that they start, an element's attributes first
	text  string         // of all text nodes, in order, so that an element's is one piece of it
}

type documentNode struct {
	name      Name
	namespace string
	value     string // of an attribute or comment
	from, to  int32  // in text

	parent, previous int32 // previous is 0 for a first child
	children, end    int32 // the first node after the attributes, and the first that is not inside
	kind             xpath.NodeType
}

// Parse reads one document into memory.
func Parse(in record.Input) (*Document, error) {
	if len(in.Data) > maxDocumentBytes || in.Large != nil && in.Large.Size() > maxDocumentBytes {
		return nil, fmt.Errorf("the document is larger than the limit of %d MB; split it with SplitXml first", maxDocumentBytes>>20)
	}
	b := documentBuilder{Document: &Document{in: in, nodes: []documentNode{{kind: xpath.RootNode, children: 1}}}}
	for s := NewScanner(in); ; {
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

type documentBuilder struct {
	*Document
	gathered   []byte
	open, last int32 // the innermost open element, and its last child so far
	rooted     bool
}

func (b *documentBuilder) add(s *Scanner) error {
	switch s.Kind {
	case Doctype:
		b.HasDoctype = true
	case Start:
		if b.open == 0 && b.rooted {
			return fmt.Errorf("line %d: not well-formed XML: there is a second root element", s.Line())
		}
		b.child(documentNode{kind: xpath.ElementNode, name: s.Name, namespace: s.Namespace(s.Name.Space)})
		b.open, b.last, b.rooted = b.last, 0, true
		b.addAttributes(s)
	case End:
		b.close()
	case Comment:
		b.child(documentNode{kind: xpath.CommentNode, value: string(s.Data)})
	case Text:
		if len(s.Data) == 0 {
			break
		}
		if b.nodes[b.last].kind != xpath.TextNode {
			b.child(documentNode{kind: xpath.TextNode})
		}
		b.gathered = append(b.gathered, s.Data...)
		b.nodes[b.last].to = int32(len(b.gathered))
	}
	if len(b.nodes) > maxDocumentNodes {
		return fmt.Errorf("the document has more than the limit of %d nodes; split it with SplitXml first", maxDocumentNodes)
	}
	return nil
}

func (b *documentBuilder) child(n documentNode) {
	at := int32(len(b.nodes))
	n.parent, n.previous, n.children, n.end, n.from = b.open, b.last, at+1, at+1, int32(len(b.gathered))
	b.nodes, b.last = append(b.nodes, n), at
}

func (b *documentBuilder) addAttributes(s *Scanner) {
	for _, a := range s.Attributes {
		if IsDeclaration(a.Name) {
			continue
		}
		n := documentNode{kind: xpath.AttributeNode, name: a.Name, value: a.Value, parent: b.open}
		if a.Name.Space != "" {
			n.namespace = s.Namespace(a.Name.Space)
		}
		b.nodes = append(b.nodes, n)
	}
	b.nodes[b.open].children = int32(len(b.nodes))
}

func (b *documentBuilder) close() {
	n := &b.nodes[b.open]
	n.end, n.to = int32(len(b.nodes)), int32(len(b.gathered))
	b.open, b.last = n.parent, b.open
}

func (d *Document) value(at int32) string {
	n := &d.nodes[at]
	if n.kind == xpath.AttributeNode || n.kind == xpath.CommentNode {
		return n.value
	}
	return d.text[n.from:n.to]
}

// writeElement finds an element in the content again, and copies it. For the document itself that is the root element.
func (d *Document) writeElement(to io.Writer, at int32) error {
	before := 0
	for i := range at {
		if d.nodes[i].kind == xpath.ElementNode {
			before++
		}
	}
	for s := NewScanner(d.in); ; {
		if err := s.Next(); err != nil {
			return err
		}
		if s.Kind == Start {
			if before--; before < 0 {
				return s.CopyElement(to)
			}
		}
	}
}
