package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/sdk"
)

// draftNames gives each of a PutFile's workers a temporary name. The names are the same in every run, so what a crash
// leaves in a folder is cleared by the next write there.
type draftNames struct {
	writer string

	mu    sync.Mutex
	inUse []bool
}

func (d *draftNames) take() (name string, release func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := slices.Index(d.inUse, false)
	if n < 0 {
		n, d.inUse = len(d.inUse), append(d.inUse, false)
	}
	d.inUse[n] = true
	return fmt.Sprintf(".weir-%s-%d.part", d.writer, n), func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.inUse[n] = false
	}
}

func isDraft(name string) bool {
	return strings.HasPrefix(name, ".weir-") && strings.HasSuffix(name, ".part")
}

// write makes target appear whole, or not at all.
func (b putBatch) write(ctx context.Context, f *sdk.File, target string, marks metadata) (err error) {
	path := filepath.Join(filepath.Dir(target), b.draft)
	_ = os.Remove(path) // if one is there and stays, the next line says so
	draft, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, marks.initialMode(0o666))
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(path) // or else the next write does
		}
	}()
	if _, err = io.Copy(draft, cancellable{ctx, f.Content()}); err == nil {
		err = marks.apply(path, b.log)
	}
	if err == nil {
		err = b.sync(draft)
	}
	if err := cmp.Or(err, draft.Close()); err != nil {
		return err
	}
	if b.Conflict == "replace" {
		return os.Rename(path, target)
	}
	return renameNew(path, target)
}
