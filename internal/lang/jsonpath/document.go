package jsonpath

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Document is indexed JSON. One goroutine uses it at a time.
type Document struct {
	src   []byte
	nodes []node
	parts []Value // set in place of src for an array or object gathered from other values

	reading reading
	indexer *indexer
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

var documents = sync.Pool{New: func() any { return &Document{indexer: new(indexer)} }}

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
	d := &Document{indexer: new(indexer)}
	err := d.index(src)
	d.indexer = nil
	return d.Root(), err
}

// indexer is the scratch space for building an index.
type indexer struct {
	input   bytes.Buffer // the one reader that the decoder does not copy from
	decoder jsontext.Decoder
	open    []uint32 // containers not yet closed
}

var decoderOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true)}

func (d *Document) index(src []byte) error {
	if len(src) > MaxDocumentSize {
		return fmt.Errorf("the JSON document has %d bytes, over the limit of %d", len(src), MaxDocumentSize)
	}
	d.src = src
	repeats, err := d.tokenize()
	if err != nil {
		return err
	}
	if rest := bytes.TrimLeft(src[d.nodes[0].end:], " \t\r\n"); len(rest) > 0 {
		return syntaxError(src, len(src)-len(rest), errors.New("more text follows the first value"))
	}
	if repeats {
		return d.index(appendWithoutRepeats(nil, d.Root()))
	}
	return nil
}

// tokenize fills in the nodes of the first value, and reports whether any object repeats a name.
func (d *Document) tokenize() (repeats bool, err error) {
	src, x := d.src, d.indexer
	x.input = *bytes.NewBuffer(src)
	x.decoder.Reset(&x.input, decoderOptions...)
	d.nodes, x.open = d.nodes[:0], x.open[:0]
	hasEscapes := bytes.IndexByte(src, '\\') >= 0

	var end, lastSpace uint32
	for {
		if _, err := x.decoder.ReadToken(); err != nil {
			return false, decodeError(src, err)
		}
		start := end
		for c := src[start]; c <= ' ' || c == ',' || c == ':'; c = src[start] {
			if c <= ' ' {
				lastSpace = start
			}
			start++
		}
		end = uint32(x.decoder.InputOffset())

		if kind := kindByFirstByte[src[start]]; kind != undefined {
			at := uint32(len(d.nodes))
			if at == MaxValues {
				return false, fmt.Errorf("the JSON document has more than %d values and names", MaxValues)
			}
			if len(x.open) > 0 {
				d.nodes[x.open[len(x.open)-1]].children++
			}
			escaped := hasEscapes && kind == String && bytes.IndexByte(src[start:end], '\\') >= 0
			d.nodes = append(d.nodes, node{start: start, end: end, next: at + 1, kind: kind, escaped: escaped})
			if kind.container() {
				if x.open = append(x.open, at); len(x.open) > MaxDepth {
					return false, fmt.Errorf("the JSON document is nested more than %d deep", MaxDepth)
				}
			}
		} else {
			at := x.open[len(x.open)-1]
			x.open = x.open[:len(x.open)-1]
			n := &d.nodes[at]
			n.end, n.next, n.spaced = end, uint32(len(d.nodes)), lastSpace > n.start
			repeats = repeats || n.kind == Object && d.repeatsName(at)
		}
		if len(x.open) == 0 {
			return repeats, nil
		}
	}
}

// kindByFirstByte leaves the closing brackets undefined.
var kindByFirstByte = [256]Kind{
	'n': Null, 't': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number,
	'5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}
