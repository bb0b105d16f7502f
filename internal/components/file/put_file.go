package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// PutFile writes each FlowFile to a file that is named by its filename attribute. The file is written under a hidden
// name, synced and then renamed, so nobody sees a part of it. A full disk is waited for.
//
// The filename must be a plain name, without a folder, and no attribute can add ".." to the Directory.
type PutFile struct {
	// The folder to write to, such as /data/out/${path}.
	Directory sdk.Expr[string] `prop:"Directory"`
	// What to do if the file exists: replace it, ignore the FlowFile and send it to success, or fail it. A file that
	// already has exactly this content is no conflict, since that is what a repeat after a crash finds.
	Conflict string `prop:"Conflict Resolution Strategy" default:"fail" values:"replace|ignore|fail"`
	// Whether to make the folder if it is missing. Otherwise the FlowFile fails.
	CreateFolders bool `prop:"Create Missing Directories" default:"true"`
	// A FlowFile fails if the folder already has this many other entries.
	MaxFiles *int `prop:"Maximum File Count,optional" min:"1"`
	// The file's modified time, such as 2024-03-01T08:30:00+0100 or ${file.lastModifiedTime}.
	Modified sdk.Expr[files.Timestamp] `prop:"Last Modified Time,optional"`
	// The file's permissions, such as rw-r----- or 640. New folders get the same, and x for whoever has r or w.
	Permissions sdk.Expr[files.Permissions] `prop:"Permissions,optional"`
	// The user who owns the file and new folders. If the system refuses, the file is still written, with a warning.
	Owner sdk.Expr[string] `prop:"Owner,optional"`
	// The group of the file and new folders. If the system refuses, the file is still written, with a warning.
	Group sdk.Expr[string] `prop:"Group,optional"`

	// FlowFiles that are safe in their files, and those that were ignored.
	Success sdk.Rel
	// FlowFiles that could not be written.
	Failure sdk.Rel

	disk   *disk
	putter *files.Putter
}

func (p *PutFile) Open(_ context.Context, env *sdk.Env) error {
	p.disk, p.putter = newDisk(env), files.NewPutter(env, p.target, p.route)
	return nil
}

func (p *PutFile) Send(ctx context.Context, _ *sdk.Tx, batch []*sdk.File) error {
	return p.putter.Send(ctx, batch)
}

func (p *PutFile) target(f *sdk.File) (to files.Target, err error) {
	to = files.Target{System: p.disk, Name: f.Get("filename"), MakeFolder: p.CreateFolders}
	if err := files.CheckName(to.Name, "Directory"); err != nil {
		return to, err
	}
	if !filepath.IsLocal(to.Name) || to.Name != filepath.Base(to.Name) { // Windows has more separators, and names of devices
		return to, fmt.Errorf("the filename %q is not a plain name on this system", to.Name)
	}
	if strings.HasPrefix(p.Directory.String(), "${path}") && f.Get("path") == "/" {
		return to, errors.New(`the path is "/", which stands for the top of an archive or a folder and not for this machine's root; put a folder before ${path} in the Directory`)
	}
	if to.Folder, err = files.EvalPath(p.Directory, "Directory", f); err != nil {
		return to, err
	}
	if to.Folder, err = absolute(to.Folder); err != nil {
		return to, err
	}
	switch p.Conflict {
	case "replace":
		to.Conflict = files.Replace
	case "ignore":
		to.Conflict = files.Ignore
	}
	if p.MaxFiles != nil {
		to.MaxFiles = *p.MaxFiles
	}
	to.Marks, err = files.EvalMarks(f, p.Modified, p.Permissions, p.Owner, p.Group)
	return to, err
}

func (p *PutFile) route(f *sdk.File, outcome files.Outcome) {
	err := outcome.Err
	switch {
	case err == nil:
		f.Route(p.Success)
		return
	case errors.Is(err, files.ErrConflict):
		err = fmt.Errorf(`%w, and the "Conflict Resolution Strategy" is fail`, err)
	case errors.Is(err, files.ErrNoFolder):
		err = fmt.Errorf(`%w, and "Create Missing Directories" is false`, err)
	}
	f.Penalize()
	f.Fail(err)
}

// Verify checks as much of the Directory as no attribute decides.
func (p *PutFile) Verify(context.Context) error {
	folder, whole := p.Directory.Constant()
	if !whole {
		fixed := files.FixedStart(p.Directory)
		if fixed == "" {
			return nil
		}
		folder = filepath.Dir(fixed)
	}
	info, err := os.Stat(folder)
	for errors.Is(err, fs.ErrNotExist) && p.CreateFolders && filepath.Dir(folder) != folder {
		folder = filepath.Dir(folder)
		info, err = os.Stat(folder)
	}
	switch {
	case err != nil:
	case !info.IsDir():
		err = fmt.Errorf("%q is not a folder", folder)
	case whole || p.CreateFolders:
		err = mayWrite(folder)
	}
	if err != nil {
		return fmt.Errorf("write to the Directory: %w", err)
	}
	return nil
}
