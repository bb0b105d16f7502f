package folder

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const copiesPrefix = "weir-plugins-"

// copies holds the programs that are really run. So a plug-in's file can be overwritten while it runs, and a restart
// after a crash runs the code whose declarations were read.
type copies struct {
	parent string

	mu   sync.Mutex
	dir  string
	lock *flock.Flock
}

// add writes a program in a folder of its own, so that its process keeps the file's name.
func (c *copies) add(name string, program io.Reader) (path string, sum [sha256.Size]byte, err error) {
	dir, err := c.open()
	if err == nil {
		dir, err = os.MkdirTemp(dir, "")
	}
	if err != nil {
		return "", sum, err
	}
	path, digest := filepath.Join(dir, name), sha256.New()
	if err := writeProgram(path, io.TeeReader(program, digest)); err != nil {
		return "", sum, errors.Join(err, os.RemoveAll(dir))
	}
	return path, [sha256.Size]byte(digest.Sum(nil)), nil
}

func writeProgram(path string, program io.Reader) error {
	// A child that is forked while the file is open would hold it for a moment, and running it would fail as "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, program)
	return errors.Join(err, to.Close())
}

func (c *copies) open() (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dir != "" {
		return c.dir, nil
	}
	parent, err := filepath.Abs(cmp.Or(c.parent, os.TempDir()))
	if err != nil {
		return "", err
	}
	sweep(parent)
	if c.dir, err = os.MkdirTemp(parent, copiesPrefix); err != nil {
		return "", err
	}
	c.lock = lockOf(c.dir)
	_, _ = c.lock.TryLock() // where folders cannot be locked, none is swept either
	return c.dir, nil
}

// lockOf locks the folder itself, which also keeps systemd-tmpfiles from ageing it out.
func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// sweep deletes the copies of processes that were killed. A new folder is spared, as it may be about to be locked.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), copiesPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock := lockOf(dir)
		if free, _ := lock.TryLock(); free {
			_ = errors.Join(os.RemoveAll(dir), lock.Unlock()) // the next start tries again
		}
	}
}

func (c *copies) close() error {
	if c.dir == "" {
		return nil
	}
	return errors.Join(os.RemoveAll(c.dir), c.lock.Unlock())
}
