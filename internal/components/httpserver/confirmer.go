package httpserver

import (
	"context"
	"sync"

	"github.com/weirflow/weir/sdk"
)

// A confirmer tells requests when the transaction that dealt with them is on disk. All that come while one checkpoint
// is written share the next. An after-durable note would not do: it is stored, and waits for the usual interval.
type confirmer struct {
	env    *sdk.Env
	signal chan struct{}
	ended  chan struct{}

	mu      sync.Mutex
	pending []chan<- error
}

func startConfirmer(env *sdk.Env) *confirmer {
	c := &confirmer{env: env, signal: make(chan struct{}, 1), ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		for range c.signal {
			c.confirm()
		}
	}()
	return c
}

// add is called within a transaction that will commit. outcome must have room for one value.
func (c *confirmer) add(outcome chan<- error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending = append(c.pending, outcome); len(c.pending) == 1 {
		notify(c.signal)
	}
}

func (c *confirmer) take() []chan<- error {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.pending
	c.pending = nil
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
	for _, outcome := range committed {
		outcome <- err
	}
}

// close follows the last transaction, and returns once every request has its outcome.
func (c *confirmer) close() {
	close(c.signal)
	<-c.ended
}
