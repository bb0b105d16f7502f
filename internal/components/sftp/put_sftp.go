package sftp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// PutSFTP writes each FlowFile to a file on an SFTP server, named by its filename attribute. The file is written under a
// hidden name, synced if the server can, and then renamed, so nobody sees a part of it. A server that is down or full
// is waited for. A folder that may not be written to pauses the step, unless an attribute chooses it.
//
// The filename must be a plain name, without a folder, and no attribute can add ".." to the Remote Path.
type PutSFTP struct {
	connector
	// The folder to write to. A relative one, or none, starts at the user's home.
	Directory sdk.Expr[string] `prop:"Remote Path,optional"`
	// Whether to make the folder if it is missing. Otherwise the FlowFile fails.
	CreateFolder bool `prop:"Create Directory" default:"false"`
	// Whether to do without any look at the folder, for a server that allows none. The hidden files that a crash leaves
	// there are then not cleared away.
	Blind bool `prop:"Disable Directory Listing" default:"false"`
	// The most FlowFiles to send at once. Set it to 1 for a server that allows only one open file.
	Batch int `prop:"Batch Size" default:"500" min:"1"`
	// What to do if the file exists. NONE and REPLACE replace it, IGNORE sends the FlowFile to success, RENAME takes the
	// first free name from 1.name to 99.name, and REJECT and FAIL send it there. For those three, a file that already has
	// exactly this content is no conflict, since that is what a repeat after a crash finds.
	Conflict sdk.Choice[conflict] `prop:"Conflict Resolution" default:"NONE"`
	// Whether to send an empty FlowFile to reject.
	RejectEmpty bool `prop:"Reject Zero-Byte Files" default:"true"`
	// Whether to write under a hidden name first. Turn it off only for a server that allows no renames.
	DotRename bool `prop:"Dot Rename" default:"true"`
	// The name to write under, in place of a hidden one, such as ${filename}.part. A file of that name is replaced.
	Draft sdk.Expr[string] `prop:"Temporary Filename,optional"`
	// The file's modified time, such as 2024-03-01T08:30:00+0100 or ${file.lastModifiedTime}.
	Modified sdk.Expr[files.Timestamp] `prop:"Last Modified Time,optional"`
	// The file's permissions, such as rw-r----- or 640. If the server refuses, the file is still written, with a warning.
	Permissions sdk.Expr[files.Permissions] `prop:"Permissions,optional"`
	// The number of the user who owns the file. If the server refuses, the file is still written, with a warning.
	Owner sdk.Expr[string] `prop:"Remote Owner,optional"`
	// The number of the file's group. If the server refuses, the file is still written, with a warning.
	Group sdk.Expr[string] `prop:"Remote Group,optional"`

	// FlowFiles that are in their files, and those that were ignored.
	Success sdk.Rel
	// FlowFiles that are empty, or whose name is in use with REJECT or RENAME.
	Reject sdk.Rel `rel:"reject,failure"`
	// FlowFiles that could not be written.
	Failure sdk.Rel

	putter *files.Putter
	fixed  bool // no attribute chooses the account or the folder
}

type conflict files.Conflict

func (conflict) Options() map[string]conflict {
	return map[string]conflict{
		"NONE": conflict(files.Replace), "REPLACE": conflict(files.Replace), "IGNORE": conflict(files.Ignore),
		"RENAME": conflict(files.Number), "REJECT": conflict(files.Fail), "FAIL": conflict(files.Fail),
	}
}

func (p *PutSFTP) Traits() sdk.Traits { return sdk.Traits{Batch: p.Batch} }

func (p *PutSFTP) Open(_ context.Context, env *sdk.Env) error {
	p.open(env.Log())
	p.fixed = len(slices.Concat(p.Host.References(), p.Port.References(), p.User.References(), p.Directory.References())) == 0
	p.putter = files.NewPutter(env, p.target, p.route)
	return nil
}

func (p *PutSFTP) Send(ctx context.Context, _ *sdk.Tx, batch []*sdk.File) error {
	return p.putter.Send(ctx, batch)
}

var errEmpty = errors.New(`the FlowFile is empty, and "Reject Zero-Byte Files" is true`)

func (p *PutSFTP) target(f *sdk.File) (to files.Target, err error) {
	to = files.Target{Name: f.Get("filename"), Conflict: files.Conflict(p.Conflict.Value), MakeFolder: p.CreateFolder, Blind: p.Blind}
	if p.RejectEmpty && f.Size() == 0 {
		return to, errEmpty
	}
	s, err := p.serverFor(f)
	if err != nil {
		return to, err
	}
	to.System, to.Fixed = s, p.fixed
	if to.Folder, err = p.folder(f); err != nil {
		return to, err
	}
	if err := errors.Join(checkName(to.Name), checkPath(to.Path())); err != nil {
		return to, err
	}
	if to.Draft, err = p.Draft.Eval(f); err == nil && to.Draft != "" {
		err = checkName(to.Draft)
	} else if !p.DotRename {
		to.Draft = to.Name
	}
	if err == nil {
		to.Marks, err = files.EvalMarks(f, p.Modified, p.Permissions, p.Owner, p.Group)
	}
	return to, err
}

// checkName also refuses what a server on Windows takes for a folder or a drive.
func checkName(name string) error {
	if strings.Contains(name, `\`) || len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0])) {
		return fmt.Errorf("the filename %q has a backslash or a drive, which could lead out of the folder on a Windows server", name)
	}
	return files.CheckName(name, "Remote Path")
}

func (p *PutSFTP) folder(f *sdk.File) (string, error) {
	if folder, err := p.Directory.Eval(f); err != nil || strings.TrimSpace(folder) == "" {
		return ".", err
	}
	folder, err := files.EvalPath(p.Directory, "Remote Path", f)
	return path.Clean(folder), err
}

func (p *PutSFTP) route(f *sdk.File, outcome files.Outcome) {
	err, to := outcome.Err, p.Failure
	switch {
	case err == nil:
		f.Route(p.Success)
		return
	case errors.Is(err, errEmpty):
		to = p.Reject
	case errors.Is(err, files.ErrConflict):
		if err = fmt.Errorf(`%w, and the "Conflict Resolution" is %s`, err, p.Conflict.Name); p.Conflict.Name != "FAIL" {
			f.Route(p.Reject)
			f.Fail(err)
			return
		}
	case errors.Is(err, files.ErrNoFolder):
		err = fmt.Errorf(`%w, and "Create Directory" is false`, err)
	}
	f.Penalize()
	f.Route(to)
	f.Fail(err)
}

// Verify signs in and looks at the Remote Path, as far as no attribute decides them.
func (p *PutSFTP) Verify(ctx context.Context) error {
	return p.verify(ctx, func(s *server) error {
		if p.Blind {
			return nil
		}
		folder := files.FixedStart(p.Directory)
		if !isFixed(p.Directory) {
			folder = files.Dir(folder)
		}
		entry, err := s.Stat(ctx, path.Clean(folder))
		switch {
		case errors.Is(err, fs.ErrNotExist) && p.CreateFolder:
			return nil
		case err == nil && entry.Kind != files.Folder:
			return fmt.Errorf("the Remote Path %q is not a folder", folder)
		}
		return err
	})
}
