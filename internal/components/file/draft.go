package file

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weirflow/weir/sdk"
)

// draft is a FlowFile's content under a hidden name, on its way to the disk.
type draft struct {
	path   string
	synced func() error // waits
}

// drafter makes one PutFile's drafts. Their names tell whose they are and from which start, so that it can clear
// away what a crash has left.
type drafter struct {
	own, current string // the prefixes of its drafts: from any start, and from this one
	sync         func(*os.File) error
	count        atomic.Int64

	mu    sync.Mutex
	swept folderSet
}

func newDrafter(env *sdk.Env) *drafter {
	store, boot := env.Store()
	own := fmt.Sprintf(".weir-%.8x-", sha256.Sum256([]byte(store+env.ID())))
	return &drafter{own: own, current: fmt.Sprint(own, boot, "-"), sync: (*os.File).Sync, swept: folderSet{}}
}

func isDraft(name string) bool {
	return strings.HasPrefix(name, ".weir-") && strings.HasSuffix(name, ".part")
}

// write returns as soon as the sync has begun.
func (d *drafter) write(ctx context.Context, f *sdk.File, folder string, marks metadata) (draft, error) {
	path := filepath.Join(folder, fmt.Sprint(d.current, d.count.Add(1), ".part"))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, marks.initialMode(0o666))
	if err != nil {
		return draft{}, err
	}
	if _, err = io.Copy(file, cancellable{ctx, f.Content()}); err == nil {
		err = marks.apply(path, f.Tx().Env().Log())
	}
	if err != nil {
		_, _ = file.Close(), os.Remove(path) // or else the next start does
		return draft{}, err
	}
	synced := sync.OnceValue(func() error { return cmp.Or(d.sync(file), file.Close()) })
	go func() { _ = synced() }()
	return draft{path, synced}, nil
}

// discard removes a draft that has not been renamed.
func (d draft) discard() {
	if d.path != "" {
		_, _ = d.synced(), os.Remove(d.path) // or else the next start does
	}
}

// maxSwept bounds the memory of a flow that makes new folders for ever.
const maxSwept = 10_000

// sweep removes the drafts of earlier starts, at the first visit to a folder. One that stays only takes up room.
func (d *drafter) sweep(folder string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, done := d.swept[folder]; done {
		return
	}
	if len(d.swept) == maxSwept {
		clear(d.swept)
	}
	d.swept.add(folder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); isDraft(name) && strings.HasPrefix(name, d.own) && !strings.HasPrefix(name, d.current) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}
