package storetest

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"slices"
	"syscall"
)

// inode is a file or folder. Bytes that data and synced share never change.
type inode struct {
	folder, removed bool
	data, synced    []byte
	dropped         [][2]int // ranges that a failed sync lost: they can be read, but never reach the disk
}

func (n *inode) afterCrash(random *rand.Rand) *inode {
	data := n.synced
	if unsynced := len(n.data) - len(n.synced); unsynced > 0 {
		// The length, and each part of the data, reach the disk in any order.
		data = slices.Clone(n.data[:len(n.synced)+random.IntN(unsynced+1)])
		if tail := data[len(n.synced):]; len(tail) > 0 && random.IntN(2) == 0 {
			tail = tail[random.IntN(len(tail)):]
			clear(tail[:1+random.IntN(len(tail))])
		}
	} else if unsynced < 0 && random.IntN(2) == 0 {
		data = n.data
	}
	if len(n.dropped) > 0 {
		data = slices.Clone(data)
	}
	for _, lost := range n.dropped {
		clear(data[min(lost[0], len(data)):min(lost[1], len(data))])
	}
	return &inode{folder: n.folder, data: slices.Clip(data), synced: data}
}

// file is an open inode.
type file struct {
	*mount
	name   string
	node   *inode
	size   int64
	closed bool
}

func (f *file) Write(p []byte) (n int, err error) {
	err = f.attempt(Op{Write, f.name}, func(fault error) error {
		d := f.disk
		if f.closed {
			return fs.ErrClosed
		}
		if n = len(p); fault != nil {
			n = d.random.IntN(len(p) + 1)
		}
		if int64(n) > d.free() {
			n, fault = int(d.free()), syscall.ENOSPC
		}
		f.node.data = append(f.node.data, p[:n]...)
		d.written += int64(n)
		if !f.node.removed {
			d.used += int64(n)
		}
		return fault
	})
	return n, err
}

func (f *file) Sync() error {
	return f.attempt(Op{Sync, f.name}, func(fault error) error {
		if f.closed {
			return fs.ErrClosed
		}
		if fault != nil && len(f.node.synced) < len(f.node.data) {
			f.node.dropped = append(f.node.dropped, [2]int{len(f.node.synced), len(f.node.data)})
		}
		f.node.synced = f.node.data
		return fault
	})
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	var data []byte
	err := f.do(Op{Read, f.name}, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		data = f.node.data
		return nil
	})
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(data).ReadAt(p, offset)
}

func (f *file) Size() int64 { return f.size }

func (f *file) Close() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.closed = true
	return nil
}
