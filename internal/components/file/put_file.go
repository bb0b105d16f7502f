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
	"slices"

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
	drafts *drafter
}

func (p *PutFile) Open(_ context.Context, env *sdk.Env) error {
	p.log, p.drafts = env.Log(), newDrafter(env)
	return nil
}

// syncedAtOnce files share the file system's commits, which makes small files several times quicker.
const syncedAtOnce = 32

func (p *PutFile) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for part := range slices.Chunk(files, syncedAtOnce) {
		if err := (putBatch{p, folderSet{}}).put(ctx, part); err != nil {
			return sdk.Transient(err)
		}
	}
	return nil
}

// putBatch is FlowFiles that are synced together, and then get their names in order.
type putBatch struct {
	*PutFile
	changed folderSet
}

// delivery is a FlowFile between its two steps. It has a draft, or an error.
type delivery struct {
	file   *sdk.File
	target string
	draft  draft
	err    error
}

// put stops at the first fault that may pass, so that no file overtakes another.
func (b putBatch) put(ctx context.Context, files []*sdk.File) (stopped error) {
	var begun []delivery
	for _, f := range files {
		d := delivery{file: f}
		d.err = b.begin(ctx, &d)
		begun = append(begun, d)
	}
	var written []*sdk.File
	for _, d := range begun {
		if stopped != nil {
			d.draft.discard()
			continue
		}
		switch err := classify(b.finish(d)); {
		case err == nil:
			written = append(written, d.file)
		case sdk.IsTransient(err) || ctx.Err() != nil:
			stopped = err
		default:
			d.file.Penalize()
			d.file.Fail(err)
		}
	}
	if err := b.changed.sync(); err != nil {
		return err
	}
	for _, f := range written {
		f.Route(b.Success)
	}
	return stopped
}

var errTaken = errors.New("the name is taken")

func (b putBatch) begin(ctx context.Context, d *delivery) error {
	folder, name, err := b.destination(d.file)
	if err != nil {
		return err
	}
	marks, err := b.metadata(d.file)
	if err != nil {
		return err
	}
	if err := b.ensureFolder(folder, marks); err != nil {
		return err
	}
	b.drafts.sweep(folder)
	d.target = filepath.Join(folder, name)
	if _, err := os.Lstat(d.target); err == nil && b.Conflict != "replace" {
		return errTaken
	}
	if d.draft, err = b.drafts.write(ctx, d.file, folder, marks); err != nil {
		return fmt.Errorf("write %q: %w", d.target, err)
	}
	return nil
}

func (b putBatch) finish(d delivery) error {
	err := d.err
	if err == nil {
		err = b.publish(d.draft, d.target)
	}
	if err == nil {
		b.delivered(d.file, d.target)
		return nil
	}
	d.draft.discard()
	if errors.Is(err, errTaken) {
		return b.resolveConflict(d.file, d.target)
	}
	return err
}

// publish makes target appear whole, or not at all.
func (b putBatch) publish(d draft, target string) error {
	if err := b.checkRoom(filepath.Dir(target), filepath.Base(target)); err != nil {
		return err
	}
	err := d.synced()
	if err == nil && b.Conflict == "replace" {
		err = os.Rename(d.path, target)
	} else if err == nil {
		if err = renameNew(d.path, target); errors.Is(err, fs.ErrExist) { // an earlier FlowFile or another writer came between
			return errTaken
		}
	}
	if err != nil {
		return fmt.Errorf("write %q: %w", target, err)
	}
	return nil
}

func (b putBatch) delivered(f *sdk.File, target string) {
	b.changed.add(filepath.Dir(target))
	f.Sent(fileURL(target))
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
