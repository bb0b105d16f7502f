package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/weirflow/weir/sdk"
)

// folderSet collects the folders in which names have changed, so that each is synced once for a batch.
type folderSet map[string]folder

type folder struct {
	system System
	path   string
}

func (s folderSet) add(system System, path string) { s[system.URL(path)] = folder{system, path} }

func (s folderSet) sync(ctx context.Context) error {
	for _, f := range s {
		if err := unlessMissing(f.system.Sync(ctx, f.path)); err != nil {
			return passing(fmt.Errorf("save a folder's changes: %w", err))
		}
	}
	return nil
}

// ErrNoFolder is the fault of a folder that is missing and may not be made.
var ErrNoFolder = errors.New("does not exist")

// prepare sees to it that a target's folder is there.
func (s folderSet) prepare(ctx context.Context, to Target) (made bool, err error) {
	switch {
	case !to.Blind:
		return s.ensure(ctx, to.System, to.Folder, to.Marks, to.MakeFolder)
	case to.MakeFolder:
		return makeBlindly(ctx, to.System, to.Folder, to.Marks.forFolder())
	}
	return false, nil
}

// makeBlindly leaves it to the write to find out whether a refusal meant that the folder is there.
func makeBlindly(ctx context.Context, system System, path string, marks Marks) (made bool, err error) {
	if err = system.Mkdir(ctx, path, marks); errors.Is(err, fs.ErrNotExist) && Dir(path) != path {
		if _, err = makeBlindly(ctx, system, Dir(path), marks); err == nil {
			err = system.Mkdir(ctx, path, marks)
		}
	}
	if isOutage(ctx, system, err) {
		return false, err
	}
	return err == nil, nil
}

// ensure makes a folder and those above it, if they are missing and it may.
func (s folderSet) ensure(ctx context.Context, system System, path string, marks Marks, may bool) (made bool, err error) {
	_, err = system.Stat(ctx, path)
	parent := Dir(path)
	if !errors.Is(err, fs.ErrNotExist) || parent == path {
		return false, err
	}
	if !may {
		return false, fmt.Errorf("the folder %q %w", path, ErrNoFolder)
	}
	if _, err := s.ensure(ctx, system, parent, marks, may); err != nil {
		return false, err
	}
	s.add(system, parent)
	if err = system.Mkdir(ctx, path, marks.forFolder()); errors.Is(err, fs.ErrExist) {
		return false, nil // another worker made it
	}
	return err == nil, err
}

// ForgetGone removes from a state, whose keys are URLs, the files that no longer exist, once their absence is on disk.
// It does not look for those that keep reports.
func ForgetGone[T any](ctx context.Context, tx *sdk.Tx, system System, state *sdk.State[T], keep func(url string, entry T) bool) error {
	var gone []string
	changed := folderSet{}
	for address, entry := range state.All(tx) {
		path, ours := system.Path(address)
		if !ours || keep(address, entry) {
			continue
		}
		if _, err := system.Lstat(ctx, path); errors.Is(err, fs.ErrNotExist) {
			gone = append(gone, address)
			changed.add(system, Dir(path))
		} else if isOutage(ctx, system, err) {
			return err
		}
	}
	if err := changed.sync(ctx); err != nil {
		return err
	}
	for _, address := range gone {
		state.Delete(tx, address)
	}
	return nil
}
