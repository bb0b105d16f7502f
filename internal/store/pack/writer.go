// Package pack is the stored form of FlowFiles, which segments and provenance share. Each FlowFile is coded against
// the one before it, so what neighbours have in common costs next to nothing. docs/storage.md gives the format.
package pack

import (
	"encoding/binary"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// The flags that start a FlowFile. With none set, it is a hole.
const (
	filePresent = 1 << iota
	fileNewStore
	fileData
	fileSameData
	fileExtent
	fileOrigins
	fileFailure
	fileFlagsEnd
)

// The flags that start an origin.
const (
	originNewStream = 1 << iota
	originNewPartition
	originJump // the offset is not one more than the last
	originKey
	originDelete
	originFlagsEnd
)

// Writer appends values to Buf. The caller may empty Buf between values; a Reader then needs the parts in order.
type Writer struct {
	Buf []byte

	last          flowfile.FlowFile
	origin        record.Origin
	layers, spare []*flowfile.Layer // of the last FlowFile, oldest first
}

// Reset starts a new sequence. It keeps the buffers, and lets go of every FlowFile.
func (w *Writer) Reset() {
	clear(w.layers[:cap(w.layers)])
	clear(w.spare[:cap(w.spare)])
	*w = Writer{Buf: w.Buf[:0], layers: w.layers[:0], spare: w.spare[:0]}
}

// Uint appends a varint.
func (w *Writer) Uint(n uint64) { w.Buf = binary.AppendUvarint(w.Buf, n) }

// Int appends a zigzag varint.
func (w *Writer) Int(n int64) { w.Buf = binary.AppendVarint(w.Buf, n) }

// Count appends the length of a list.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Text appends a string with its length.
func (w *Writer) Text(s string) { w.Buf = appendSized(w.Buf, s) }

// Bytes appends b with its length.
func (w *Writer) Bytes(b []byte) { w.Buf = appendSized(w.Buf, b) }

func appendSized[T string | []byte](buf []byte, value T) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(value))), value...)
}

// File appends a FlowFile, or a hole if f is nil.
func (w *Writer) File(f *flowfile.FlowFile) {
	if f == nil {
		w.Uint(0)
		return
	}
	flags := w.flagsOf(f)
	w.Uint(flags)
	if flags&fileNewStore != 0 {
		w.Uint(uint64(f.Store))
	}
	w.Int(int64(f.ID - w.last.ID))
	w.Int(int64(f.Root - w.last.Root))
	w.Int(f.Entered - w.last.Entered)
	w.Int(f.LineageStart - w.last.LineageStart)
	w.Int(f.PenaltyEnd - w.last.PenaltyEnd)
	w.attributes(f.Attributes)
	if flags&fileData != 0 {
		w.Bytes(f.Content.Data)
	}
	if extent := f.Content.Extent; extent != nil {
		w.Uint(uint64(extent.File))
		w.Int(extent.Offset)
		w.Int(extent.Size)
	}
	if flags&fileOrigins != 0 {
		w.Origins(f.Origins)
	}
	if failure := f.Failure; failure != nil {
		w.Text(failure.Step)
		w.Text(failure.Relationship)
		w.Text(failure.Reason)
		w.Int(failure.Time.Unix())
		w.Int(int64(failure.Time.Nanosecond()))
	}
	w.last = *f
}

func (w *Writer) flagsOf(f *flowfile.FlowFile) uint64 {
	flags := uint64(filePresent)
	if f.Store != w.last.Store {
		flags |= fileNewStore
	}
	switch data, last := f.Content.Data, w.last.Content.Data; {
	case len(data) == 0:
	case len(data) == len(last) && &data[0] == &last[0]:
		flags |= fileSameData
	default:
		flags |= fileData
	}
	if f.Content.Extent != nil {
		flags |= fileExtent
	}
	if len(f.Origins) > 0 {
		flags |= fileOrigins
	}
	if f.Failure != nil {
		flags |= fileFailure
	}
	return flags
}

// attributes appends how many layers are the last FlowFile's own, and then the others.
func (w *Writer) attributes(top *flowfile.Layer) {
	layers, last := w.spare[:0], w.layers
	for l := top; l != nil; l = l.Parent() {
		layers = append(layers, l)
	}
	slices.Reverse(layers)
	shared := 0
	for shared < min(len(layers), len(last)) && layers[shared] == last[shared] {
		shared++
	}
	w.Count(shared)
	w.Count(len(layers) - shared)
	for depth := shared; depth < len(layers); depth++ {
		w.Buf = appendLayer(w.Buf, layers[depth].Own(), ownAt(last, depth))
	}
	w.layers, w.spare = layers, last
}

func ownAt(layers []*flowfile.Layer, depth int) []flowfile.Attribute {
	if depth < len(layers) {
		return layers[depth].Own()
	}
	return nil
}

// appendLayer gives each attribute a tag: 0 if it equals its like in the last FlowFile, or else one more than the
// value's length, above a bit that says that the name differs too.
func appendLayer(buf []byte, own, like []flowfile.Attribute) []byte {
	buf = binary.AppendUvarint(buf, uint64(len(own)))
	for i := range own {
		a := &own[i]
		tag := uint64(len(a.Value)+1) << 1
		switch {
		case i >= len(like) || a.Name != like[i].Name:
			buf = append(appendSized(binary.AppendUvarint(buf, tag|1), a.Name), a.Value...)
		case a.Value != like[i].Value:
			buf = append(binary.AppendUvarint(buf, tag), a.Value...)
		default:
			buf = append(buf, 0)
		}
	}
	return buf
}

// Origins appends a list of record origins.
func (w *Writer) Origins(origins []record.Origin) {
	buf, last := binary.AppendUvarint(w.Buf, uint64(len(origins))), &w.origin
	for i := range origins {
		o := &origins[i]
		start, flags := len(buf), byte(0)
		buf = append(buf, 0)
		if o.Stream != last.Stream {
			flags, buf = flags|originNewStream, appendSized(buf, o.Stream)
		}
		if o.Partition != last.Partition {
			flags, buf = flags|originNewPartition, binary.AppendVarint(buf, int64(o.Partition))
		}
		if o.Offset != last.Offset+1 {
			flags, buf = flags|originJump, binary.AppendVarint(buf, o.Offset-last.Offset)
		}
		if o.Key != nil {
			flags, buf = flags|originKey, appendSized(buf, o.Key)
		}
		if o.Delete {
			flags |= originDelete
		}
		buf[start], last = flags, o
	}
	w.Buf, w.origin = buf, *last
}
