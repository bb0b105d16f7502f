package tail

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"
)

// sample is how many bytes at the start of a generation, and before a position, identify it. It is part of what is stored.
const sample = 1024

// A position is how far a generation has been read. The zero value is the start of whichever comes next.
type position struct {
	Offset int64  `json:"offset"`
	Head   uint64 `json:"head,string"`
	Before uint64 `json:"before,string"`
	stamp         // of its file when last seen
}

// A stamp stays the same while a file is only renamed.
type stamp struct {
	Inode    uint64 `json:"inode,string"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified,string"`
}

func (s stamp) age() time.Duration { return time.Since(time.Unix(0, s.Modified)) }

// A file is an open log, as far as it went when it was stamped.
type file struct {
	path   string
	handle *os.File
	stamp
	unpacked *unpacker // nil unless it is compressed
	head     []byte    // nil until it is needed
}

func open(path string) (*file, error) {
	handle, err := openShared(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, handle: handle}
	if err := f.refresh(); err != nil {
		f.close()
		return nil, err
	}
	if codec := codecOf(path); codec != nil {
		f.unpacked = &unpacker{codec: codec, from: f}
	}
	return f, nil
}

func (f *file) refresh() error {
	info, err := f.handle.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.path)
	}
	f.stamp, f.head = stamp{inodeOf(f.handle, info), info.Size(), info.ModTime().UnixNano()}, nil
	return nil
}

func (f *file) close() {
	if f == nil {
		return
	}
	if f.unpacked != nil {
		f.unpacked.close()
	}
	_ = f.handle.Close() // it was only read
}

// read returns the bytes from an offset, and fewer than size only at the end. They are the caller's.
func (f *file) read(offset, size int64) ([]byte, error) {
	if f.unpacked != nil {
		return f.unpacked.read(offset, size)
	}
	data := make([]byte, max(0, min(size, f.Size-offset)))
	n, err := f.handle.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// headHash returns that of the first bytes, if the file has as many as a position at offset samples.
func (f *file) headHash(offset int64) (hash uint64, enough bool, err error) {
	if f.head == nil {
		if f.head, err = f.read(0, sample); err != nil {
			return 0, false, err
		}
	}
	size := min(offset, sample)
	if int64(len(f.head)) < size {
		return 0, false, nil
	}
	return xxhash.Sum64(f.head[:size]), true, nil
}

// beginsAs tells whether the file starts as the generation did.
func (f *file) beginsAs(p position) (bool, error) {
	hash, enough, err := f.headHash(p.Offset)
	return enough && p.Offset > 0 && hash == p.Head, err
}

// holds tells whether the file has what was read up to a position.
func (f *file) holds(p position) (bool, error) {
	if f == nil {
		return false, nil
	}
	if begins, err := f.beginsAs(p); !begins {
		return false, err
	}
	size := min(p.Offset, sample)
	before, err := f.read(p.Offset-size, size)
	return int64(len(before)) == size && xxhash.Sum64(before) == p.Before, err
}

// at returns the position at an offset, given bytes that end there.
func (f *file) at(offset int64, before []byte) (position, error) {
	head, enough, err := f.headHash(offset)
	size := int(min(offset, sample))
	if err == nil && (!enough || len(before) < size) {
		err = errMoving
	}
	if err != nil {
		return position{}, err
	}
	return position{offset, head, xxhash.Sum64(before[len(before)-size:]), f.stamp}, nil
}

func (f *file) seek(offset int64) (position, error) {
	size := min(offset, sample)
	before, err := f.read(offset-size, size)
	if err != nil {
		return position{}, err
	}
	return f.at(offset, before)
}

// end is the position of a file that is not to be read. A compressed one does not change, so its stamp is enough.
func (f *file) end() (position, error) {
	if f.unpacked != nil {
		return position{stamp: f.stamp}, nil
	}
	return f.seek(f.Size)
}
