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

// transform works through a batch. It stops after a FlowFile that the engine may want to try again, as none behind that
// one may have had effects.
func (c *instance) transform(t *wire.Talk, in *wire.Reader, out *wire.Writer) {
	ctx, stopAt := t.Context(), in.Texts()
	m := wire.Receive(t, in, c.env)
	defer m.Close()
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
			break
		}
	}
	m.WriteSummary(out)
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
