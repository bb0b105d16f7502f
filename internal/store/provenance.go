package store

import (
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/weirflow/weir/internal/store/vfs"
)

// provenanceParts is how many files share the cap, and so the share of history that one trim takes.
const provenanceParts = 16

// provenanceLog is the capped log of provenance chunks, one frame each.
type provenanceLog struct {
	files *files
	room  *room
	cap   int64
	tail  appender

	written   []logFile                 // oldest first; only the committer uses it
	committed atomic.Pointer[[]logFile] // what readers may see
}

// logFile is a file of the log, and how much of it counts.
type logFile struct {
	number uint64
	size   int64
}

// add appends a chunk, and returns the file that grew. A chunk that the cap or the disk has no room for is left
// out, since queued data must keep moving.
func (l *provenanceLog) add(chunk []byte) (grown []logFile, err error) {
	size := int64(frameHeader + len(chunk))
	if len(chunk) == 0 || size > min(l.cap, maxFrame) {
		return nil, nil
	}
	if err := l.room.admit(forProvenance, int(size)); errors.Is(err, syscall.ENOSPC) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := l.tail.prepare(l.cap/provenanceParts - size); err != nil {
		return nil, err
	}
	var header [frameHeader]byte
	putFrameHeader(header[:], l.tail.number, chunk)
	for _, part := range [][]byte{header[:], chunk} {
		if err := l.tail.write(part); err != nil {
			return nil, err
		}
	}
	if n := len(l.written); n > 0 && l.written[n-1].number == l.tail.number {
		l.written = l.written[:n-1]
	}
	file := logFile{number: l.tail.number, size: l.tail.size}
	l.written = append(l.written, file)
	return []logFile{file}, nil
}

// trim gives up the oldest files until the rest fit the cap.
func (l *provenanceLog) trim() (trimmed []logFile) {
	var total int64
	for _, file := range l.written {
		total += file.size
	}
	for total > l.cap {
		oldest := l.written[0]
		l.files.doom(provenanceFiles, oldest.number, oldest.size)
		trimmed, l.written, total = append(trimmed, oldest), l.written[1:], total-oldest.size
	}
	return trimmed
}

func (l *provenanceLog) publish() {
	committed := slices.Clone(l.written)
	l.committed.Store(&committed)
}

func (l *provenanceLog) sweep() error {
	sizes := make(map[uint64]int64, len(l.written))
	for _, file := range l.written {
		sizes[file.number] = file.size
	}
	return l.files.sweep(provenanceFiles, func(number uint64, _ int64) int64 { return sizes[number] })
}

func (l *provenanceLog) read(newestFirst bool, yield func([]byte, error) bool) {
	for _, file := range inOrder(*l.committed.Load(), newestFirst) {
		if !l.readFile(file, newestFirst, yield) {
			return
		}
	}
}

func (l *provenanceLog) readFile(file logFile, newestFirst bool, yield func([]byte, error) bool) bool {
	name := provenanceFiles.name(file.number)
	r, err := l.files.fs.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		if kept := *l.committed.Load(); len(kept) == 0 || kept[0].number > file.number {
			return true // trimmed since the reading began
		}
		err = l.files.damage(name, errMissing)
	}
	if err != nil {
		return yield(nil, err)
	}
	defer r.Close() //nolint:errcheck // it was only read

	for _, span := range inOrder(l.spans(name, r, file.size), newestFirst) {
		var chunk []byte
		err := span.err
		if err == nil {
			frame := make([]byte, span.size)
			if err = l.files.readFull(name, r, frame, span.offset); err == nil {
				if chunk, _, err = cutFrame(file.number, frame); err != nil {
					err = l.files.damage(name, err)
				}
			}
		}
		if !yield(chunk, err) {
			return false
		}
	}
	return true
}

// span is where a frame lies, or why no more could be found.
type span struct {
	offset, size int64
	err          error
}

func (l *provenanceLog) spans(name string, r vfs.Reader, end int64) (spans []span) {
	var header [frameHeader]byte
	for offset := int64(0); offset < end; {
		if err := l.files.readFull(name, r, header[:], offset); err != nil {
			return append(spans, span{err: err})
		}
		size := frameSize(header[:])
		if size == frameHeader || size > min(end, r.Size())-offset {
			return append(spans, span{err: l.files.damage(name, errCutShort)})
		}
		spans = append(spans, span{offset: offset, size: size})
		offset += size
	}
	return spans
}

func inOrder[T any](oldestFirst []T, newestFirst bool) []T {
	if newestFirst {
		oldestFirst = slices.Clone(oldestFirst)
		slices.Reverse(oldestFirst)
	}
	return oldestFirst
}
