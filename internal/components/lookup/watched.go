package lookup

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/sdk"
)

const (
	// watchEvery is also how long a changed file must stay as it is, so that one that is being written is not read.
	watchEvery = time.Second
	maxFile    = 1 << 30
)

// watched is what was made of a file, and is made anew when the file changes. Lookups never wait for that.
type watched[T any] struct {
	path  string
	parse func(data []byte) (*T, error)

	current atomic.Pointer[T]
	stop    context.CancelFunc
	watcher sync.WaitGroup
}

// open reads the file, and watches it until close.
func (w *watched[T]) open(log *slog.Logger, path string, parse func([]byte) (*T, error)) error {
	w.path, w.parse = path, parse
	loaded, err := w.load()
	if err != nil {
		return err
	}
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	w.watcher.Go(func() { w.watch(ctx, log, loaded) })
	return nil
}

func (w *watched[T]) close() {
	if w.stop != nil {
		w.stop()
	}
	w.watcher.Wait()
}

// watch takes a file that is gone for one more version of it, which is nil.
func (w *watched[T]) watch(ctx context.Context, log *slog.Logger, tried os.FileInfo) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for seen := tried; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		before := seen
		if seen, _ = os.Stat(w.path); sameVersion(seen, tried) || !sameVersion(seen, before) {
			continue
		}
		tried = seen
		if _, err := w.load(); err != nil {
			log.Warn("the changed file cannot be used, so lookups go on with what was read before", "error", err)
		} else {
			log.Info("read the changed file", "file", w.path)
		}
	}
}

func sameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// load copies the file into memory. A mapping would crash the process if the file were overwritten in place.
func (w *watched[T]) load() (os.FileInfo, error) {
	info, err := os.Stat(w.path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, fmt.Errorf("%s must be a plain file of at most %v", w.path, sdk.Size(maxFile))
	}
	data, err := os.ReadFile(w.path)
	if err != nil {
		return nil, err
	}
	if after, _ := os.Stat(w.path); !sameVersion(info, after) {
		return nil, sdk.Transient(fmt.Errorf("%s changed while it was read", w.path))
	}
	value, err := w.parse(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", w.path, err)
	}
	w.current.Store(value)
	return info, nil
}
