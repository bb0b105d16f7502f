package child

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// reportAfter ends a slow batch's call early, so that Weir's limit on a call is in effect one on a FlowFile.
const reportAfter = 500 * time.Millisecond

// transform answers for one slice of a batch.
func (c *instance) transform(t *wire.Talk, in *wire.Reader, out *wire.Writer) {
	slice, goOn := in.Slice(), false
	if slice.Passes != 0 {
		defer func() { c.baton(slice.Passes) <- goOn }()
	}
	m := wire.Receive(t, in, c.env)
	defer m.Close()
	if slice.Takes == 0 || <-c.baton(slice.Takes) {
		goOn = c.transformEach(t.Context(), m, slice.StopAt, out)
	}
	c.batons.Delete(slice.Takes)
	m.WriteSummary(out)
}

// baton tells a slice whether to go on from the one before it. Either may be there first.
func (c *instance) baton(number uint64) chan bool {
	found, _ := c.batons.LoadOrStore(number, make(chan bool, 1))
	baton, _ := found.(chan bool)
	return baton
}

// transformEach stops after a FlowFile that the engine may want to try again, as none behind that one may have had effects.
func (c *instance) transformEach(ctx context.Context, m *wire.Mirror, stopAt []string, out *wire.Writer) (goOn bool) {
	var enough atomic.Bool
	defer time.AfterFunc(reportAfter, func() { enough.Store(true) }).Stop()
	defer context.AfterFunc(ctx, func() { enough.Store(true) })()
	for _, f := range m.Inputs {
		mark := m.Tx.Mark()
		relationship, err := c.transformOne(ctx, f)
		if fate, _, _ := f.Outcome(); err == nil && fate == txn.Held {
			err = errors.New("a Transform cannot hold a FlowFile")
		}
		room := m.WriteTransformed(out, f, mark, relationship, err)
		if err != nil {
			f.Undo()
			m.Tx.Undo(mark)
			f.Fail(err)
		} else if relationship != "" {
			f.Route(relationship)
		}
		if !room || enough.Load() || mayStay(f, stopAt) {
			return false
		}
	}
	return true
}

func (c *instance) transformOne(ctx context.Context, f *txn.File) (relationship string, err error) {
	defer txn.Recover(&err)
	return c.Hooks.Transform(ctx, f)
}

func mayStay(f *txn.File, stopAt []string) bool {
	switch fate, relationship, err := f.Outcome(); {
	case fate == txn.Routed && slices.Contains(stopAt, relationship):
		return true
	case fate == txn.Failed && (txn.IsTransient(err) || txn.IsHalt(err) || slices.Contains(stopAt, "")):
		return true
	}
	for child := f.FirstChild(); child != nil; child = child.Sibling() {
		if mayStay(child, stopAt) {
			return true
		}
	}
	return false
}
