package child

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

type server struct {
	Program
	link      *wire.Link
	instances sync.Map // *instance, by the number that Weir gave it
}

// instance is a component that Weir has asked to be kept.
type instance struct {
	*decl.Instance
	env    *txn.Env
	batons sync.Map // chan bool, by number
}

// Serve answers Weir until the stream ends.
func Serve(p Program, stream io.ReadWriteCloser) {
	s := &server{Program: p}
	s.link = wire.NewLink(stream, wire.Side{Serve: s.serve})
	s.link.Listen()
}

func (s *server) find(number uint64) (*instance, error) {
	found, _ := s.instances.Load(number)
	if in, ok := found.(*instance); ok {
		return in, nil
	}
	return nil, errors.New("the component has been closed")
}

func (s *server) serve(t *wire.Talk, op wire.Op, in *wire.Reader, out *wire.Writer) error {
	switch {
	case op == wire.OpDescribe:
		manifest, err := json.Marshal(describe(s.Program))
		out.Bytes(manifest)
		return err
	case op == wire.OpBuild:
		return s.serveBuild(t, in, out)
	case op.IsService():
		return wire.ServeService(t, op, in, out, func(number uint64) (any, error) {
			service, err := s.find(number)
			if err != nil {
				return nil, err
			}
			return service.Value, nil
		})
	}
	number := in.Uint()
	c, err := s.find(number)
	if err != nil {
		return err
	}
	if op == wire.OpClose || op == wire.OpDiscard {
		defer s.instances.Delete(number)
	}
	return c.serve(t, op, in, out)
}

func (c *instance) serve(t *wire.Talk, op wire.Op, in *wire.Reader, out *wire.Writer) error {
	ctx, hooks := t.Context(), &c.Hooks
	switch op {
	case wire.OpOpen:
		if hooks.Open == nil {
			return nil
		}
		return hooks.Open(ctx, c.env)
	case wire.OpClose:
		return optional(ctx, hooks.Close)
	case wire.OpDiscard:
		return nil
	case wire.OpVerify:
		return optional(ctx, hooks.Verify)
	case wire.OpFinish:
		return optional(ctx, hooks.Finish)
	case wire.OpDurable:
		return hooks.Durable(ctx, wire.ReadList(in, in.Bytes))
	case wire.OpTransform:
		c.transform(t, in, out)
	case wire.OpBatch:
		transact(t, in, out, c.env, func(m *wire.Mirror) error { return hooks.Batch(ctx, m.Tx, m.Inputs) })
	case wire.OpPoll:
		transact(t, in, out, c.env, func(m *wire.Mirror) error { return hooks.Poll(ctx, m.Tx) })
	case wire.OpSeek:
		position := in.Text()
		transact(t, in, out, c.env, func(m *wire.Mirror) (err error) {
			var consequence string
			defer func() { out.Text(consequence) }()
			consequence, err = hooks.Seek(ctx, m.Tx, position)
			return err
		})
	default:
		return wire.Unknown(op)
	}
	return nil
}

func optional(ctx context.Context, hook func(context.Context) error) error {
	if hook == nil {
		return nil
	}
	return hook(ctx)
}

// transact runs work on a mirror of Weir's transaction. What it did goes back also with an error, for the engine to judge.
func transact(t *wire.Talk, in *wire.Reader, out *wire.Writer, env *txn.Env, work func(*wire.Mirror) error) {
	m := wire.Receive(t, in, env)
	defer m.Close()
	m.WriteResult(out, func() (err error) {
		defer txn.Recover(&err)
		return work(m)
	}())
}
