package sdktest

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
)

// Crash is a moment at which a run loses power.
type Crash int

// The moments of a crash.
const (
	// CrashBeforeCommit lets the processor do its work, and saves none of it.
	CrashBeforeCommit Crash = iota + 1
	// CrashAfterCommit saves the processor's work, and does not let it act on its after-durable notes.
	CrashAfterCommit
)

var errCrashed = errors.New("the test crashed the engine")

// crasher is a store that crashes at the checkpoint after the one that starts a run, and those that Open waits for.
type crasher struct {
	store.Store
	disk    *storetest.Disk
	opening func() bool
	moment  atomic.Int64
	commits atomic.Int64
}

func (r *Runner) opening() bool {
	return slices.ContainsFunc(r.engine.Status().Steps, func(s engine.StepStatus) bool {
		return s.ID == subject && s.Condition == engine.Starting
	})
}

func (c *crasher) arm(moment Crash) {
	c.commits.Store(0)
	c.moment.Store(int64(moment))
}

func (c *crasher) Commit(checkpoint *store.Checkpoint) error {
	moment := Crash(c.moment.Load())
	if moment == 0 || c.commits.Add(1) == 1 || c.opening() {
		return c.Store.Commit(checkpoint)
	}
	var err error
	if moment == CrashAfterCommit {
		err = c.Store.Commit(checkpoint)
	}
	c.disk.Crash()
	return errors.Join(errCrashed, err)
}
