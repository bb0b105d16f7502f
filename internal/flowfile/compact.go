package flowfile

import (
	"slices"
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

// Larger parts are worth sharing, and are seldom a small share of what they lie in.
const (
	maxCopiedContent = 64 << 10
	maxCopiedValue   = 256
	maxCopiedOrigins = 1024
)

// Compact returns an equal FlowFile that keeps little else alive. One that was made in a batch shares allocations with
// its neighbours, such as the buffer of a whole fetch.
func (f *FlowFile) Compact() *FlowFile {
	whole := &struct {
		FlowFile
		layer Layer
	}{FlowFile: *f}
	c, attributes := &whole.FlowFile, f.Attributes.over(make([]Attribute, 0, f.Attributes.count()))
	c.Content.Parsed.Take()
	size := 0
	if len(c.Content.Data) <= maxCopiedContent {
		size += len(c.Content.Data)
	}
	for _, a := range attributes {
		if len(a.Value) <= maxCopiedValue {
			size += len(a.Value)
		}
	}
	var origins []record.Origin
	if len(c.Origins) <= maxCopiedOrigins {
		origins = slices.Clone(c.Origins)
		c.Origins = origins
	}
	for i := range origins {
		size += len(origins[i].Key)
	}

	buffer := make([]byte, 0, size)
	keep := func(data []byte) []byte {
		if data == nil {
			return nil
		}
		buffer = append(buffer, data...)
		return slices.Clip(buffer[len(buffer)-len(data):])
	}
	if len(c.Content.Data) <= maxCopiedContent {
		c.Content.Data = keep(c.Content.Data)
	}
	for i, a := range attributes {
		if n := len(a.Value); n > 0 && n <= maxCopiedValue {
			buffer = append(buffer, a.Value...)
			attributes[i].Value = unsafe.String(&buffer[len(buffer)-n], n)
		}
	}
	for i := range origins {
		origins[i].Key = keep(origins[i].Key)
	}
	if len(attributes) > 0 {
		whole.layer = NewLayer(nil, attributes)
		c.Attributes = &whole.layer
	}
	return c
}

func (l *Layer) count() (n int) {
	for ; l != nil; l = l.parent {
		n += len(l.own)
	}
	return n
}
