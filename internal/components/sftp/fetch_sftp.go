package sftp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"strings"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// FetchSFTP replaces a FlowFile's content with that of a file on an SFTP server, such as one that ListSFTP found. A
// server that is down is waited for.
//
// It moves or deletes the file only once the FlowFile is safe on disk, and only if the file is still what was read.
// A file to move or delete fails if it has changed since ListSFTP listed it, and is listed again when it is complete.
type FetchSFTP struct {
	connector
	// The file to read, such as ${path}/${filename}. Only an attribute that begins it can lead upwards with "..".
	Path sdk.Expr[string] `prop:"Remote File"`
	// What to do with the file afterwards. If the server refuses, the file stays, with a warning.
	Completion string `prop:"Completion Strategy" default:"None" values:"None|Move File|Delete File"`
	// The folder to move it to. If that has a file of the same name, the new one's name gets a suffix.
	Destination sdk.Expr[string] `prop:"Move Destination Directory" when:"Completion Strategy=Move File"`
	// Whether to make that folder if it is missing.
	CreateFolder bool `prop:"Create Directory" default:"false" when:"Completion Strategy=Move File"`
	// Whether to do without a look at that folder, for a server that allows none.
	Blind bool `prop:"Disable Directory Listing" default:"false" when:"Completion Strategy=Move File"`
	// The level at which to log a file that is not there.
	NotFoundLevel sdk.Choice[files.LogLevel] `prop:"Log Level When File Not Found" was:"fetchfiletransfer-notfound-loglevel" default:"ERROR"`

	// The FlowFile, with the file's content.
	Success sdk.Rel
	// There is no such file.
	NotFound sdk.Rel `rel:"not.found,failure"`
	// The file may not be read.
	Denied sdk.Rel `rel:"permission.denied,failure"`
	// The file could not be read whole, as when it changed meanwhile, or the FlowFile names none.
	Failure sdk.Rel `rel:"comms.failure,failure"`
}

func (p *FetchSFTP) Open(_ context.Context, env *sdk.Env) error {
	p.open(env.Log())
	return nil
}

// Verify signs in, unless attributes decide where to.
func (p *FetchSFTP) Verify(ctx context.Context) error {
	return p.verify(ctx, func(*server) error { return nil })
}

func (p *FetchSFTP) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	err := p.fetch(ctx, f)
	level, to := files.LoggedAt(slog.LevelError), p.Failure
	switch {
	case err == nil:
		return p.Success, nil
	case sdk.IsTransient(err) || ctx.Err() != nil:
		return p.Failure, err
	case errors.Is(err, fs.ErrNotExist):
		level, to = p.NotFoundLevel.Value, p.NotFound
	case errors.Is(err, fs.ErrPermission):
		to = p.Denied
	}
	f.Set("fetch.failure.reason", to.String())
	level.Refuse(ctx, f, to, err)
	return sdk.Rel{}, nil
}

func (p *FetchSFTP) fetch(ctx context.Context, f *sdk.File) error {
	s, err := p.serverFor(f)
	if err != nil {
		return err
	}
	written, err := files.EvalFetchPath(p.Path, "Remote File", f)
	if err != nil {
		return err
	}
	_, err = files.Fetch{From: s, Path: path.Clean(written), Then: func(file files.Entry) (*files.Note, error) {
		return p.completion(f, s, file)
	}}.Into(ctx, f)
	f.Set("sftp.remote.host", s.host)
	f.Set("sftp.remote.port", s.port)
	f.Set("sftp.remote.filename", written)
	if slash := strings.LastIndexByte(written, '/'); slash >= 0 {
		f.Set("path", written[:slash])
	}
	f.Set("filename", files.Base(written))
	return err
}

func (p *FetchSFTP) completion(f *sdk.File, s *server, file files.Entry) (*files.Note, error) {
	if p.Completion == "None" {
		return nil, nil
	}
	if f.Get("sftp.remote.host") == s.host && path.Clean(f.Get("path")+"/"+f.Get("filename")) == file.Path { // ListSFTP's attributes are of this file
		if err := files.CheckAsListed(f, file); err != nil {
			return nil, err
		}
	}
	note := &files.Note{Site: s.stored()}
	if p.Completion == "Delete File" {
		return note, nil
	}
	folder, err := files.EvalFetchPath(p.Destination, "Move Destination Directory", f)
	if err != nil {
		return nil, err
	}
	if folder = path.Clean(folder); folder == files.Dir(file.Path) {
		return nil, fmt.Errorf("%q is in the Move Destination Directory already", file.Path)
	}
	note.Folder, note.MustExist, note.Blind = []byte(folder), !p.CreateFolder, p.Blind
	return note, checkPath(folder)
}

// Durable moves or deletes the files whose FlowFiles are on disk.
func (p *FetchSFTP) Durable(ctx context.Context, notes []files.Note) error {
	for len(notes) > 0 {
		same := 1
		for same < len(notes) && notes[same].Site == notes[0].Site {
			same++
		}
		a, err := parseAccount(notes[0].Site)
		if err != nil {
			return sdk.Halt(fmt.Errorf("read a saved after-durable note: %w", err))
		}
		if p.confined || !p.KeyFile.IsSet() {
			a.keyFile = ""
		} else if isFixed(p.KeyFile) { // it may have been mended since
			a.keyFile, _ = p.KeyFile.Eval(nil)
		}
		if err := files.Complete(ctx, p.log, p.serverOf(a), notes[:same]); err != nil {
			return err
		}
		notes = notes[same:]
	}
	return nil
}
