package plugin

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// gate has a suspected FlowFile tried alone in its process. Neither side waits for long, as one may need the other.
type gate struct {
	trials chan struct{} // held by the trial whose turn it is
	// tried is the last trial to call. A result is found to be malformed only when it is read, after its call has left.
	tried atomic.Pointer[txn.Trial]

	mu     sync.Mutex
	busy   int             // calls under way, apart from polls
	quiet  chan struct{}   // closed when busy comes to 0, if a trial waits for that
	closed context.Context // ends when other calls may go on; nil if they may
}

const (
	patience = 5 * time.Second
	maxProof = time.Minute
)

func (c *process) admit(ctx context.Context, op wire.Op) (leave func(error), err error) {
	if trial := txn.TrialOf(ctx); trial != nil {
		return c.admitTrial(ctx, trial)
	}
	g := &c.gate
	g.mu.Lock()
	closed := g.closed
	if closed != nil && op != wire.OpBuild { // a person may be waiting for a check
		g.mu.Unlock()
		select {
		case <-closed.Done():
		case <-ctx.Done():
		}
		g.mu.Lock()
	}
	defer g.mu.Unlock()
	if op == wire.OpPoll {
		return func(error) {}, nil
	}
	g.busy++
	return g.leave, nil
}

func (g *gate) leave(error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.busy--; g.busy == 0 && g.quiet != nil {
		close(g.quiet)
		g.quiet = nil
	}
}

func (c *process) admitTrial(ctx context.Context, trial *txn.Trial) (leave func(error), err error) {
	g, p := &c.gate, c.program
	select {
	case g.trials <- struct{}{}:
	case <-c.link.Broken():
		return nil, c.explain()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	proof := min(2*p.lastLife, maxProof)
	p.mu.Unlock()
	// A process that ends by itself, or is killed, will have done so again after twice its last life. That counts from
	// now, as the time that it takes to start and open varies.
	if alive := c.link.Cause() == nil; trial.Last && !sleep(ctx, c.link.Broken(), proof) && alive && ctx.Err() == nil {
		trial.Cleared.Store(true)
	}

	reopen := g.close(ctx, c.link.Broken(), patience+proof)
	end := func() {
		reopen()
		<-g.trials
	}
	if err := errors.Join(ctx.Err(), c.lost()); err != nil {
		end()
		return nil, err
	}
	g.tried.Store(trial)
	return func(err error) {
		defer end()
		if txn.IsLost(err) && c.endedFor(trial) {
			trial.Guilty.Store(true)
		}
	}, nil
}

// close keeps new calls out for a while, and waits for those under way.
func (g *gate) close(ctx context.Context, broken <-chan struct{}, keepOut time.Duration) (reopen func()) {
	closed, open := context.WithTimeout(context.Background(), patience+keepOut)
	quiet := make(chan struct{})
	g.mu.Lock()
	busy := g.busy > 0
	g.closed, g.quiet = closed, quiet
	g.mu.Unlock()
	if busy {
		select {
		case <-quiet:
		case <-broken:
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.closed, g.quiet = nil, nil
		open()
	}
}

// endedFor tells whether the process has ended, and not for a cause that is known to lie elsewhere.
func (c *process) endedFor(trial *txn.Trial) bool {
	cause := c.link.Cause()
	if overdue, ok := errors.AsType[*wire.OverdueError](cause); ok {
		return txn.TrialOf(overdue.Context) == trial && !overdue.Cancelled
	}
	return cause != nil && c.program.life.Err() == nil
}
