package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
)

const (
	xerialMagic       = "\x82SNAPPY\x00"
	xerialHeaderBytes = 16
	snappyBlockBytes  = 32 << 10
)

// xerialWriter writes the stream of Java's SnappyOutputStream: one header, then blocks with their lengths.
type xerialWriter struct {
	to      io.Writer
	buffer  []byte
	started bool
}

func (w *xerialWriter) Write(data []byte) (int, error) {
	w.buffer = xerial.Encode(w.buffer[:0], data)
	blocks := w.buffer
	if w.started {
		blocks = blocks[xerialHeaderBytes:]
	}
	w.started = true
	if _, err := w.to.Write(blocks); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (w *xerialWriter) Close() error {
	_, err := w.Write(nil) // an empty stream still has its header
	return err
}

// hadoopWriter writes the stream of Hadoop's SnappyCodec: blocks, each after its plain and its compressed length.
type hadoopWriter struct {
	to    io.Writer
	block []byte
}

func (w *hadoopWriter) Write(data []byte) (int, error) {
	for plain := range slices.Chunk(data, snappyBlockBytes) {
		w.block = snappy.Encode(w.block[:cap(w.block)], plain)
		if err := binary.Write(w.to, binary.BigEndian, []uint32{uint32(len(plain)), uint32(len(w.block))}); err != nil {
			return 0, err
		}
		if _, err := w.to.Write(w.block); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (*hadoopWriter) Close() error { return nil }

// blockReader reads a stream of Snappy blocks.
type blockReader struct {
	from *bufio.Reader
	// next decodes one more block, or returns io.EOF.
	next   func() error
	packed bytes.Buffer
	plain  []byte
	unread []byte
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *blockReader) length() (int64, error) {
	var n uint32
	err := binary.Read(r.from, binary.BigEndian, &n)
	return int64(n), err
}

// sizedBlock decodes a block that follows its length.
func (r *blockReader) sizedBlock() error {
	size, err := r.length()
	if err != nil {
		return err
	}
	if err := r.load(size); err != nil {
		return err
	}
	if int64(r.packed.Len()) < size {
		return io.ErrUnexpectedEOF
	}
	return r.decode()
}

var errBlockTooLarge = fmt.Errorf("a block is larger than the limit of %d MB, or the content has another format", MaxWindow>>20)

// load grows with what comes, and not with what a length claims.
func (r *blockReader) load(most int64) error {
	r.packed.Reset()
	if n, err := r.packed.ReadFrom(io.LimitReader(r.from, min(most, MaxWindow+1))); n <= MaxWindow {
		return err
	}
	return errBlockTooLarge
}

func (r *blockReader) decode() error {
	const maxRatio = 32 // the longest copy gives 64 bytes for 3
	size, err := snappy.DecodedLen(r.packed.Bytes())
	switch {
	case err != nil || size > maxRatio*r.packed.Len():
		return snappy.ErrCorrupt
	case size > MaxWindow:
		return errBlockTooLarge
	}
	r.plain, err = snappy.Decode(r.plain[:cap(r.plain)], r.packed.Bytes())
	r.unread = r.plain
	return err
}

// newXerialReader reads what Java's SnappyInputStream does: streams in a row, or one bare block.
func newXerialReader(from io.Reader) (io.Reader, error) {
	r := &blockReader{from: bufio.NewReader(from)}
	atHeader := func() bool {
		start, _ := r.from.Peek(len(xerialMagic)) // a fault shows again at the next read
		return string(start) == xerialMagic
	}
	if !atHeader() {
		r.next = func() error { return io.EOF }
		if err := r.load(MaxWindow + 1); err != nil {
			return nil, err
		}
		return r, r.decode()
	}
	r.next = func() error {
		if !atHeader() {
			return r.sizedBlock()
		}
		_, err := r.from.Discard(xerialHeaderBytes)
		return unexpected(err)
	}
	return r, nil
}

// newHadoopReader reads groups of blocks, each group after its plain length.
func newHadoopReader(from io.Reader) (io.Reader, error) {
	r, left := &blockReader{from: bufio.NewReader(from)}, int64(0)
	r.next = func() (err error) {
		if left == 0 {
			left, err = r.length()
			return err
		}
		if err := r.sizedBlock(); err != nil {
			return unexpected(err)
		}
		if left -= int64(len(r.plain)); left < 0 {
			return snappy.ErrCorrupt
		}
		return nil
	}
	return r, nil
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
