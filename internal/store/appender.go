package store

import (
	"errors"

	"github.com/weirflow/weir/internal/store/vfs"
)

// appender writes to one new file after another.
type appender struct {
	files *files
	kind  kind

	file   vfs.Writer // nil between files
	number uint64
	size   int64

	dirtyFile, dirtyFolder bool
}

// prepare makes sure of a file with less than limit bytes in it.
func (a *appender) prepare(limit int64) error {
	if a.file != nil && a.size < limit {
		return nil
	}
	if err := errors.Join(a.syncFile(), a.close()); err != nil {
		return err
	}
	number, file, err := a.files.create(a.kind)
	if err != nil {
		return err
	}
	a.file, a.number, a.size, a.dirtyFolder = file, number, 0, true
	return nil
}

func (a *appender) write(p []byte) error {
	n, err := a.file.Write(p)
	a.size += int64(n)
	a.files.used.Add(int64(n))
	a.dirtyFile = true
	return err
}

func (a *appender) writingTo(number uint64) bool { return a.file != nil && a.number == number }

// sync makes all that was written durable.
func (a *appender) sync() error {
	if err := a.syncFile(); err != nil || !a.dirtyFolder {
		return err
	}
	a.dirtyFolder = false
	return a.files.fs.SyncFolder(string(a.kind))
}

func (a *appender) syncFile() error {
	if !a.dirtyFile {
		return nil
	}
	a.dirtyFile = false
	return a.file.Sync()
}

// close ends the present file without syncing it.
func (a *appender) close() error {
	file := a.file
	if file == nil {
		return nil
	}
	a.file, a.dirtyFile = nil, false
	return file.Close()
}
