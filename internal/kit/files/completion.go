package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"strings"

	"github.com/google/uuid"
)

// Note is the after-durable note of a file to delete or move. It is stored, so its JSON must stay readable.
type Note struct {
	Path    []byte  `json:"path"` // bytes, since JSON would damage a name that is not UTF-8
	Version Version `json:"version"`
	// Folder is where to move the file. Without one it is deleted.
	Folder []byte `json:"folder,omitempty"`
	// Conflict says what to do if the name is in use there: "Replace File", "Keep Existing", or else add a suffix.
	Conflict string `json:"conflict,omitempty"`
	// MustExist forbids making the Folder, and Blind a look at it.
	MustExist bool `json:"mustExist,omitempty"`
	Blind     bool `json:"blind,omitempty"`
	// Site tells the component which system the file is on, if it uses several.
	Site string `json:"site,omitempty"`
}

// Complete moves or deletes the fetched files whose FlowFiles are on disk, if they are still what was read. It is for a
// Durable method.
func Complete(ctx context.Context, log *slog.Logger, system System, notes []Note) error {
	_, err := settle(ctx, log, system, notes, "Cannot move or delete a file that was fetched, so it stays")
	if err != nil {
		return fmt.Errorf("move or delete a file that was fetched: %w", err)
	}
	return nil
}

// settle returns the notes that are done with, and warns of the others.
func settle(ctx context.Context, log *slog.Logger, system System, notes []Note, warning string) (settled []Note, err error) {
	changed := folderSet{}
	for _, note := range notes {
		d := disposal{system: system, path: string(note.Path), read: note.Version, dispose: system.Remove, log: log}
		if note.Folder != nil {
			d.dispose = func(ctx context.Context, from string) error { return note.move(ctx, system, from, changed) }
		}
		switch err := d.run(ctx); {
		case stopsAll(err) || err != nil && ctx.Err() != nil:
			return nil, err
		case err != nil:
			log.Warn(warning, "path", d.path, "reason", err)
		default:
			settled = append(settled, note)
			if changed.add(system, Dir(d.path)); note.Folder != nil {
				changed.add(system, string(note.Folder))
			}
		}
	}
	return settled, changed.sync(ctx)
}

// move settles a conflict with a suffix unless told otherwise, since that loses nothing.
func (n Note) move(ctx context.Context, system System, from string, changed folderSet) error {
	if _, err := changed.prepare(ctx, Target{System: system, Folder: string(n.Folder), MakeFolder: !n.MustExist, Blind: n.Blind}); err != nil {
		return err
	}
	target := Join(string(n.Folder), Base(string(n.Path)))
	switch err := system.Rename(ctx, from, target, n.Conflict == "Replace File"); {
	case n.Blind && errors.Is(err, fs.ErrNotExist): // which would otherwise pass for a file that is gone already
		return fmt.Errorf("the file, or the folder %q, %w", n.Folder, ErrNoFolder)
	case !errors.Is(err, fs.ErrExist) || n.Conflict == "Replace File":
		return err
	case n.Conflict == "Keep Existing":
		return system.Remove(ctx, from)
	}
	extension := path.Ext(target)
	return system.Rename(ctx, from, strings.TrimSuffix(target, extension)+"-"+uuid.NewString()+extension, false)
}
