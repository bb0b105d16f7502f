package store

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/vfs"
)

// A content file is blocks, each followed by its checksum. The last is always short, if need be empty, so a file
// that lost its end cannot pass for whole.
const (
	contentBlock = 64 << 10
	sealedBlock  = contentBlock + crc32.Size
)

func blockOwner(id flowfile.ContentID, block int64) uint64 { return uint64(id) ^ uint64(block)<<32 }

type contentWriter struct {
	contents *contents
	id       flowfile.ContentID
	file     vfs.Writer // nil once closed
	block    []byte
	size     int64
	err      error
}

func (w *contentWriter) Write(p []byte) (int, error) {
	if w.file == nil {
		return 0, fs.ErrClosed
	}
	taken := 0
	for w.err == nil && taken < len(p) {
		n := min(contentBlock-len(w.block), len(p)-taken)
		w.block = append(w.block, p[taken:taken+n]...)
		taken += n
		if len(w.block) == contentBlock {
			w.flush()
		}
	}
	return taken, w.err
}

func (w *contentWriter) flush() {
	sealed := seal(blockOwner(w.id, w.size/sealedBlock), w.block)
	w.block = w.block[:0]
	if w.err = w.contents.room.admit(forData, len(sealed)); w.err != nil {
		return
	}
	var n int
	n, w.err = w.file.Write(sealed)
	w.size += int64(n)
	w.contents.files.used.Add(int64(n))
}

// Close syncs the file, here rather than in the checkpoint that others wait for. After any fault it removes the file.
func (w *contentWriter) Close() error {
	if w.file == nil {
		return w.err
	}
	if w.err == nil {
		w.flush()
	}
	if w.err == nil {
		w.err = w.file.Sync()
	}
	w.err = errors.Join(w.err, w.file.Close())
	w.file, w.block = nil, nil
	if files := w.contents.files; w.err == nil {
		w.contents.finished(w.id, w.size)
	} else if files.fs.Remove(contentFiles.name(uint64(w.id))) == nil { // or else the next opening sweeps it
		files.used.Add(-w.size)
	}
	return w.err
}

type contentReader struct {
	files *files
	id    flowfile.ContentID
	name  string
	file  vfs.Reader

	mu     sync.Mutex
	loaded int64 // the number of the block in hand, or -1
	block  []byte
	buffer []byte
}

func (r *contentReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: r.name, Err: fs.ErrInvalid}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	n := 0
	for n < len(p) {
		// Past the end, the last block is still checked: the file may have been longer.
		at := offset + int64(n)
		number := min(at/contentBlock, r.file.Size()/sealedBlock)
		if err := r.load(number); err != nil {
			return n, err
		}
		within := at - number*contentBlock
		if within >= int64(len(r.block)) {
			return n, io.EOF
		}
		n += copy(p[n:], r.block[within:])
	}
	return n, nil
}

func (r *contentReader) load(number int64) (err error) {
	if r.loaded == number {
		return nil
	}
	if r.buffer == nil {
		r.buffer = make([]byte, min(sealedBlock, r.file.Size()))
	}
	r.loaded = -1
	start := number * sealedBlock
	sealed := r.buffer[:min(sealedBlock, r.file.Size()-start)]
	if err := r.files.readFull(r.name, r.file, sealed, start); err != nil {
		return err
	}
	if r.block, err = unseal(blockOwner(r.id, number), sealed); err != nil {
		return r.files.damage(r.name, err)
	}
	r.loaded = number
	return nil
}

func (r *contentReader) Close() error { return r.file.Close() }
