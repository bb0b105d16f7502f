// Package folder loads the plug-ins in a folder, and follows it while they come, change and go.
package folder

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/catalog"
)

// The folder is looked at, and not subscribed to, since network shares and mounted volumes send no events.
const (
	quietPause = time.Second
	// settlePause is how long a file must stay as it is, or stay away, for that to count.
	settlePause = 300 * time.Millisecond
)

// Options is what a Folder is made from.
type Options struct {
	Path string
	// Copies is where the private copies of the programs are kept. It is the temporary folder if empty.
	Copies  string
	Builtin *catalog.Catalog
	Log     *slog.Logger
	// Patience is how long the first reading waits, if not for ever. Watch takes up the files that are still loading.
	Patience time.Duration
}

// Folder is a plug-in folder. It is first read when a component is looked up.
type Folder struct {
	options Options
	ctx     context.Context // of the loading
	cancel  context.CancelFunc
	copies  *copies
	slots   chan struct{}
	results chan result
	loaders sync.WaitGroup

	first sync.Once
	shown atomic.Pointer[view]

	// These belong to the first reading, and then to Watch.
	files   map[string]*file
	problem string
	retired []*build // replaced, and perhaps still in a flow
}

// New returns a folder that has not been read. Loading is given up once ctx ends.
func New(ctx context.Context, o Options) *Folder {
	f := &Folder{
		options: o, copies: &copies{parent: o.Copies}, files: map[string]*file{},
		slots: make(chan struct{}, loadsAtOnce), results: make(chan result),
	}
	f.ctx, f.cancel = context.WithCancel(ctx)
	f.shown.Store(&view{})
	return f
}

// Path is where the folder is. It need not exist.
func (f *Folder) Path() string { return f.options.Path }

// Catalog returns the built-in components, with those that the folder has at each moment.
func (f *Folder) Catalog() *catalog.Catalog {
	return f.options.Builtin.With(func() catalog.Plugins { return f.view().plugins })
}

func (f *Folder) view() *view {
	f.Load()
	return f.shown.Load()
}

// Load reads the folder, unless that has been done, and returns when each file is loaded or refused.
func (f *Folder) Load() {
	f.first.Do(func() {
		defer f.publish()
		var enough <-chan time.Time
		if f.options.Patience > 0 {
			enough = time.After(f.options.Patience)
		}
		for f.look(false); f.loading() != nil; {
			select {
			case r := <-f.results:
				f.take(r)
			case <-enough:
				f.options.Log.Warn("going on without plug-ins that are slow to start", "files", strings.Join(f.loading(), ", "))
				return
			case <-f.ctx.Done():
				return
			}
		}
	})
}

// Watch follows the folder until ctx ends, and calls changed whenever its listing or its components differ. A program
// that was replaced or removed stays usable until changed reports that nothing holds on to an old one.
func (f *Folder) Watch(ctx context.Context, changed func() (released bool)) {
	f.Load()
	timer := time.NewTimer(settlePause)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-f.results:
			f.take(r)
		case <-timer.C:
			differs, settling := f.look(true)
			if timer.Reset(quietPause); settling {
				timer.Reset(settlePause)
			}
			if !differs {
				continue
			}
		}
		if f.publish() && changed() {
			if err := f.closeRetired(); err != nil {
				f.options.Log.Warn("cannot clear away a plug-in that is no longer used", "cause", err)
			}
		}
	}
}

func (f *Folder) retire(builds ...*build) {
	for _, b := range builds {
		if b != nil {
			f.retired = append(f.retired, b)
		}
	}
}

func (f *Folder) closeRetired() (err error) {
	for _, b := range f.retired {
		err = errors.Join(err, b.close())
	}
	f.retired = nil
	return err
}

// Close ends the plug-ins' processes, and deletes their copies. Watch must have returned.
func (f *Folder) Close() error {
	f.cancel()
	f.first.Do(func() {}) // waits for a reading that is under way, and prevents a later one
	f.loaders.Wait()
	for name, file := range f.files {
		f.retire(file.used, file.candidate)
		delete(f.files, name)
	}
	return errors.Join(f.closeRetired(), f.copies.close())
}
