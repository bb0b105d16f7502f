package file

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/weirflow/weir/sdk"
)

// disposal deletes a file or moves it away, but only if it is still what was read. It is safe to repeat.
type disposal struct {
	path    string
	read    version
	dispose func(path string) error
	log     *slog.Logger
}

const changedMeanwhile = "A file changed after it was picked up, so it is kept and its new content is picked up whole"

func (d disposal) run() error {
	if err := d.finishAside(); err != nil { // a crash may have left it there
		return err
	}
	info, err := os.Stat(d.path)
	switch {
	case err != nil:
	case d.read.matches(versionOf(info)):
		err = d.byWayOfAside()
	default:
		d.log.Warn(changedMeanwhile, "path", d.path)
	}
	return unlessMissing(err)
}

// byWayOfAside first gives the file a name that no writer uses. A writer may rename a new file to the path at any
// moment, and no system deletes a name on condition that it is still the same file.
func (d disposal) byWayOfAside() error {
	if err := os.Rename(d.path, asideName(d.path, d.read)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return d.dispose(d.path) // a full disk, or a share's rights, may allow this and no new name
	}
	return d.finishAside()
}

// finishAside disposes of the file that was moved aside if it is the one that was read, and otherwise puts it back.
func (d disposal) finishAside() error {
	aside := asideName(d.path, d.read)
	info, err := os.Stat(aside)
	if err != nil {
		return unlessMissing(err)
	}
	if d.read.Changed = 0; d.read.matches(versionOf(info)) { // the rename has moved its change time
		if err = d.dispose(aside); err != nil && !sdk.IsTransient(classify(err)) {
			_, backErr := d.putBack(aside, info)
			err = errors.Join(err, backErr)
		}
		return err
	}
	path, err := d.putBack(aside, info)
	if err == nil {
		d.log.Warn(changedMeanwhile, "path", path)
	}
	return err
}

func (d disposal) putBack(aside string, info fs.FileInfo) (path string, err error) {
	if err = renameNew(aside, d.path); !errors.Is(err, fs.ErrExist) {
		return d.path, err
	}
	path = filepath.Join(filepath.Dir(d.path), fmt.Sprint(info.ModTime().UnixNano(), "-", filepath.Base(d.path)))
	return path, renameNew(aside, path)
}

// asideName follows from a stored note, so that the next start finds the file. It must never change.
func asideName(path string, read version) string {
	digest := sha256.Sum256(fmt.Append(nil, filepath.Base(path), "/", read.Size, "/", read.Modified))
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".weir-taken-%.12x.part", digest))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
