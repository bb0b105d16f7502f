package httpserver

import (
	"context"
	"sync"
	"time"

	"github.com/weirflow/weir/sdk"
)

// maxGathering bounds the wait for more requests where a checkpoint is slow.
const maxGathering = 10 * time.Millisecond

// A confirmer tells requests when the transaction that dealt with them is on disk, with one checkpoint for many. An
// after-durable note would not do: it is stored, and waits for the usual interval.
//
// Clients that were just answered mostly send again at once. A checkpoint that starts without them splits the clients
// into two groups, of which each waits out the other's. So it waits until as many have come as were there before, but
// no longer than two checkpoints take. A lone client never waits for that.
type confirmer struct {
	env     *sdk.Env
	begun   chan struct{} // the first of a group has come
	filled  chan struct{} // and the last that was expected
	stopped chan struct{}

	mu       sync.Mutex
	pending  []chan<- error
	expected int
}

func startConfirmer(env *sdk.Env) *confirmer {
	c := &confirmer{env: env, begun: make(chan struct{}, 1), filled: make(chan struct{}, 1), stopped: make(chan struct{})}
	go func() {
		defer close(c.stopped)
		var gatherUntil time.Time
		for range c.begun {
			c.gather(gatherUntil)
			started := time.Now()
			c.confirm()
			gatherUntil = time.Now().Add(min(2*time.Since(started), maxGathering))
		}
	}()
	return c
}

// add is called within a transaction that will commit. outcome must have room for one value.
func (c *confirmer) add(outcome chan<- error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending = append(c.pending, outcome); len(c.pending) == 1 {
		notify(c.begun)
	}
	if len(c.pending) == c.expected {
		notify(c.filled)
	}
}

func (c *confirmer) gather(until time.Time) {
	for time.Now().Before(until) && c.lacksSome() {
		select {
		case <-c.filled:
		case <-time.After(time.Until(until)):
		}
	}
}

func (c *confirmer) lacksSome() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) < c.expected
}

func (c *confirmer) take() []chan<- error {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.pending
	c.pending = make([]chan<- error, 0, len(all))
	return all
}

func (c *confirmer) confirm() {
	ctx := context.Background() // a checkpoint either ends or fails the store
	var committed []chan<- error
	// A processor's transactions are serial, and this one fails if one before it could not commit.
	err := c.env.Update(ctx, func(*sdk.Tx) error {
		committed = c.take()
		return nil
	})
	if err == nil {
		err = c.env.Sync(ctx)
	}
	if err != nil {
		committed, err = append(committed, c.take()...), notSaved(err)
	}
	c.mu.Lock()
	c.expected = len(committed) + len(c.pending)
	c.mu.Unlock()
	for _, outcome := range committed {
		outcome <- err
	}
}

// close follows the last transaction, and returns once every request has its outcome.
func (c *confirmer) close() {
	close(c.begun)
	<-c.stopped
}
