package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/uuid"

	"github.com/weirflow/weir/sdk"
)

// completion is FetchFile's after-durable note. It is stored, so its JSON must stay readable.
type completion struct {
	Path     []byte  `json:"path"` // bytes, since JSON would damage a name that is not UTF-8
	Version  version `json:"version"`
	Folder   []byte  `json:"folder,omitempty"` // to move it to; without one it is deleted
	Conflict string  `json:"conflict,omitempty"`
}

// Durable moves or deletes the files whose FlowFiles are on disk.
func (p *FetchFile) Durable(_ context.Context, notes []completion) error {
	folders := folderSet{}
	for _, note := range notes {
		d := disposal{string(note.Path), note.Version, os.Remove, p.log}
		if note.Folder != nil {
			d.dispose = note.move
			folders.add(string(note.Folder))
		}
		folders.add(filepath.Dir(d.path))
		if err := classify(d.run()); sdk.IsTransient(err) {
			return fmt.Errorf("move or delete a file that was fetched: %w", err)
		} else if err != nil {
			p.log.Warn("Cannot move or delete a file that was fetched, so it stays", "path", d.path, "reason", err)
		}
	}
	return sdk.Transient(folders.sync())
}

func (c completion) move(from string) error {
	target := filepath.Join(string(c.Folder), filepath.Base(string(c.Path)))
	if err := os.MkdirAll(string(c.Folder), 0o777); err != nil {
		return err
	}
	err := c.place(from, target)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// Across disks the copy is made safe before the original goes.
	copied := asideName(target, c.Version)
	if err = copyFile(from, copied); err == nil {
		err = c.place(copied, target)
	}
	if err != nil {
		_ = os.Remove(copied) // the original is still there
		return err
	}
	if err := syncFolder(string(c.Folder)); err != nil {
		return err
	}
	return os.Remove(from)
}

// place renames a file. With Fail, a conflict that arose after the fetch is settled as with Rename, which loses nothing.
func (c completion) place(from, target string) error {
	if c.Conflict == "Replace File" {
		return os.Rename(from, target)
	}
	err := renameNew(from, target)
	switch {
	case !errors.Is(err, fs.ErrExist):
		return err
	case c.Conflict == "Keep Existing":
		return os.Remove(from)
	}
	extension := filepath.Ext(target)
	return renameNew(from, strings.TrimSuffix(target, extension)+"-"+uuid.NewString()+extension)
}

func copyFile(from, to string) error {
	source, info, err := openRegular(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it was only read
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil {
		err = cmp.Or(os.Chtimes(to, info.ModTime(), info.ModTime()), target.Sync())
	}
	return cmp.Or(err, target.Close())
}
