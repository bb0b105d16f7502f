package files

import (
	"context"
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// looksFirst can refuse a name that is in use only by a look before the rename, as HDFS's client does.
type looksFirst struct {
	System
	taken atomic.Bool
}

func (s *looksFirst) Rename(context.Context, string, string, bool) error {
	if s.taken.Load() {
		return fs.ErrExist
	}
	time.Sleep(10 * time.Millisecond)
	s.taken.Store(true)
	return nil
}

func TestOnlyOneWorkerGetsAName(t *testing.T) {
	b, to := batch{Putter: &Putter{}}, Target{System: &looksFirst{}, Folder: "/out", Name: "a"}
	var workers sync.WaitGroup
	var written atomic.Int32
	for range 4 {
		workers.Go(func() {
			if b.publish(t.Context(), &delivery{Outcome: Outcome{Target: to}, draft: draft{"/out/draft", func() error { return nil }}}) == nil {
				written.Add(1)
			}
		})
	}
	if workers.Wait(); written.Load() != 1 {
		t.Errorf("%d files count as written under one name", written.Load())
	}
}
