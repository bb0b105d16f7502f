package txn

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
)

const (
	// MaxInlineTotal is the most new content that one transaction keeps in memory, so that splitting a large file
	// does not load it. The rest is packed into content files that its FlowFiles share.
	MaxInlineTotal = 32 << 20
	// maxPack lets the disk be freed while the parts of a large file are still being worked off.
	maxPack = 128 << 20

	writeBuffer = 256 << 10
	// crowdedBuffer is what a write may hold once those under way together hold MaxInlineTotal.
	crowdedBuffer = 16 << 10
)

// newFile is a content file that is being written.
type newFile struct {
	tx       *Tx
	id       flowfile.ContentID
	size     int64
	raw      io.WriteCloser
	buffered *bufio.Writer
}

func (tx *Tx) newFile(buffer int) (*newFile, error) {
	id, raw, err := tx.shared.Contents.CreateContent()
	if err != nil {
		return nil, tx.storeFault(err)
	}
	tx.created = append(tx.created, id)
	return &newFile{tx: tx, id: id, raw: raw, buffered: bufio.NewWriterSize(raw, buffer)}, nil
}

func (f *newFile) Write(p []byte) (int, error) {
	n, err := f.buffered.Write(p)
	f.size += int64(n)
	return n, f.tx.storeFault(err)
}

func (f *newFile) close() error {
	if f == nil || f.raw == nil {
		return nil
	}
	raw := f.raw
	f.raw = nil
	return f.tx.storeFault(errors.Join(f.buffered.Flush(), raw.Close()))
}

// keep places finished content of at most MaxInline. A fault of the store breaks the transaction.
func (tx *Tx) keep(data []byte) flowfile.Content {
	size := int64(len(data))
	if size == 0 || tx.inline+size <= MaxInlineTotal {
		tx.inline += size
		return flowfile.Content{Data: data}
	}
	return tx.packAway(data)
}

func (tx *Tx) packAway(data []byte) flowfile.Content {
	if tx.pack != nil && tx.pack.size >= maxPack {
		tx.closePack()
	}
	if tx.pack == nil {
		if tx.pack, _ = tx.newFile(writeBuffer); tx.pack == nil {
			return flowfile.Content{}
		}
	}
	extent := &flowfile.Extent{File: tx.pack.id, Offset: tx.pack.size, Size: int64(len(data))}
	_, _ = tx.pack.Write(data)
	return flowfile.Content{Extent: extent}
}

func (tx *Tx) closePack() {
	_ = tx.pack.close() // a fault breaks the transaction
	tx.pack = nil
}

// contentWriter collects content in memory, and moves to a content file when there is too much of it.
type contentWriter struct {
	tx     *Tx
	data   []byte
	held   int64 // its part of tx.buffered
	file   *newFile
	likely int64 // the size that it will come to
}

func (w *contentWriter) Write(p []byte) (int, error) {
	if w.file != nil {
		return w.file.Write(p)
	}
	size, buffer := int64(len(p)), writeBuffer
	if w.tx.buffered+size > MaxInlineTotal && w.tx.buffered > w.held {
		buffer = crowdedBuffer
	}
	if total := w.held + size; total <= crowdedBuffer || total <= MaxInline && buffer == writeBuffer {
		w.makeRoom(total)
		w.data, w.held, w.tx.buffered = append(w.data, p...), total, w.tx.buffered+size
		return len(p), nil
	}
	var err error
	if w.file, err = w.tx.newFile(buffer); err != nil {
		return 0, err
	}
	_, _ = w.file.Write(w.data) // the next write returns the same error
	w.data, w.held, w.tx.buffered = nil, 0, w.tx.buffered-w.held
	return w.file.Write(p)
}

// makeRoom spares a long write the many copies of append's slow growth.
func (w *contentWriter) makeRoom(total int64) {
	if total <= int64(cap(w.data)) || total < 4*crowdedBuffer || w.tx.buffered > w.held {
		return
	}
	room := 2 * total
	if likely := w.likely + w.likely/16; likely >= total && w.likely <= MaxInline {
		room = likely
	}
	w.data = slices.Grow(w.data, int(min(room, MaxInline))-len(w.data))
}

// finished returns the content, without much more memory than the queues will count for it.
func (w *contentWriter) finished() []byte {
	if spare := cap(w.data) - len(w.data); spare > crowdedBuffer && spare > len(w.data)/3 {
		return slices.Clone(w.data)
	}
	return w.data
}

func (w *contentWriter) close() error {
	w.held, w.tx.buffered = 0, w.tx.buffered-w.held
	return w.file.close()
}
