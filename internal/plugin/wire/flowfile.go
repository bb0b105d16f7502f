package wire

import (
	"slices"
	"unsafe"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// fileCodec has what a FlowFile is compared with, so that only its difference from the one before it crosses. The writer
// and the reader of a message each keep one, in step.
type fileCodec struct {
	last    flowfile.FlowFile // its numbers and origins
	stream  string
	stack   []*flowfile.Layer // the layers of the last FlowFile, from the lowest
	scratch []*flowfile.Layer

	layers     slab[flowfile.Layer]
	attributes slab[flowfile.Attribute]
	origins    slab[record.Origin]
}

// maxLayers is well above the depth at which layers are flattened.
const maxLayers = 64

func (c *fileCodec) writeNumbers(w *Writer, f *flowfile.FlowFile) {
	last := &c.last
	w.Int(int64(f.ID - last.ID)).Int(int64(f.Root - last.Root)).Int(f.Entered - last.Entered).Int(f.LineageStart - last.LineageStart)
	last.ID, last.Root, last.Entered, last.LineageStart = f.ID, f.Root, f.Entered, f.LineageStart
}

func (c *fileCodec) readNumbers(r *Reader, f *flowfile.FlowFile) {
	last := &c.last
	last.ID += flowfile.ID(r.Int())
	last.Root += flowfile.ID(r.Int())
	last.Entered += r.Int()
	last.LineageStart += r.Int()
	f.ID, f.Root, f.Entered, f.LineageStart = last.ID, last.Root, last.Entered, last.LineageStart
}

// writeLayers sends the layers of top that lie neither in base, which the reader has, nor in the last FlowFile.
func (c *fileCodec) writeLayers(w *Writer, top, base *flowfile.Layer) {
	path, under := c.scratch[:0], top
	for ; under != nil && under != base; under = under.Parent() {
		path = append(path, under)
	}
	slices.Reverse(path)
	kept := 0
	for kept < min(len(path), len(c.stack)) && path[kept] == c.stack[kept] {
		kept++
	}
	w.Uint(uint64(kept)<<1 | bit(under != nil, 1)).Count(len(path) - kept)
	for i := kept; i < len(path); i++ {
		var before []flowfile.Attribute
		if i < len(c.stack) {
			before = c.stack[i].Own()
		}
		writeOwn(w, path[i].Own(), before)
	}
	c.stack, c.scratch = path, c.stack
}

// writeOwn sends one layer's attributes. Mostly they are those of the layer that stood in its place, with other values.
func writeOwn(w *Writer, own, before []flowfile.Attribute) {
	if same(own, before) {
		w.Count(0)
		return
	}
	w.Count(len(own) + 1)
	for i, a := range own {
		sameName := i < len(before) && before[i].Name == a.Name
		sameValue := i < len(before) && before[i].Value == a.Value
		w.Uint(bit(sameName, 1) | bit(sameValue, 2))
		if !sameName {
			w.Text(a.Name)
		}
		if !sameValue {
			w.Text(a.Value)
		}
	}
}

func (c *fileCodec) readLayers(r *Reader, base *flowfile.Layer) (top *flowfile.Layer) {
	start := int(r.upTo(int64(len(c.stack))<<1 | 1))
	kept, added := start>>1, int(r.upTo(maxLayers))
	if kept+added > maxLayers {
		r.Refuse("a FlowFile has more than %d layers of attributes", maxLayers)
		return nil
	}
	if kept > 0 {
		top = c.stack[kept-1]
	} else if start&1 != 0 {
		top = base
	}
	old := c.stack
	c.stack = c.stack[:kept]
	for i := kept; i < kept+added && r.spend(int64(unsafe.Sizeof(*top))); i++ {
		var before []flowfile.Attribute
		if i < len(old) {
			before = old[i].Own()
		}
		layer := &c.layers.take(1)[0]
		if *layer = flowfile.NewLayer(top, c.readOwn(r, before)); layer.Parent() != top {
			r.spend(int64(len(layer.Own())) * int64(unsafe.Sizeof(flowfile.Attribute{}))) // it was flattened
		}
		top, c.stack = layer, append(c.stack, layer)
	}
	return top
}

func (c *fileCodec) readOwn(r *Reader, before []flowfile.Attribute) []flowfile.Attribute {
	n := r.Count(unsafe.Sizeof(flowfile.Attribute{}))
	if n == 0 {
		return before
	}
	own := c.attributes.take(n - 1)
	copy(own, before)
	for i := range own {
		same := r.Uint()
		if same&1 == 0 {
			own[i].Name = r.Text()
		}
		if same&2 == 0 {
			own[i].Value = r.Text()
		}
	}
	return own
}

func (c *fileCodec) writeOrigins(w *Writer, origins []record.Origin) {
	if same(origins, c.last.Origins) {
		w.Count(0)
		return
	}
	w.Count(len(origins) + 1)
	for i := range origins {
		writeOrigin(w, &origins[i], &c.stream)
	}
	c.last.Origins = origins
}

func (c *fileCodec) readOrigins(r *Reader) []record.Origin {
	switch n := r.Count(unsafe.Sizeof(record.Origin{})); n {
	case 0:
	case 1:
		c.last.Origins = nil
	default:
		c.last.Origins = c.origins.take(n - 1)
		for i := range c.last.Origins {
			c.last.Origins[i] = readOrigin(r, &c.stream)
		}
	}
	return c.last.Origins
}

func writeOrigin(w *Writer, o *record.Origin, stream *string) {
	w.Uint(bit(o.Delete, 1) | bit(o.Stream != *stream, 2))
	if o.Stream != *stream {
		*stream = o.Stream
		w.Text(o.Stream)
	}
	w.Bytes(o.Key).Int(o.Offset).Int(int64(o.Partition))
}

func readOrigin(r *Reader, stream *string) record.Origin {
	marks := r.Uint()
	if marks&2 != 0 {
		*stream = r.Text()
	}
	return record.Origin{Stream: *stream, Delete: marks&1 != 0, Key: r.Bytes(), Offset: r.Int(), Partition: int32(r.Int())}
}

func writeExtent(w *Writer, e *flowfile.Extent) {
	w.Uint(uint64(e.File)).Uint(uint64(e.Offset)).Uint(uint64(e.Size))
}

func readExtent(r *Reader) *flowfile.Extent {
	const most = 1 << 61
	return &flowfile.Extent{File: flowfile.ContentID(r.Uint()), Offset: r.upTo(most), Size: r.upTo(most)}
}
