package jsonpath

import (
	"bytes"
	"errors"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// Document is indexed JSON. One goroutine uses it at a time.
type Document struct {
	src   []byte
	nodes []node
	parts []Value // set in place of src for an array or object gathered from other values

	reading reading
}

// node is one value or member name. Nodes are in the order of the text, so a
// container is followed by all that it holds, and a name by its value.
type node struct {
	start, end uint32 // place in the source
	next       uint32 // the first node that is not inside this one
	children   uint32 // an object's names count too
	kind       Kind
	escaped    bool // a string with a backslash
	spaced     bool // a container with white space between its tokens
}

// maxPooledNodes keeps one huge document from pinning its index.
const maxPooledNodes = 1 << 18

var documents = sync.Pool{New: func() any { return new(Document) }}

// Parse checks and indexes one JSON value. The document and every result read
// from it share src, which must never change afterwards.
func Parse(src []byte) (*Document, error) {
	d := documents.Get().(*Document)
	err := d.index(bytes.TrimPrefix(src, []byte("\uFEFF")))
	if err == nil && d.nodes[0].kind == Null {
		err = errors.New("the JSON document is only null")
	}
	if err != nil {
		d.Release()
		return nil, err
	}
	return d, nil
}

// ParseString is [Parse] for a string, which it does not copy.
func ParseString(src string) (*Document, error) {
	return Parse(unsafe.Slice(unsafe.StringData(src), len(src))) // The bytes are only read.
}

// Release lets a later Parse reuse the index; calling it is optional. The
// document's Values must not be used afterwards. Text taken from them stays valid.
func (d *Document) Release() {
	if cap(d.nodes) <= maxPooledNodes {
		d.src, d.reading = nil, reading{}
		documents.Put(d)
	}
}

// Root returns the whole document as a value.
func (d *Document) Root() Value { return Value{doc: d} }

// Position numbers the document's values in the order they start. It is -1 for
// a value that a path gathered or computed.
func (d *Document) Position(v Value) int {
	if v.doc != d {
		return -1
	}
	return int(v.at)
}

// HasStringOver reports whether any string or name has more than limit characters.
func (d *Document) HasStringOver(limit int) bool {
	if len(d.src) <= limit {
		return false
	}
	for at, n := range d.nodes {
		if n.kind == String && int(n.end-n.start) > limit && utf8.RuneCount(Value{d, uint32(at)}.Bytes()) > limit {
			return true
		}
	}
	return false
}

// parseValue reads JSON that is part of a path or an edit.
func parseValue(src []byte) (Value, error) {
	d := new(Document)
	err := d.index(src)
	return d.Root(), err
}
