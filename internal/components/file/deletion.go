package file

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weirflow/weir/sdk"
)

// deletion is GetFile's after-durable note. It is stored, so its JSON must stay readable.
type deletion struct {
	Path    []byte  `json:"path"` // bytes, since JSON would damage a name that is not UTF-8
	Version version `json:"version"`
}

// Durable deletes the files whose FlowFiles are on disk. Each is forgotten only once its deletion is on disk too, or a
// power cut could bring back a file that looks new.
func (p *GetFile) Durable(ctx context.Context, notes []deletion) error {
	var settled []deletion
	folders := folderSet{}
	for _, note := range notes {
		path := string(note.Path)
		switch err := classify(p.remove(path, note.Version)); {
		case sdk.IsTransient(err):
			return fmt.Errorf("delete a file that was picked up: %w", err)
		case err != nil:
			p.env.Log().Warn("Cannot delete a file that was picked up; it is not picked up again unless it changes", "path", path, "reason", err)
		default:
			settled = append(settled, note)
			folders.add(filepath.Dir(path))
		}
	}
	if err := folders.sync(); err != nil {
		return sdk.Transient(err)
	}
	return p.env.Update(ctx, func(tx *sdk.Tx) error {
		taken := p.Taken.All(tx)
		for _, note := range settled {
			if key := fileURL(string(note.Path)); taken[key] == note.Version { // else a newer file has the name
				p.Taken.Delete(tx, key)
			}
		}
		return nil
	})
}

// remove deletes a file only if it is still what was read.
func (p *GetFile) remove(path string, read version) error {
	if err := p.removeAside(path, read); err != nil { // a crash may have left it there
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case read.matches(versionOf(info)):
		err = p.moveAsideAndRemove(path, read)
	default:
		p.env.Log().Warn(changedMeanwhile, "path", path)
	}
	return unlessMissing(err)
}

const changedMeanwhile = "A file changed after it was picked up, so it is kept and its new content is picked up whole"

// moveAsideAndRemove first gives the file a name that no writer uses. A writer may rename a new file to path at any
// moment, and no system deletes a name on condition that it is still the same file.
func (p *GetFile) moveAsideAndRemove(path string, read version) error {
	if err := os.Rename(path, asideName(path, read)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return os.Remove(path) // a full disk, or a share's rights, may allow this and no new name
	}
	return p.removeAside(path, read)
}

// removeAside deletes the file that was moved aside if it is the one that was read, and otherwise puts it back.
func (p *GetFile) removeAside(path string, read version) error {
	aside := asideName(path, read)
	info, err := os.Stat(aside)
	if err != nil {
		return unlessMissing(err)
	}
	if read.Changed = 0; read.matches(versionOf(info)) { // the rename has moved its change time
		return os.Remove(aside)
	}
	if err = renameNew(aside, path); errors.Is(err, fs.ErrExist) {
		path = filepath.Join(filepath.Dir(path), fmt.Sprint(info.ModTime().UnixNano(), "-", filepath.Base(path)))
		err = renameNew(aside, path)
	}
	if err == nil {
		p.env.Log().Warn(changedMeanwhile, "path", path)
	}
	return err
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

// forgetGone drops the state of files that GetFile could not delete, and that someone else has deleted since.
func (w walk) forgetGone() error {
	if len(w.stillThere) == 0 && len(w.listing.seen) == 0 {
		return nil // a share that is not mounted looks like this, and its files will be back
	}
	var gone []string
	folders := folderSet{}
	for address := range w.Taken.All(w.tx) {
		if w.stillThere[address] {
			continue
		}
		path := pathOf(address)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			gone = append(gone, address)
			folders.add(filepath.Dir(path))
		}
	}
	if err := folders.sync(); err != nil {
		return err
	}
	for _, address := range gone {
		w.Taken.Delete(w.tx, address)
	}
	return nil
}
