package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store/vfs"
)

// kind is a sort of numbered file, and the name of its folder.
type kind string

const (
	segmentFiles    kind = "segments"
	contentFiles    kind = "content"
	provenanceFiles kind = "provenance"
)

var kinds = []kind{segmentFiles, contentFiles, provenanceFiles}

const fileSuffix = ".weir"

func (k kind) name(number uint64) string { return fmt.Sprintf("%s/%016x%s", k, number, fileSuffix) }

// number reverses name, for an entry of k's folder. It is false for a file that the store did not make.
func (k kind) number(entry string) (uint64, bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(entry, fileSuffix), 16, 64)
	return number, err == nil && path.Base(k.name(number)) == entry
}

// files makes, reads and removes the numbered files, and counts their bytes.
type files struct {
	fs   vfs.FS
	dir  string // for messages
	last atomic.Uint64
	used atomic.Int64

	doomed []vfs.Entry // to remove after the index commits; guarded by Disk.committing
}

// start makes numbers begin above those of every earlier opening.
func (f *files) start(boot uint64) { f.last.Store(uint64(flowfile.FirstID(boot))) }

// list returns the entries of a folder, which may not be made yet.
func (f *files) list(k kind) ([]vfs.Entry, error) {
	entries, err := f.fs.List(string(k))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// newestBoot returns the last opening that left a file, or 0.
func (f *files) newestBoot() (boot uint64, err error) {
	for _, k := range kinds {
		entries, err := f.list(k)
		if err != nil {
			return 0, err
		}
		for _, entry := range entries {
			if number, ours := k.number(entry.Name); ours {
				boot = max(boot, number>>flowfile.CounterBits)
			}
		}
	}
	return boot, nil
}

func (f *files) create(k kind) (uint64, vfs.Writer, error) {
	number := f.last.Add(1)
	w, err := f.fs.Create(k.name(number))
	return number, w, err
}

func (f *files) damage(name string, cause error) *DamageError {
	return &DamageError{File: filepath.Join(f.dir, filepath.FromSlash(name)), Cause: cause.Error()}
}

// open opens a file that the index names.
func (f *files) open(name string) (vfs.Reader, error) {
	r, err := f.fs.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.damage(name, errMissing)
	}
	return r, err
}

// readFull fills p with bytes that were once synced.
func (f *files) readFull(name string, r vfs.Reader, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return f.damage(name, errCutShort)
	}
	return err
}

func (f *files) doom(k kind, number uint64, size int64) {
	f.doomed = append(f.doomed, vfs.Entry{Name: k.name(number), Size: size})
}

// removeDoomed keeps for the next time what it cannot remove: the checkpoint is saved either way.
func (f *files) removeDoomed() {
	f.doomed = slices.DeleteFunc(f.doomed, func(file vfs.Entry) bool {
		if err := f.fs.Remove(file.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false
		}
		f.used.Add(-file.Size)
		return true
	})
}

// sweep removes what a crash left in a folder. keep is given each file's size, and returns how much of it to keep.
func (f *files) sweep(k kind, keep func(number uint64, size int64) int64) error {
	entries, err := f.fs.List(string(k))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		number, ours := k.number(entry.Name)
		if !ours {
			continue
		}
		size := keep(number, entry.Size)
		if size == 0 {
			size = entry.Size
			f.doom(k, number, size)
		} else if size < entry.Size {
			if err := f.fs.Truncate(k.name(number), size); err != nil {
				return err
			}
		}
		f.used.Add(min(size, entry.Size))
	}
	return nil
}
