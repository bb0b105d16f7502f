package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// FetchFile replaces a FlowFile's content with that of a file, such as one that ListFile found.
//
// It moves or deletes the file only once the FlowFile is safe on disk, and only if the file is still what was read.
// A file to move or delete fails if it has changed since ListFile listed it, and is listed again when it is complete.
type FetchFile struct {
	// The file to read.
	Path sdk.Expr[string] `prop:"File to Fetch" default:"${absolute.path}/${filename}"`
	// What to do with the file afterwards.
	Completion string `prop:"Completion Strategy" default:"None" values:"None|Move File|Delete File"`
	// The folder to move it to, which is made if it is missing.
	Destination sdk.Expr[string] `prop:"Move Destination Directory" when:"Completion Strategy=Move File"`
	// What to do if that folder has a file of the same name. Rename adds a suffix to the new one's name, Keep Existing
	// deletes the new one, and Fail does not fetch it.
	Conflict string `prop:"Move Conflict Strategy" default:"Rename" values:"Rename|Replace File|Keep Existing|Fail" when:"Completion Strategy=Move File"`
	// The level at which to log a file that is not there.
	NotFoundLevel sdk.Choice[files.LogLevel] `prop:"File not Found Log Level" was:"Log level when file not found" default:"ERROR"`
	// The level at which to log a file that may not be read.
	DeniedLevel sdk.Choice[files.LogLevel] `prop:"Permission Denied Log Level" was:"Log level when permission denied" default:"ERROR"`

	// The FlowFile, with the file's content.
	Success sdk.Rel
	// There is no such file.
	NotFound sdk.Rel `rel:"not.found,failure"`
	// The file may not be read.
	Denied sdk.Rel `rel:"permission.denied,failure"`
	// The file could not be read whole, as when it changed meanwhile, or it could not be moved afterwards.
	Failure sdk.Rel

	disk *disk
}

func (p *FetchFile) Open(_ context.Context, env *sdk.Env) error {
	p.disk = newDisk(env)
	return nil
}

func (p *FetchFile) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	path, err := evalFetchPath(p.Path, "File to Fetch", f)
	if err != nil {
		return p.Failure, err
	}
	opened := false
	_, err = files.Fetch{From: p.disk, Path: path, Then: func(file files.Entry) (*files.Note, error) {
		opened = true
		return p.completion(f, file)
	}}.Into(ctx, f)
	switch {
	case err == nil:
		return p.Success, nil
	case !opened && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)):
		p.NotFoundLevel.Value.Refuse(ctx, f, p.NotFound, err)
	case !opened && errors.Is(err, fs.ErrPermission):
		p.DeniedLevel.Value.Refuse(ctx, f, p.Denied, err)
	default:
		return p.Failure, classify(err)
	}
	return sdk.Rel{}, nil
}

func evalFetchPath(property sdk.Expr[string], name string, f *sdk.File) (string, error) {
	path, err := files.EvalFetchPath(property, name, f)
	if err != nil {
		return "", err
	}
	return absolute(path)
}

func (p *FetchFile) completion(f *sdk.File, file files.Entry) (*files.Note, error) {
	if p.Completion == "None" {
		return nil, nil
	}
	if filepath.ToSlash(filepath.Join(f.Get("absolute.path"), f.Get("filename"))) == file.Path { // ListFile's attributes are of this file
		if err := files.CheckAsListed(f, file); err != nil {
			return nil, err
		}
	}
	if p.Completion == "Delete File" {
		return &files.Note{}, nil
	}
	folder, err := p.prepareMove(f, file.Path)
	return &files.Note{Folder: []byte(folder), Conflict: p.Conflict}, err
}

func (p *FetchFile) prepareMove(f *sdk.File, path string) (folder string, err error) {
	if folder, err = evalFetchPath(p.Destination, "Move Destination Directory", f); err != nil {
		return "", err
	}
	if err = os.MkdirAll(folder, 0o777); err == nil {
		err = mayWrite(folder)
	}
	if err != nil {
		return "", fmt.Errorf("prepare the Move Destination Directory: %w", err)
	}
	target := filepath.Join(folder, filepath.Base(path))
	if here, _ := os.Stat(filepath.Dir(path)); here != nil {
		if there, _ := os.Stat(folder); there != nil && os.SameFile(here, there) {
			return "", fmt.Errorf("%s is in the Move Destination Directory already", path)
		}
	}
	if _, err := os.Lstat(target); err == nil && p.Conflict == "Fail" {
		return "", fmt.Errorf("%s exists, and the Move Conflict Strategy is Fail", target)
	}
	return folder, nil
}

// Durable moves or deletes the files whose FlowFiles are on disk.
func (p *FetchFile) Durable(ctx context.Context, notes []files.Note) error {
	return files.Complete(ctx, p.disk.log, p.disk, withSlashes(notes))
}

// withSlashes reads the notes that were stored with Windows' own separators.
func withSlashes(notes []files.Note) []files.Note {
	for i, note := range notes {
		if notes[i].Path = []byte(filepath.ToSlash(string(note.Path))); note.Folder != nil {
			notes[i].Folder = []byte(filepath.ToSlash(string(note.Folder)))
		}
	}
	return notes
}
