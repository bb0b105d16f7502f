package xml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/internal/formats/excerpt"
)

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

// tree is the element of one record, with all that it holds.
type tree struct {
	nodes  []node // in the order that they start, so each is followed by its attributes and descendants
	text   string // of all elements, in order
	line   int
	source excerpt.Text
	err    error // why it cannot be a record
}

// node is an element or an attribute.
type node struct {
	name      string // an attribute's has the Attribute Prefix
	value     string // of an attribute
	from, to  int32  // the text inside an element
	end       int32  // the first node that is not inside
	attribute bool
	parent    bool // it has child elements
	null      bool // by xsi:nil
}

// Layout says how elements become fields.
type Layout struct {
	// List says that the records are the children of the root, and not the root itself.
	List            bool
	Attributes      bool
	AttributePrefix string
	// ContentField is the name of an element's text, where it has other fields too.
	ContentField string
}

// trees cuts content into the trees of its records.
type trees struct {
	*Scanner
	layout    Layout
	mark      string       // what starts an excerpt, which is in UTF-8
	enclosure excerpt.Text // the DOCTYPE and root around the records

	text  []byte
	stack []int
	// prefixed has the record's elements that have a prefix, in the order of their nodes.
	prefixed []prefixedElement
}

// next reads the next record's element into t.
func (ts *trees) next(t *tree) error {
	for {
		if err := ts.Next(); err != nil {
			return err
		}
		switch {
		case ts.Kind == Start && ts.Depth() == 1 && ts.layout.List:
			ts.enclosure = excerpt.Text{Before: ts.mark + ts.doctype + string(ts.raw()), After: "</" + Qualified(ts.Name) + ">"}
		case ts.Kind == Start:
			if !ts.layout.List {
				ts.enclosure = excerpt.Text{Before: ts.mark + ts.doctype}
			}
			return ts.element(t)
		case ts.Kind == Text && !isBlank(formats.Share(ts.Data)):
			*t = tree{nodes: t.nodes[:0], line: ts.Line(), source: ts.enclosure, err: errStrayText}
			t.source.Body = formats.Share(ts.raw())
			return nil
		}
	}
}

func (ts *trees) element(t *tree) error {
	*t = tree{nodes: t.nodes[:0], line: ts.Line(), source: ts.enclosure}
	ts.text, ts.stack, ts.prefixed = ts.text[:0], ts.stack[:0], ts.prefixed[:0]
	ts.hold()
	for depth := ts.Depth(); ; {
		if len(t.nodes) > formats.MaxValues {
			t.err = formats.ErrTooManyValues
		} else {
			ts.add(t)
		}
		if ts.Depth() < depth {
			t.text, t.source.Body = string(ts.text), formats.Share(ts.release())
			return nil
		}
		if err := ts.Next(); err != nil {
			return err
		}
	}
}

func (ts *trees) add(t *tree) {
	switch ts.Kind {
	case Start:
		if len(ts.stack) > 0 {
			t.nodes[ts.stack[len(ts.stack)-1]].parent = true
		}
		if prefix := ts.Name.Space; prefix != "" {
			ts.prefixed = append(ts.prefixed, prefixedElement{len(t.nodes), prefix, cmp.Or(ts.Namespace(prefix), prefix)})
		}
		ts.stack = append(ts.stack, len(t.nodes))
		t.nodes = append(t.nodes, node{name: ts.Name.Local, from: int32(len(ts.text))})
		ts.addAttributes(t)
	case Text:
		ts.text = append(ts.text, ts.Data...)
	case End:
		at := ts.stack[len(ts.stack)-1]
		closed := &t.nodes[at]
		closed.to, closed.end, ts.stack = int32(len(ts.text)), int32(len(t.nodes)), ts.stack[:len(ts.stack)-1]
		if closed.parent && len(ts.prefixed) > 0 {
			ts.tellApart(t, at)
		}
	}
}

func (ts *trees) addAttributes(t *tree) {
	element := len(t.nodes) - 1
	for _, a := range ts.Attributes {
		name := a.Name.Local
		switch {
		case name == "nil" && a.Name.Space != "" && ts.Namespace(a.Name.Space) == schemaInstance:
			t.nodes[element].null = a.Value == "true" || a.Value == "1"
			continue
		case !ts.layout.Attributes || IsDeclaration(a.Name):
			continue
		case a.Name.Space != "" && slices.ContainsFunc(ts.Attributes, func(b Attribute) bool {
			return b.Name.Local == name && b.Name != a.Name && !IsDeclaration(b.Name)
		}):
			name = Qualified(a.Name)
		}
		t.nodes = append(t.nodes, node{name: ts.layout.AttributePrefix + name, value: a.Value, end: int32(len(t.nodes) + 1), attribute: true})
	}
}

// members yields the attributes and child elements of a node.
func (t *tree) members(of int) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i := of + 1; i < int(t.nodes[of].end) && yield(i); i = int(t.nodes[i].end) {
		}
	}
}

func (t *tree) hasMembers(i int) bool { return int(t.nodes[i].end) > i+1 }

// content returns the text that a node has itself, and whether it has any. The space that lays a document out is none.
func (t *tree) content(i int) (string, bool) {
	n := &t.nodes[i]
	if n.attribute {
		return n.value, true
	}
	if !n.parent {
		text := t.text[n.from:n.to]
		return text, !isBlank(text) || text != "" && !n.null && !strings.Contains(text, "\n")
	}
	var own []byte
	from := n.from
	add := func(piece string) {
		if own != nil || !isBlank(piece) {
			own = append(own, piece...)
		}
	}
	for child := range t.members(i) {
		if c := &t.nodes[child]; !c.attribute {
			add(t.text[from:c.from])
			from = c.to
		}
	}
	add(t.text[from:n.to])
	return trim(formats.Share(own)), own != nil
}

func isBlank(text string) bool { return trim(text) == "" }

func trim(text string) string {
	if text != "" && text[0] > ' ' && text[len(text)-1] > ' ' {
		return text
	}
	return strings.Trim(text, space)
}
