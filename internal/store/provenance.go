package store

import (
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/weirflow/weir/internal/store/vfs"
)

const (
	// provenanceParts is how many files share the cap, and so the share of history that one trim takes.
	provenanceParts = 16
	// The log keeps to one part in provenanceShare of the room that it could take. Otherwise it would fill a small
	// disk, and the sources would pause for good.
	provenanceShare = 8
	// maxProvenanceFiles keeps opening quick, as each opening starts a file.
	maxProvenanceFiles = 1000
)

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

// add appends a chunk and trims the log. It returns the file that grew, and those that it gave up.
func (l *provenanceLog) add(chunk []byte) (grown, trimmed []logFile, err error) {
	free, err := l.files.fs.Free()
	if err != nil {
		return nil, nil, err
	}
	limit := min(l.cap, (free+l.size())/provenanceShare)
	if grown, err = l.write(chunk, limit); err != nil {
		return nil, nil, err
	}
	trimmed, err = l.trim(limit)
	return grown, trimmed, err
}

func (l *provenanceLog) size() (total int64) {
	for _, file := range l.written {
		total += file.size
	}
	return total
}

// write leaves out a chunk that there is no room for, since queued data must keep moving.
func (l *provenanceLog) write(chunk []byte, limit int64) (grown []logFile, err error) {
	size := int64(frameHeader + len(chunk))
	if len(chunk) == 0 || size > min(limit, maxFrame) {
		return nil, nil
	}
	if err := l.room.admit(forProvenance, int(size)); errors.Is(err, syscall.ENOSPC) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := l.tail.prepare(limit/provenanceParts - size); err != nil {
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

// trim gives up the oldest files until the rest fit.
func (l *provenanceLog) trim(limit int64) (trimmed []logFile, err error) {
	for total := l.size(); total > limit || len(l.written) > maxProvenanceFiles; {
		oldest := l.written[0]
		if l.tail.writingTo(oldest.number) {
			if err := l.tail.close(); err != nil {
				return nil, err
			}
		}
		l.files.doom(provenanceFiles, oldest.number, oldest.size)
		trimmed, l.written, total = append(trimmed, oldest), l.written[1:], total-oldest.size
	}
	return trimmed, nil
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
