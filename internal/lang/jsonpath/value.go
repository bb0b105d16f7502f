package jsonpath

import (
	"iter"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/lang/jsonstring"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of value.
const (
	undefined Kind = iota // what a filter reads from a path that is not found
	Null
	Bool
	Number
	String
	Array
	Object
)

// String returns the kind as a message would name it: "a number", "an array".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

func (k Kind) container() bool { return k >= Array }

// Value is a part of a document, or something computed from one.
type Value struct {
	doc *Document
	at  uint32
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return undefined
	}
	return v.node().kind
}

// Scalar reports whether the value is neither an array nor an object.
func (v Value) Scalar() bool { return !v.Kind().container() }

// Text returns a string's characters, and the JSON of any other value.
func (v Value) Text() string { return view(v.Bytes()) }

// Bytes is Text as bytes, which must not be changed.
func (v Value) Bytes() []byte {
	n := v.node()
	switch {
	case n.escaped:
		const word = 8 // what Read may write past the end
		text, _, _ := jsonstring.Read(v.doc.src, int(n.start), make([]byte, 0, n.end-n.start+word))
		return text
	case n.kind == String:
		return v.doc.src[n.start+1 : n.end-1 : n.end-1]
	case n.spaced:
		return v.AppendJSON(make([]byte, 0, n.end-n.start))
	default:
		return v.source()
	}
}

// JSON returns the value as compact JSON.
func (v Value) JSON() string {
	if v.Kind() == String {
		return view(v.source())
	}
	return v.Text()
}

// AppendJSON appends the value as compact JSON.
func (v Value) AppendJSON(dst []byte) []byte { return appendJSON(dst, v) }

func appendJSON(dst []byte, v Value) []byte {
	if v.node().spaced {
		return v.appendContainer(dst, appendJSON)
	}
	return append(dst, v.source()...)
}

// appendContainer writes an array or object's punctuation, and has appendChild write the rest.
func (v Value) appendContainer(dst []byte, appendChild func([]byte, Value) []byte) []byte {
	opener, closer, separators := byte('['), byte(']'), ",,"
	if v.Kind() == Object {
		opener, closer, separators = '{', '}', ",:"
	}
	dst = append(dst, opener)
	for c := v.children(); c.next(); {
		if c.index > 0 {
			dst = append(dst, separators[c.index%2])
		}
		dst = appendChild(dst, c.value)
	}
	return append(dst, closer)
}

// Len returns the number of an array's elements or an object's members, and 0 for a scalar.
func (v Value) Len() int {
	n := v.node()
	if n.kind == Object {
		return int(n.children / 2)
	}
	return int(n.children)
}

// Elements yields an array's elements with their indexes, and nothing for any other value.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for c := v.children(); c.next() && yield(c.index, c.value); {
		}
	}
}

// Index returns an array's element, which must exist.
func (v Value) Index(i int) Value {
	if v.doc.parts != nil {
		return v.doc.parts[i]
	}
	at := v.at + 1
	for range i {
		at = v.doc.nodes[at].next
	}
	return Value{v.doc, at}
}

// members yields an object's names and values.
func (v Value) members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		doc, at := v.doc, v.at+1
		for i := range v.Len() {
			name, value := Value{doc, at}, Value{doc, at + 1}
			if doc.parts != nil {
				name, value = doc.parts[2*i], doc.parts[2*i+1]
			} else {
				at = doc.nodes[value.at].next
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// member finds a name in an object. Both results are undefined if it is absent.
func (v Value) member(text string) (name, value Value) {
	for name, value := range v.members() {
		if n := name.node(); (n.escaped || int(n.end-n.start) == len(text)+2) && name.Text() == text {
			return name, value
		}
	}
	return Value{}, Value{}
}

// cursor steps through a container's children.
type cursor struct {
	value Value
	index int

	doc   *Document
	at    uint32
	count int
}

func (v Value) children() cursor {
	return cursor{index: -1, doc: v.doc, at: v.at + 1, count: int(v.node().children)}
}

func (c *cursor) next() bool {
	if c.index++; c.index >= c.count {
		return false
	}
	if c.doc.parts != nil {
		c.value = c.doc.parts[c.index]
	} else {
		c.value, c.at = Value{c.doc, c.at}, c.doc.nodes[c.at].next
	}
	return true
}

func (v Value) node() *node { return &v.doc.nodes[v.at] }

// size is about the length of the value's JSON.
func (v Value) size() int {
	if v.doc == nil {
		return 0
	}
	return int(v.node().end - v.node().start)
}

func (v Value) source() []byte {
	n := v.node()
	return v.doc.src[n.start:n.end:n.end]
}

// gather makes an array of values, or an object of names and values in turn.
// It has no text of its own, so it is written out as a spaced container is.
func gather(kind Kind, parts []Value) Value {
	size := len("[]")
	for _, part := range parts {
		size = min(size+part.size()+len(","), MaxDocumentSize)
	}
	container := node{kind: kind, end: uint32(size), children: uint32(len(parts)), spaced: true}
	return Value{doc: &Document{parts: parts, nodes: []node{container}}}
}

// scalar makes a value from its JSON.
func scalar(kind Kind, json string) Value {
	return Value{doc: &Document{src: []byte(json), nodes: []node{{kind: kind, end: uint32(len(json))}}}}
}

func stringValue(text string) Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced.
	v := scalar(String, view(quoted))
	v.node().escaped = view(quoted[1:len(quoted)-1]) != text
	return v
}

var nullValue = scalar(Null, "null")

// view returns bytes that never change as a string, without copying them.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
