package files

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"github.com/weirflow/weir/sdk"
)

// Target is where and how one FlowFile is written.
type Target struct {
	System System
	// Folder and Name should come from [EvalPath] and pass [CheckName].
	Folder, Name string
	Marks        Marks
	Conflict     Conflict
	// MakeFolder allows a missing Folder to be made. Otherwise that is [ErrNoFolder].
	MakeFolder bool
	// Fixed says that no attribute chooses the Folder. If that may not be written to, the step then pauses, since every
	// FlowFile would fail alike.
	Fixed bool
	// Blind says that the Folder may not be looked at or listed, as in a drop box. It is then made without a look, if
	// at all, and the drafts that a crash leaves stay.
	Blind bool
	// MaxFiles, unless zero, fails the FlowFile if the Folder has this many other entries.
	MaxFiles int
	// Draft is the name to write under, in place of a hidden one of Weir's. If it is the Name, there is no rename.
	Draft string
	// Encode packs the content. It must give the same bytes each time.
	Encode func(io.Writer) (io.WriteCloser, error)
}

// Outcome is what became of a FlowFile.
type Outcome struct {
	// Target has the Name that the file got.
	Target
	// Ignored tells that the name was in use, and nothing was written.
	Ignored    bool
	MadeFolder bool
	// Err is a fault of this FlowFile alone.
	Err error
}

// Path returns that of the file.
func (t Target) Path() string { return Join(t.Folder, t.Name) }

// Putter is the whole of a sink that writes files. Each is written under a hidden name, made safe and then renamed,
// so nobody sees a part of it. It is safe for concurrent use.
type Putter struct {
	drafts *drafter
	plan   func(*sdk.File) (Target, error)
	route  func(*sdk.File, Outcome)
	// naming keeps two workers from one name, since some systems can only look before they rename.
	naming [64]sync.Mutex
}

// NewPutter returns a Putter that asks plan where each FlowFile goes, and tells route once its file is safe or has
// failed. Provenance has the address by then.
func NewPutter(env *sdk.Env, plan func(*sdk.File) (Target, error), route func(*sdk.File, Outcome)) *Putter {
	return &Putter{drafts: newDrafter(env), plan: plan, route: route}
}

// committedAtOnce files share the file system's commits, which makes small files several times quicker.
const committedAtOnce = 32

// Send writes the FlowFiles in order. It stops at the first fault that may pass, so that no file overtakes another.
func (p *Putter) Send(ctx context.Context, files []*sdk.File) error {
	for len(files) > 0 {
		b := batch{Putter: p, changed: folderSet{}, checked: map[string]bool{}}
		begun := b.beginSome(ctx, files)
		if err := b.finishAll(ctx, begun); err != nil {
			return passing(err)
		}
		files = files[len(begun):]
	}
	return nil
}

// batch is FlowFiles that are made safe together, and then get their names in order.
type batch struct {
	*Putter
	changed folderSet
	checked map[string]bool // the folders that are known to be there, by URL
}

// delivery is a FlowFile between its two steps.
type delivery struct {
	file *sdk.File
	Outcome
	draft draft
}

func (b batch) beginSome(ctx context.Context, files []*sdk.File) (begun []*delivery) {
	for _, f := range files[:min(len(files), committedAtOnce)] {
		d := &delivery{file: f}
		if d.Target, d.Err = b.plan(f); d.Err == nil {
			d.Err = b.begin(ctx, d)
		}
		if begun = append(begun, d); stopsAll(d.Err) || d.Draft != "" { // the next may want the same draft's name
			break
		}
	}
	return begun
}

func (b batch) begin(ctx context.Context, d *delivery) (err error) {
	if folder := d.System.URL(d.Folder); !b.checked[folder] {
		if d.MadeFolder, err = b.prepareFolder(ctx, d.Target); err != nil {
			return err
		}
		b.checked[folder] = true
	}
	if d.Conflict != Replace {
		if _, err := d.System.Lstat(ctx, d.Path()); err == nil {
			return errTaken
		} else if isOutage(ctx, d.System, err) {
			return err
		}
	}
	return b.write(ctx, d)
}

func (b batch) prepareFolder(ctx context.Context, to Target) (made bool, err error) {
	if made, err = b.changed.prepare(ctx, to); to.Fixed && errors.Is(err, fs.ErrPermission) {
		return false, sdk.Pause(err)
	} else if err != nil {
		return false, err
	}
	return made, b.drafts.sweep(ctx, to)
}

func (b batch) write(ctx context.Context, d *delivery) (err error) {
	replace := d.Draft != "" && (d.Draft != d.Name || d.Conflict == Replace)
	d.draft, err = b.drafts.write(ctx, d.file, d.Target, replace)
	if errors.Is(err, fs.ErrExist) && d.Draft == d.Name {
		return errTaken
	} else if errors.Is(err, fs.ErrPermission) && d.Fixed && d.Draft == "" { // the FlowFile has no part in that name
		return sdk.Pause(fmt.Errorf("write a hidden file to %q: %w", d.Folder, err))
	} else if err != nil {
		return fmt.Errorf("write %q: %w", d.Path(), err)
	}
	return nil
}

func (b batch) finishAll(ctx context.Context, begun []*delivery) (stopped error) {
	var finished []*delivery
	for _, d := range begun {
		if stopped == nil {
			if d.Err = b.finish(ctx, d); stopsAll(d.Err) || d.Err != nil && ctx.Err() != nil {
				stopped = d.Err
			} else {
				finished = append(finished, d)
			}
		}
		b.drafts.discard(ctx, d.Target, d.draft, stopped != nil && d.System != nil && d.System.Remote())
	}
	if err := b.changed.sync(ctx); err != nil {
		return err
	}
	for _, d := range finished {
		if d.Err == nil && !d.Ignored {
			d.file.Sent(d.System.URL(d.Path()))
		}
		b.route(d.file, d.Outcome)
	}
	return stopped
}

func (b batch) finish(ctx context.Context, d *delivery) error {
	err := d.Err
	if err == nil {
		err = b.publish(ctx, d)
	}
	if errors.Is(err, errTaken) {
		err = b.resolveConflict(ctx, d)
	}
	if err == nil {
		b.changed.add(d.System, d.Folder) // a file that was there may be this FlowFile's own, from just before a crash
	}
	return err
}

// publish makes the file appear whole, or not at all.
func (b batch) publish(ctx context.Context, d *delivery) error {
	if err := checkRoom(ctx, d.Target); err != nil {
		return err
	}
	err := d.draft.committed()
	if err == nil && d.draft.path != d.Path() {
		turn := &b.naming[crc32.ChecksumIEEE([]byte(d.Path()))%uint32(len(b.naming))]
		turn.Lock()
		err = d.System.Rename(ctx, d.draft.path, d.Path(), d.Conflict == Replace)
		turn.Unlock()
		if errors.Is(err, fs.ErrExist) && d.Conflict != Replace { // an earlier FlowFile or another writer came between
			return errTaken
		}
	}
	if err != nil {
		return fmt.Errorf("write %q: %w", d.Path(), err)
	}
	d.draft = draft{}
	return nil
}

func checkRoom(ctx context.Context, to Target) error {
	if to.MaxFiles == 0 {
		return nil
	}
	others := 0
	err := eachName(ctx, to.System, to.Folder, func(name string) {
		if name != to.Name && !isDraft(name) {
			others++
		}
	})
	if err == nil && others >= to.MaxFiles {
		return fmt.Errorf("the folder %q has %d entries, and the Maximum File Count is %d", to.Folder, others, to.MaxFiles)
	}
	return err
}
