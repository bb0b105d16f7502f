package formats

import (
	"errors"
	"fmt"
	"io"
)

const chunkBytes = 256 << 10

// ErrTooLarge is the refusal of a record or block past MaxHeld.
var ErrTooLarge = fmt.Errorf("a record or block is larger than the limit of %d MB", MaxHeld>>20)

// Window is the part of some content that is in memory. Bytes that were in Data never change, so values may share
// them. Content that is wholly in memory is a Window with only Data set.
type Window struct {
	Data []byte
	// Start is the offset of Data in the content.
	Start int64

	rest  io.Reader
	chunk int
	err   error // of rest, held back until what came before it has been seen
}

// Stream returns an empty window on content of about the given size.
func Stream(content io.Reader, size int64) Window {
	return Window{rest: content, chunk: int(min(size+size/8+16, chunkBytes))}
}

// More tells whether there may be content after Data.
func (w *Window) More() bool { return w.rest != nil }

// Slide drops the first n bytes and reads on. It at least doubles what is kept, so a parser that starts a record
// again after each Slide still takes linear time.
func (w *Window) Slide(n int) error {
	if w.err != nil {
		return w.err
	}
	kept := w.Data[n:]
	if len(kept) > MaxHeld {
		return ErrTooLarge
	}
	data := make([]byte, min(len(kept)+max(len(kept), w.chunk), MaxHeld+chunkBytes))
	filled := copy(data, kept)
	// io.ReadFull would pass off a source's own io.ErrUnexpectedEOF as the end.
	for filled < len(data) && w.rest != nil && w.err == nil {
		read, err := w.rest.Read(data[filled:])
		filled += read
		if errors.Is(err, io.EOF) {
			w.rest = nil
		} else {
			w.err = err
		}
	}
	w.Data, w.Start = data[:filled:filled], w.Start+int64(n)
	return nil
}
