package plugin

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/wire"
	"github.com/weirflow/weir/internal/txn"
)

// unit is a configured component of a plug-in. It outlives the processes in which it has values.
type unit struct {
	program   *Program
	component *decl.Component
	config    decl.Config
	services  map[string]any // by name, as the check found them
	service   wire.Service

	turn chan struct{} // held while it opens or closes

	mu         sync.Mutex
	live       *instance       // nil unless it has been opened
	untilClose context.Context // likewise
	closing    context.CancelFunc
	habits     wire.Habits
}

func (u *unit) hooks() decl.Hooks {
	has, kind := u.component.HasMethod, u.component.Kind
	h := decl.Hooks{Open: u.open, Close: u.close, Lost: u.lost}
	if has("Transform") {
		h.Transform, h.Ahead = u.transform, u.ahead
	}
	if kind == decl.Sink || kind == decl.Processor {
		h.Batch = u.batch
	}
	if has("Poll") {
		h.Poll = u.poll
	}
	if has("Durable") {
		h.Durable = u.durable
	}
	if has("Finish") {
		h.Finish = u.finish
	}
	if has("Verify") {
		h.Verify = u.verify
	}
	if has("Seek") {
		h.Seek = u.seek
	}
	return h
}

func (u *unit) takeTurn(ctx context.Context) (end func(), err error) {
	select {
	case u.turn <- struct{}{}:
		return func() { <-u.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (u *unit) open(ctx context.Context, env *txn.Env) error {
	end, err := u.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer end()
	return u.replace(ctx, env)
}

// replace builds and opens a value, in place of any that was lost. The caller has the turn.
func (u *unit) replace(ctx context.Context, env *txn.Env) error {
	in, err := u.create(ctx, env)
	if err != nil {
		return err
	}
	if err := in.call(ctx, wire.OpOpen, in.message()); err != nil {
		_ = in.end(context.WithoutCancel(ctx), wire.OpDiscard) // only the end of the process can fail it
		return err
	}
	u.mu.Lock()
	old := u.live
	if u.live, u.habits = in, (wire.Habits{AsksForState: len(u.component.States) == 0}); old == nil {
		u.untilClose, u.closing = context.WithCancel(u.program.life)
	}
	u.mu.Unlock()
	if old != nil {
		old.release()
	}
	if in.process.link.Cause() != nil { // it may have been told of that before it was in place
		go u.afterLoss()
	}
	return nil
}

func (u *unit) close(ctx context.Context) error {
	u.mu.Lock()
	if u.closing != nil {
		u.closing()
	}
	u.mu.Unlock()
	u.turn <- struct{}{} // whoever has it was just cancelled
	defer func() { <-u.turn }()
	u.mu.Lock()
	in := u.live
	u.live = nil
	u.mu.Unlock()
	if in == nil {
		return nil
	}
	return in.end(ctx, wire.OpClose)
}

// current returns the value that was opened last, with an error if that is lost.
func (u *unit) current() (*instance, error) {
	u.mu.Lock()
	in := u.live
	u.mu.Unlock()
	if in == nil {
		return nil, fmt.Errorf("%s is not open", u.component.Name)
	}
	return in, in.process.lost()
}

func (u *unit) lost() error {
	if in, err := u.current(); in != nil {
		return err
	}
	return nil
}

// reach returns where a service is, and opens it again first if it was lost.
func (u *unit) reach(ctx context.Context) (*wire.Link, uint64, error) {
	in, err := u.current()
	if in != nil && err != nil {
		in, err = u.revive(ctx)
	}
	if err != nil {
		return nil, 0, err
	}
	return in.process.link, in.number, nil
}

func (u *unit) revive(caller context.Context) (*instance, error) {
	// Opening is no part of the caller's work, or of its trial.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	end, err := u.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	if in, err := u.current(); in != nil && err != nil {
		defer context.AfterFunc(u.untilClose, cancel)()
		if err := u.replace(ctx, in.env); err != nil {
			return nil, &txn.LostError{Err: fmt.Errorf("open service %s again: %w", in.env.Host().ID(), err)}
		}
	}
	return u.current()
}

// afterLoss brings a component back though nothing calls it, since it may serve clients of its own.
func (u *unit) afterLoss() {
	u.mu.Lock()
	in, untilClose := u.live, u.untilClose
	u.mu.Unlock()
	if in == nil {
		return
	}
	host := in.env.Host()
	if u.component.Kind != decl.Service {
		if engine, ok := host.(txn.Reopener); ok {
			engine.Reopen()
		}
		return
	}
	for pause := firstBackoff; untilClose.Err() == nil; pause = min(2*pause, maxBackoff) {
		_, err := u.revive(untilClose)
		if err == nil || untilClose.Err() != nil {
			return
		}
		host.Log().Warn("will try again", "cause", err, "in", pause.Round(time.Millisecond))
		sleep(untilClose, nil, pause)
	}
}
