package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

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
	NotFoundLevel sdk.Choice[logLevel] `prop:"File not Found Log Level" was:"Log level when file not found" default:"ERROR"`
	// The level at which to log a file that may not be read.
	DeniedLevel sdk.Choice[logLevel] `prop:"Permission Denied Log Level" was:"Log level when permission denied" default:"ERROR"`

	// The FlowFile, with the file's content.
	Success sdk.Rel
	// There is no such file.
	NotFound sdk.Rel `rel:"not.found,failure"`
	// The file may not be read.
	Denied sdk.Rel `rel:"permission.denied,failure"`
	// The file could not be read whole, as when it changed meanwhile, or it could not be moved afterwards.
	Failure sdk.Rel

	log *slog.Logger
}

// logLevel is nil for none.
type logLevel struct{ level *slog.Level }

func (logLevel) Options() map[string]logLevel {
	return map[string]logLevel{
		"TRACE": {new(slog.LevelDebug)}, "DEBUG": {new(slog.LevelDebug)}, "INFO": {new(slog.LevelInfo)},
		"WARN": {new(slog.LevelWarn)}, "ERROR": {new(slog.LevelError)}, "FATAL": {new(slog.LevelError)}, "NONE": {},
	}
}

func (p *FetchFile) Open(_ context.Context, env *sdk.Env) error {
	p.log = env.Log()
	return nil
}

func (p *FetchFile) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	path, err := absolute(p.Path, "File to Fetch", f)
	if err != nil {
		return p.Failure, err
	}
	source, info, err := openRegular(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return p.refuse(ctx, f, p.NotFound, p.NotFoundLevel.Value, err)
	case errors.Is(err, fs.ErrPermission):
		return p.refuse(ctx, f, p.Denied, p.DeniedLevel.Value, err)
	case err != nil:
		return p.Failure, classify(err)
	}
	defer func() { _ = source.Close() }() // it was only read

	if p.Completion != "None" && changedSinceListed(f, path, info) {
		return p.Failure, fmt.Errorf("%s has changed since it was listed and may be half written, so it is left to be listed again", path)
	}
	note := completion{Path: []byte(path), Version: versionOf(info)}
	if p.Completion == "Move File" {
		folder, err := p.prepareMove(f, path)
		if err != nil {
			return p.Failure, classify(err)
		}
		note.Folder, note.Conflict = []byte(folder), p.Conflict
	}
	if err := load(ctx, f, source, note.Version); err != nil {
		return p.Failure, classify(fmt.Errorf("read %s: %w", path, err))
	}
	if p.Completion != "None" {
		f.Tx().AfterDurable(note)
	}
	return p.Success, nil
}

// changedSinceListed goes by ListFile's attributes, if they are of this file.
func changedSinceListed(f *sdk.File, path string, now fs.FileInfo) bool {
	size, sizeErr := strconv.ParseInt(f.Get("file.size"), 10, 64)
	modified, timeErr := time.Parse(timeLayout, f.Get("file.lastModifiedTime"))
	return sizeErr == nil && timeErr == nil && filepath.Join(f.Get("absolute.path"), f.Get("filename")) == path &&
		(size != now.Size() || modified.Unix() != now.ModTime().Unix())
}

func absolute(property sdk.Expr[string], name string, f *sdk.File) (string, error) {
	path, err := property.Eval(f)
	if err != nil {
		return "", err
	}
	if path == "" {
		return "", fmt.Errorf("the %s %s is empty for this FlowFile", name, property)
	}
	return filepath.Abs(path)
}

// openRegular looks first, since opening a pipe would wait for its writer.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	source, err := os.Open(path)
	return source, info, err
}

// load reads a file into f, unless it is not, or does not stay, the given version.
func load(ctx context.Context, f *sdk.File, source *os.File, want version) error {
	return f.Write(func(w io.Writer) error {
		if _, err := io.Copy(w, io.LimitReader(cancellable{ctx, source}, want.Size)); err != nil {
			return err
		}
		_, err := unchanged(source, want)
		return err
	})
}

func (p *FetchFile) refuse(ctx context.Context, f *sdk.File, to sdk.Rel, at logLevel, reason error) (sdk.Rel, error) {
	if at.level != nil {
		p.log.Log(ctx, *at.level, "Cannot fetch a file", "reason", reason)
	}
	f.Penalize()
	f.Route(to)
	f.Fail(reason)
	return sdk.Rel{}, nil
}

func (p *FetchFile) prepareMove(f *sdk.File, path string) (folder string, err error) {
	if folder, err = absolute(p.Destination, "Move Destination Directory", f); err != nil {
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
