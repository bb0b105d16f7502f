package file

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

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
	Modified sdk.Expr[timestamp] `prop:"Last Modified Time,optional"`
	// The file's permissions, such as rw-r----- or 640. New folders get the same, and x for whoever has r or w.
	Permissions sdk.Expr[permissions] `prop:"Permissions,optional"`
	// The user who owns the file and new folders. If the system refuses, the file is still written, with a warning.
	Owner sdk.Expr[string] `prop:"Owner,optional"`
	// The group of the file and new folders. If the system refuses, the file is still written, with a warning.
	Group sdk.Expr[string] `prop:"Group,optional"`

	// FlowFiles that are safe in their files, and those that were ignored.
	Success sdk.Rel
	// FlowFiles that could not be written.
	Failure sdk.Rel

	log    *slog.Logger
	drafts draftNames
	sync   func(*os.File) error // tests fill the disk here
}

func (p *PutFile) Open(_ context.Context, env *sdk.Env) error {
	store, _ := env.Store()
	p.log, p.sync = env.Log(), (*os.File).Sync
	p.drafts.writer = fmt.Sprintf("%.8x", sha256.Sum256([]byte(store+env.ID())))
	return nil
}

func (p *PutFile) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) (stopped error) {
	draft, release := p.drafts.take()
	defer release()
	batch := putBatch{PutFile: p, draft: draft, changed: folderSet{}}
	var written []*sdk.File
	for _, f := range files {
		err := classify(batch.put(ctx, f))
		if err != nil && (sdk.IsTransient(err) || ctx.Err() != nil) {
			stopped = sdk.Transient(err)
			break
		}
		if err != nil {
			f.Penalize()
			f.Fail(err)
			continue
		}
		written = append(written, f)
	}
	if err := batch.changed.sync(); err != nil {
		return sdk.Transient(err)
	}
	for _, f := range written {
		f.Route(p.Success)
	}
	return stopped
}

// putBatch is one call of Send.
type putBatch struct {
	*PutFile
	draft   string // the name under which each file is written
	changed folderSet
}

func (b putBatch) put(ctx context.Context, f *sdk.File) error {
	folder, name, err := b.destination(f)
	if err != nil {
		return err
	}
	marks, err := b.metadata(f)
	if err != nil {
		return err
	}
	if err := b.ensureFolder(folder, marks); err != nil {
		return err
	}
	target := filepath.Join(folder, name)
	if _, err := os.Lstat(target); err == nil && b.Conflict != "replace" {
		return b.resolveConflict(f, target)
	}
	if err := b.checkRoom(folder, name); err != nil {
		return err
	}
	err = b.write(ctx, f, target, marks)
	if errors.Is(err, fs.ErrExist) && b.Conflict != "replace" { // another writer came between
		return b.resolveConflict(f, target)
	}
	if err != nil {
		return fmt.Errorf("write %q: %w", target, err)
	}
	b.delivered(f, target)
	return nil
}

func (b putBatch) delivered(f *sdk.File, target string) {
	b.changed.add(filepath.Dir(target))
	f.Sent(fileURL(target))
}

func (p *PutFile) destination(f *sdk.File) (folder, name string, err error) {
	name = f.Get("filename")
	if !filepath.IsLocal(name) || name != filepath.Base(name) || name == "." {
		return "", "", fmt.Errorf("the filename %q is not a plain name; a folder belongs in the Directory", name)
	}
	if isDraft(name) {
		return "", "", fmt.Errorf("the filename %q is of the form that Weir keeps for unfinished files", name)
	}
	if folder, err = p.Directory.Eval(f); err != nil {
		return "", "", err
	}
	if folder == "" {
		return "", "", fmt.Errorf("the Directory, %s, is empty for this FlowFile", p.Directory)
	}
	if steps := stepsUp(folder); steps > 0 {
		own, _ := p.Directory.Eval(nil) // what the flow's author wrote, with its variables
		if steps > max(stepsUp(own), stepsUp(p.Directory.String())) {
			return "", "", fmt.Errorf(`an attribute adds ".." to the Directory, which makes it %q`, folder)
		}
	}
	folder, err = filepath.Abs(folder)
	return folder, name, err
}

func stepsUp(path string) (steps int) {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if part == ".." {
			steps++
		}
	}
	return steps
}

func (b putBatch) ensureFolder(folder string, marks metadata) error {
	_, err := os.Stat(folder)
	parent := filepath.Dir(folder)
	if !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if !b.CreateFolders {
		return fmt.Errorf(`the folder %q does not exist, and "Create Missing Directories" is false`, folder)
	}
	if err := b.ensureFolder(parent, marks); err != nil {
		return err
	}
	marks = marks.forFolder()
	b.changed.add(parent)
	if err := os.Mkdir(folder, marks.initialMode(fs.ModePerm)); errors.Is(err, fs.ErrExist) {
		return nil // another worker made it
	} else if err != nil {
		return err
	}
	return marks.apply(folder, b.log)
}

func (b putBatch) checkRoom(folder, name string) error {
	if b.MaxFiles == nil {
		return nil
	}
	entries, err := os.ReadDir(folder)
	others := 0
	for _, entry := range entries {
		if entry.Name() != name && !isDraft(entry.Name()) {
			others++
		}
	}
	if err == nil && others >= *b.MaxFiles {
		return fmt.Errorf("the folder %q has %d entries, and the Maximum File Count is %d", folder, others, *b.MaxFiles)
	}
	return err
}

func (b putBatch) resolveConflict(f *sdk.File, target string) error {
	if b.Conflict == "ignore" {
		b.changed.add(filepath.Dir(target)) // it may be this FlowFile's own, from just before a crash
		return nil
	}
	same, err := holds(target, f)
	if err != nil || !same {
		return errors.Join(fmt.Errorf(`%q already exists, and the "Conflict Resolution Strategy" is fail`, target), err)
	}
	b.delivered(f, target)
	return nil
}

// holds tells whether the file at path has exactly f's content.
func holds(path string, f *sdk.File) (bool, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != f.Size() {
		return false, err
	}
	existing, err := os.Open(path)
	if err != nil {
		return false, err
	}
	there, here := sha256.New(), sha256.New()
	_, thereErr := io.Copy(there, existing)
	_, hereErr := io.Copy(here, f.Content())
	return bytes.Equal(there.Sum(nil), here.Sum(nil)), cmp.Or(thereErr, hereErr, existing.Close())
}
