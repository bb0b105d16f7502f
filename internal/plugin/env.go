package plugin

import (
	"context"
	"errors"
	"log/slog"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

var errClosed = errors.New("the component has been closed")

func (c *process) instance(number uint64) (*instance, bool) {
	found, _ := c.instances.Load(number)
	in, ok := found.(*instance)
	return in, ok && in.env != nil
}

// serve answers what a plug-in asks of its services and of its Env.
func (c *process) serve(t *wire.Talk, op wire.Op, asked *wire.Reader, out *wire.Writer) error {
	if op.IsService() {
		return wire.ServeService(t, op, asked, out, func(number uint64) (any, error) {
			if service, ok := c.services.Load(number); ok {
				return service, nil
			}
			return nil, errClosed
		})
	}
	in, ok := c.instance(asked.Uint())
	if !ok {
		return errClosed
	}
	switch ctx, host := t.Context(), in.env.Host(); op {
	case wire.OpRun:
		out.Bool(host.UntilIdle()).Int(host.Run())
		return nil
	case wire.OpSync:
		return host.Sync(ctx)
	case wire.OpDrain:
		return host.Drain(ctx)
	case wire.OpUpdate:
		return host.Update(ctx, func(tx *txn.Tx) error {
			return in.transact(tx, nil, wire.NewWriter(), func(message *wire.Writer, serve wire.Handler) (*wire.Reader, error) {
				return t.Ask(wire.OpChange, message, serve)
			}, nil)
		})
	default:
		return wire.Unknown(op)
	}
}

func (c *process) notice(op wire.Op, r *wire.Reader) {
	switch in, open := c.instance(r.Uint()); {
	case op == wire.OpLag && open:
		in.env.Host().SetLag(r.Int())
	case op == wire.OpLog:
		log := c.command.output.log
		if open {
			log = in.env.Host().Log()
		}
		log.LogAttrs(context.Background(), slog.Level(r.Int()), r.Text(), r.LogAttrs()...)
	}
}
