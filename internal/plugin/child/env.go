package child

import (
	"context"
	"log/slog"
	"slices"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// host is the engine, as a component in a plug-in sees it.
type host struct {
	link   *wire.Link
	number uint64
	known  wire.Surroundings
	log    *slog.Logger
	env    *txn.Env
}

func newEnv(link *wire.Link, number uint64, known wire.Surroundings) *txn.Env {
	h := &host{link: link, number: number, known: known}
	h.log, h.env = slog.New(logHandler{host: h, groups: []logGroup{{}}}), txn.NewEnv(h)
	return h.env
}

func (h *host) message() *wire.Writer { return wire.NewWriter().Uint(h.number) }

func (h *host) ID() string              { return h.known.ID }
func (h *host) Store() (string, uint64) { return h.known.Store, h.known.Boot }
func (h *host) Log() *slog.Logger       { return h.log }
func (h *host) SetLag(n int64)          { h.link.Notify(wire.OpLag, h.message().Int(n)) }

// State and StateUnder are never called, as a mirror asks its own transaction.
func (*host) State(string) []byte                 { return nil }
func (*host) StateUnder(string) map[string][]byte { return nil }

func (h *host) UntilIdle() bool {
	untilIdle, _ := h.run()
	return untilIdle
}

func (h *host) Run() int64 {
	_, number := h.run()
	return number
}

func (h *host) run() (untilIdle bool, number int64) {
	answer, err := h.link.Call(context.Background(), wire.OpRun, h.message(), nil)
	if err != nil {
		return false, 0 // the component is closed, or Weir is gone
	}
	return answer.Bool(), answer.Int()
}

func (h *host) Sync(ctx context.Context) error {
	_, err := h.link.Call(ctx, wire.OpSync, h.message(), nil)
	return err
}

func (h *host) Drain(ctx context.Context) error {
	_, err := h.link.Call(ctx, wire.OpDrain, h.message(), nil)
	return err
}

func (h *host) Update(ctx context.Context, change func(*txn.Tx) error) error {
	var own error
	_, err := h.link.Call(ctx, wire.OpUpdate, h.message(), func(t *wire.Talk, _ wire.Op, in *wire.Reader, out *wire.Writer) error {
		transact(t, in, out, h.env, func(m *wire.Mirror) error {
			own = change(m.Tx)
			return own
		})
		return nil
	})
	if own != nil {
		return own // which the caller may compare with its own values
	}
	return err
}

// logHandler passes entries to the step's own log in Weir, which masks its secrets.
type logHandler struct {
	host   *host
	groups []logGroup // from the outermost, which has no name
}

type logGroup struct {
	name  string
	attrs []slog.Attr
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= h.host.known.LogLevel
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.groups = slices.Clone(h.groups)
	last := &h.groups[len(h.groups)-1]
	last.attrs = slices.Concat(last.attrs, attrs)
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	h.groups = append(slices.Clip(h.groups), logGroup{name: name})
	return h
}

func (h logHandler) Handle(_ context.Context, entry slog.Record) error {
	attrs := slices.Collect(entry.Attrs)
	for i, group := range slices.Backward(h.groups) {
		if attrs = slices.Concat(group.attrs, attrs); i > 0 {
			attrs = []slog.Attr{slog.GroupAttrs(group.name, attrs...)}
		}
	}
	h.host.link.Notify(wire.OpLog, h.host.message().Int(int64(entry.Level)).Text(entry.Message).LogAttrs(attrs))
	return nil
}
