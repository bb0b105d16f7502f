package plugin

import (
	"context"

	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

func (u *unit) batch(ctx context.Context, tx *txn.Tx, files []*txn.File) error {
	in, err := u.current()
	if err != nil {
		return err
	}
	return in.transact(tx, files, in.message(), in.asker(ctx, wire.OpBatch), nil)
}

func (u *unit) poll(ctx context.Context, tx *txn.Tx) error {
	in, err := u.current()
	if err != nil {
		return err
	}
	return in.transact(tx, nil, in.message(), in.asker(ctx, wire.OpPoll), nil)
}

func (u *unit) seek(ctx context.Context, tx *txn.Tx, position string) (consequence string, err error) {
	err = u.unopened(ctx, tx.Env(), func(in *instance) error {
		return in.transact(tx, nil, in.message().Text(position), in.asker(ctx, wire.OpSeek),
			func(answer *wire.Reader) { consequence = answer.OwnText() })
	})
	return consequence, err
}

func (u *unit) verify(ctx context.Context) error {
	verify := func(in *instance) error { return in.call(ctx, wire.OpVerify, in.message()) }
	in, err := u.current()
	if in == nil {
		return u.unopened(ctx, nil, verify)
	} else if err != nil {
		return err
	}
	return verify(in)
}

// unopened uses a value that is built for the purpose.
func (u *unit) unopened(ctx context.Context, env *txn.Env, use func(*instance) error) error {
	in, err := u.create(ctx, env)
	if err != nil {
		return err
	}
	defer func() { _ = in.end(context.WithoutCancel(ctx), wire.OpDiscard) }() // only the end of the process can fail it
	return use(in)
}

func (u *unit) finish(ctx context.Context) error {
	in, err := u.current()
	if err != nil {
		return err
	}
	return in.call(ctx, wire.OpFinish, in.message())
}

func (u *unit) durable(ctx context.Context, notes [][]byte) error {
	in, err := u.current()
	if err != nil {
		return err
	}
	message := in.message().Count(len(notes))
	for _, note := range notes {
		message.Bytes(note)
	}
	return in.call(ctx, wire.OpDurable, message)
}

// asker sends a request, in a talk of its own or within another.
type asker func(*wire.Writer, wire.Handler) (*wire.Reader, error)

func (in *instance) asker(ctx context.Context, op wire.Op) asker {
	return func(message *wire.Writer, serve wire.Handler) (*wire.Reader, error) {
		return in.process.link.Call(ctx, op, message, serve)
	}
}

func (u *unit) knownHabits() wire.Habits {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.habits
}

func (in *instance) learn(habits wire.Habits) {
	in.process.worked.Store(true)
	in.unit.mu.Lock()
	defer in.unit.mu.Unlock()
	in.unit.habits = habits
}

// transact does to tx all that a call did to its mirror, or nothing if the result does not arrive whole.
func (in *instance) transact(tx *txn.Tx, files []*txn.File, message *wire.Writer, ask asker, readFirst func(*wire.Reader)) error {
	mark := tx.Mark()
	original := wire.Send(message, tx, files, in.unit.knownHabits())
	answer, err := ask(message, original.Serve)
	if original.Close(); err != nil {
		return err
	}
	if readFirst != nil {
		readFirst(answer)
	}
	err = original.ReadResult(answer)
	if answer.Err() == nil {
		in.learn(original.Habits)
		return err
	}
	for _, list := range [][]*txn.File{files, tx.Changes().Released} {
		for _, f := range list {
			f.Undo()
		}
	}
	tx.Undo(mark)
	tx.UndoBins()
	return in.process.link.Check(answer)
}
