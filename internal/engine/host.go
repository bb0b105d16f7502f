package engine

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/txn"
)

// host is the engine as one component sees it.
type host struct {
	flow   *flow
	id     string
	log    *slog.Logger
	runner *runner // nil for a service, and for a processor that is not open
	lag    atomic.Int64
	hasLag atomic.Bool

	admitted []flowfile.ContentID // staged files that the open transaction refers to; guarded by flow.mu
}

var errNotOpen = errors.New("only an open processor has transactions of its own")

func (h *host) ID() string                     { return h.id }
func (h *host) Store() (string, uint64)        { return h.flow.shared.Store.String(), h.flow.boot }
func (h *host) Log() *slog.Logger              { return h.log }
func (h *host) Sync(ctx context.Context) error { return h.flow.sync(ctx) }

func (h *host) SetLag(n int64) {
	h.lag.Store(n)
	h.hasLag.Store(true)
}

func (h *host) UntilIdle() bool {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	return h.flow.run != nil && h.flow.run.UntilIdle
}

func (h *host) Run() int64 {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	if h.flow.run != nil {
		return h.flow.run.number
	}
	return h.flow.saved.runNumber()
}

func (h *host) State(key string) []byte {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	return h.flow.saved.step(h.id).state[key]
}

func (h *host) StateUnder(prefix string) map[string][]byte {
	h.flow.mu.Lock()
	defer h.flow.mu.Unlock()
	values := map[string][]byte{}
	for key, value := range h.flow.saved.step(h.id).state {
		if strings.HasPrefix(key, prefix) {
			values[key] = value
		}
	}
	return values
}

func (h *host) Update(ctx context.Context, change func(*txn.Tx) error) error {
	if h.runner == nil {
		return errNotOpen
	}
	return h.runner.update(ctx, change)
}

func guard(call func() error) (err error) {
	defer txn.Recover(&err)
	return call()
}

func (f *flow) closeComponent(hooks decl.Hooks, log *slog.Logger) {
	if hooks.Close == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), f.options.StopGrace)
	defer cancel()
	if err := guard(func() error { return hooks.Close(ctx) }); err != nil {
		log.Warn("did not close cleanly", "cause", err)
	}
}
