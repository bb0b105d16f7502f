package flowfile

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

// maxDepth bounds the cost of a lookup that misses.
const maxDepth = 12

// Attribute is a name and its value.
type Attribute = record.Attribute

// Layer is a set of attributes laid over its parent's. A nil Layer is empty.
type Layer struct {
	parent *Layer
	own    []Attribute // a later entry hides an earlier one of the same name
	depth  int32
	bytes  int32 // of this layer and those under it
}

// NewLayer returns own laid over parent. It keeps own, which must not change afterwards.
func NewLayer(parent *Layer, own []Attribute) Layer {
	if parent != nil && parent.depth >= maxDepth {
		parent, own = nil, (&Layer{parent: parent, own: own}).Flatten()
	}
	size := parent.weight() + int(unsafe.Sizeof(Layer{})) + len(own)*int(unsafe.Sizeof(Attribute{}))
	for i := range own {
		size += len(own[i].Value)
	}
	layer := Layer{parent: parent, own: own, depth: 1, bytes: int32(min(size, 1<<30))}
	if parent != nil {
		layer.depth += parent.depth
	}
	return layer
}

// Parent returns the layer under l.
func (l *Layer) Parent() *Layer { return l.parent }

// Own returns the attributes set in l itself, in the order they were set.
func (l *Layer) Own() []Attribute { return l.own }

// Lookup returns the newest value of an attribute.
func (l *Layer) Lookup(name string) (string, bool) {
	for ; l != nil; l = l.parent {
		if value, ok := Find(l.own, name); ok {
			return value, true
		}
	}
	return "", false
}

// Find returns the last value of name in list.
func Find(list []Attribute, name string) (string, bool) {
	tail := tailOf(name)
	for i := len(list) - 1; i >= 0; i-- {
		if other := list[i].Name; len(other) == len(name) && tailOf(other) == tail && other == name {
			return list[i].Value, true
		}
	}
	return "", false
}

// tailOf tells apart most names of one length, such as those of a numbered series, without a call.
func tailOf(name string) uint64 {
	if len(name) < 8 {
		return 0
	}
	return binary.LittleEndian.Uint64([]byte(name[len(name)-8:]))
}

// Flatten returns a new slice with each attribute once, in the order they were first set.
func (l *Layer) Flatten() []Attribute { return l.over(nil) }

// over applies every layer to flat, oldest first.
func (l *Layer) over(flat []Attribute) []Attribute {
	if l == nil {
		return flat
	}
	flat = slices.Grow(l.parent.over(flat), len(l.own))
	var places map[string]int
	if len(flat)+len(l.own) > 64 { // a scan is quicker for the usual few, but quadratic
		places = make(map[string]int, len(flat)+len(l.own))
		for i, a := range flat {
			places[a.Name] = i
		}
	}
	for _, a := range l.own {
		i, found := places[a.Name]
		if places == nil {
			i = slices.IndexFunc(flat, func(b Attribute) bool { return b.Name == a.Name })
			found = i >= 0
		} else if !found {
			places[a.Name] = len(flat)
		}
		if found {
			flat[i] = a
		} else {
			flat = append(flat, a)
		}
	}
	return flat
}

func (l *Layer) weight() int {
	if l == nil {
		return 0
	}
	return int(l.bytes)
}
