package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weirflow/weir/sdk"
)

// draft is a FlowFile's content under a hidden name, on its way to the disk.
type draft struct {
	path      string
	committed func() error // waits
}

// drafter names one step's drafts. The names tell whose they are and from which start, so that it can clear away what
// a crash has left.
type drafter struct {
	own, current string // the prefixes of its drafts: from any start, and from this one
	count        atomic.Int64

	mu    sync.Mutex
	swept map[string]bool // by URL
	// stranded has the drafts of this start that an outage kept from being removed, by the URL of their folder.
	stranded map[string][]string
}

func newDrafter(env *sdk.Env) *drafter {
	store, boot := env.Store()
	own := fmt.Sprintf(".weir-%.8x-", sha256.Sum256([]byte(store+env.ID())))
	return &drafter{own: own, current: fmt.Sprint(own, boot, "-"), swept: map[string]bool{}, stranded: map[string][]string{}}
}

func isDraft(name string) bool {
	return strings.HasPrefix(name, ".weir-") && strings.HasSuffix(name, ".part")
}

// write returns as soon as the commit has begun. After an error it returns what there is to discard.
func (d *drafter) write(ctx context.Context, f *sdk.File, to Target, replace bool) (draft, error) {
	name := to.Draft
	if name == "" {
		name = fmt.Sprint(d.current, d.count.Add(1), ".part")
	}
	path := Join(to.Folder, name)
	w, err := to.System.Create(ctx, path, to.Marks, replace)
	if err != nil && (to.Draft != "" || !isOutage(ctx, to.System, err)) {
		return draft{}, err
	}
	if err == nil {
		if err = to.copy(ctx, w, f); err != nil {
			w.Abort()
		}
	}
	if err != nil {
		return draft{path, func() error { return nil }}, err
	}
	committed := sync.OnceValue(w.Commit)
	go func() { _ = committed() }()
	return draft{path, committed}, nil
}

func (t Target) copy(ctx context.Context, w io.Writer, f *sdk.File) error {
	content := &io.LimitedReader{R: cancellable{ctx, f.Content()}, N: f.Size()} // the size lets a copy fit its buffers
	if t.Encode == nil {
		_, err := io.Copy(w, content)
		return err
	}
	packer, err := t.Encode(w)
	if err != nil {
		return err
	}
	_, err = io.Copy(packer, content)
	return cmp.Or(err, packer.Close())
}

// cancellable lets a stop interrupt the copy of a large file.
type cancellable struct {
	ctx    context.Context
	source io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.source.Read(p)
}

// discard removes a draft that has not got its name. A server that is known to be down is not kept waiting for.
func (d *drafter) discard(ctx context.Context, to Target, gone draft, down bool) {
	if gone.path == "" {
		return
	}
	_ = gone.committed()
	if !down {
		down = isOutage(ctx, to.System, to.System.Remove(ctx, gone.path))
	}
	if down && (to.Draft != to.Name || to.Conflict != Replace) { // the next attempt replaces that one
		d.mu.Lock()
		defer d.mu.Unlock()
		folder := to.System.URL(to.Folder)
		d.stranded[folder] = append(d.stranded[folder], gone.path)
	}
}

// maxSwept bounds the memory of a flow that makes new folders for ever.
const maxSwept = 10_000

// sweep removes stranded drafts and, at the first visit to a folder, those of earlier starts. One that stays only takes
// up room.
func (d *drafter) sweep(ctx context.Context, to Target) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder := to.System.URL(to.Folder)
	if !d.swept[folder] && to.Draft == "" && !to.Blind {
		err := eachName(ctx, to.System, to.Folder, func(name string) {
			if isDraft(name) && strings.HasPrefix(name, d.own) && !strings.HasPrefix(name, d.current) {
				d.stranded[folder] = append(d.stranded[folder], Join(to.Folder, name))
			}
		})
		if isOutage(ctx, to.System, err) {
			return err
		}
		if len(d.swept) == maxSwept {
			clear(d.swept)
		}
		d.swept[folder] = true
	}
	for i, path := range d.stranded[folder] {
		if err := to.System.Remove(ctx, path); isOutage(ctx, to.System, err) {
			d.stranded[folder] = d.stranded[folder][i:]
			return err
		}
	}
	delete(d.stranded, folder)
	return nil
}

func eachName(ctx context.Context, tree Tree, folder string, visit func(name string)) error {
	for cursor := ""; ; {
		page, next, err := tree.List(ctx, folder, cursor)
		for _, entry := range page {
			visit(entry.Name())
		}
		if cursor = next; err != nil || next == "" {
			return err
		}
	}
}
