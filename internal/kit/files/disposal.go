package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
)

// disposal deletes a file or moves it away, but only if it is still what was read. It is safe to repeat.
type disposal struct {
	system  System
	path    string
	read    Version
	dispose func(ctx context.Context, path string) error
	log     *slog.Logger
}

const changedMeanwhile = "A file changed after it was picked up, so it is kept and its new content is picked up whole"

func (d disposal) run(ctx context.Context) error {
	if err := d.finishAside(ctx); err != nil { // a crash may have left it there
		return err
	}
	now, err := d.system.Stat(ctx, d.path)
	switch {
	case err != nil:
	case d.read.matches(now.Version):
		err = d.byWayOfAside(ctx)
	default:
		d.log.Warn(changedMeanwhile, "path", d.path)
	}
	return unlessMissing(err)
}

// byWayOfAside first gives the file a name that no writer uses. A writer may rename a new file to the path at any
// moment, and no system deletes a name on condition that it is still the same file.
func (d disposal) byWayOfAside(ctx context.Context) error {
	if gateway, ok := d.system.(Gateway); ok && gateway.RenameMayCopy(ctx) {
		return d.dispose(ctx, d.path)
	}
	switch err := d.system.Rename(ctx, d.path, AsideName(d.path, d.read), true); {
	case errors.Is(err, fs.ErrNotExist), isOutage(ctx, d.system, err):
		return err
	case err != nil:
		return d.dispose(ctx, d.path) // a full disk, or a share's rights, may allow this and no new name
	}
	return d.finishAside(ctx)
}

// finishAside disposes of the file that was moved aside if it is the one that was read, and otherwise puts it back.
func (d disposal) finishAside(ctx context.Context) error {
	aside, err := d.system.Stat(ctx, AsideName(d.path, d.read))
	if err != nil {
		return unlessMissing(err)
	}
	if d.read.Changed = 0; d.read.matches(aside.Version) { // the rename has moved its change time
		if err = d.dispose(ctx, aside.Path); err != nil && !stopsAll(err) {
			_, backErr := d.putBack(ctx, aside)
			err = errors.Join(err, backErr)
		}
		return err
	}
	path, err := d.putBack(ctx, aside)
	if err == nil {
		d.log.Warn(changedMeanwhile, "path", path)
	}
	return err
}

func (d disposal) putBack(ctx context.Context, aside Entry) (path string, err error) {
	if err = d.system.Rename(ctx, aside.Path, d.path, false); !errors.Is(err, fs.ErrExist) {
		return d.path, err
	}
	path = Join(Dir(d.path), fmt.Sprint(aside.Modified, "-", Base(d.path)))
	return path, d.system.Rename(ctx, aside.Path, path, false)
}

// AsideName is the hidden path of a file on its way out. It follows from a stored note, so that the next start finds
// the file, and must never change.
func AsideName(path string, read Version) string {
	digest := sha256.Sum256(fmt.Append(nil, Base(path), "/", read.Size, "/", read.Modified))
	return Join(Dir(path), fmt.Sprintf(".weir-taken-%.12x.part", digest))
}
