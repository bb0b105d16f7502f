package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weirflow/weir/internal/txn"
)

// Talk is a series of requests and answers. Whoever has been asked may ask back before it answers, and the goroutine that
// waits for the answer deals with that. So a transaction is only ever touched by the goroutine that owns it.
type Talk struct {
	link   *Link
	id     uint64
	ctx    context.Context
	inbox  chan frame
	ended  chan struct{}
	parent *Talk
	// favours counts the requests that this side is answering on behalf of the talk. The other side is not late meanwhile.
	favours atomic.Int32

	// These are set on the side that began it.
	first   kind // until the first request is sent
	lasting bool
	unwatch func() bool

	// These are set on the side that serves it.
	cancel context.CancelFunc
	floor  sync.Mutex // free only while a request is being answered
	next   Handler
	atEnd  func()
}

type talkKey struct{ link *Link }

var errEnded = errors.New("the call that this belongs to has returned")

func (l *Link) begin(ctx context.Context, first kind) *Talk {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID += 2
	t := l.newTalk(l.lastID)
	t.parent, _ = ctx.Value(talkKey{l}).(*Talk)
	t.ctx, t.first, t.lasting = context.WithValue(ctx, talkKey{l}, t), first, first == kindBegin
	l.talks[t.id] = t
	return t
}

// Context ends when the talk is cancelled. On the side that serves, it also ends with the talk.
func (t *Talk) Context() context.Context { return t.ctx }

// Link returns the link that carries the talk.
func (t *Talk) Link() *Link { return t.link }

// End ends a talk that this side began.
func (t *Talk) End() {
	if !t.forget() || t.unwatch == nil {
		return
	}
	if t.unwatch(); t.lasting {
		t.link.send(frame{kind: kindEnd, talk: t.id}, NewWriter())
	}
}

func (t *Talk) forget() (wasOpen bool) {
	l := t.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.talks[t.id] != t {
		return false
	}
	delete(l.talks, t.id)
	close(t.ended)
	if t.cancel != nil {
		t.cancel()
	}
	return true
}

// Ask sends a request and returns its answer. One goroutine asks at a time.
func (t *Talk) Ask(op Op, message *Writer, serve Handler) (answer *Reader, err error) {
	if t.cancel == nil && t.parent == nil {
		leave, refusal := t.link.admit(t.ctx, op)
		if refusal != nil {
			return nil, refusal
		}
		defer func() { leave(err) }()
	}
	select {
	case <-t.ended:
		return nil, errEnded
	default:
	}
	t.request(op, message)
	return t.hear(op, serve)
}

func (l *Link) admit(ctx context.Context, op Op) (leave func(error), err error) {
	if l.side.Admit == nil {
		return func(error) {}, nil
	}
	return l.side.Admit(ctx, op)
}

// hear waits for the answer to a request, and serves what is asked back meanwhile.
func (t *Talk) hear(op Op, serve Handler) (*Reader, error) {
	for {
		f, err := t.await(op)
		switch {
		case err != nil:
			return nil, err
		case f.kind == kindAnswer:
			return f.message, nil
		case f.kind == kindRequest:
			out, err := t.work(f, serve)
			t.answer(out, err)
		default:
			if err = f.message.Error(); err == nil || f.kind != kindFailure {
				f.message.Refuse("it is neither a request nor an answer")
			}
			return nil, t.link.Check(f.message, err)
		}
	}
}

func (t *Talk) request(op Op, message *Writer) {
	f := frame{kind: kindRequest, op: op, talk: t.id}
	if t.first == 0 {
		t.link.send(f, message)
		return
	}
	if f.kind, t.first = t.first, 0; t.parent != nil {
		f.parent = t.parent.id
	}
	if deadline, ok := t.ctx.Deadline(); ok {
		f.deadline = deadline.UnixNano()
	}
	t.link.send(f, message)
	t.unwatch = context.AfterFunc(t.ctx, func() {
		if !errors.Is(t.ctx.Err(), context.DeadlineExceeded) { // the other side has the same deadline
			t.link.send(frame{kind: kindCancel, talk: t.id}, NewWriter())
		}
	})
}

// await returns the next frame of the talk, and breaks the link if that is overdue.
func (t *Talk) await(op Op) (frame, error) {
	side := &t.link.side
	var cancelled <-chan struct{}
	var overdue <-chan time.Time
	late := OverdueError{Context: t.ctx, Limit: side.CallLimit}
	if side.CancelLimit > 0 {
		cancelled = t.ctx.Done()
	}
	if side.CallLimit > 0 && op != OpPoll { // which may wait for data
		overdue = time.After(late.Limit)
	}
	for {
		select {
		case f := <-t.inbox:
			return f, nil
		case <-t.ended:
			return frame{}, errEnded
		case <-t.link.broken:
			select {
			case f := <-t.inbox: // an answer counts though the process ended right after it
				return f, nil
			default:
				return frame{}, t.link.fail(errEnded)
			}
		case <-cancelled:
			late.Cancelled, late.Limit = true, side.CancelLimit
			cancelled, overdue = nil, time.After(late.Limit)
		case <-overdue:
			if t.favours.Load() == 0 && len(t.inbox) == 0 {
				return frame{}, t.link.fail(&late)
			}
			overdue = time.After(late.Limit)
		}
	}
}

func (t *Talk) work(f frame, handle Handler) (out *Writer, err error) {
	defer t.link.pending.Add(-f.size)
	if out = NewWriter(); handle == nil {
		return out, Unknown(f.op)
	}
	defer func() {
		if f.message.err != nil {
			t.link.Break(f.message.err)
		}
	}()
	defer txn.Recover(&err)
	return out, handle(t, f.op, f.message, out)
}

func (t *Talk) answer(out *Writer, err error) {
	f := frame{kind: kindAnswer, talk: t.id}
	if err != nil {
		out.reset()
		out.Error(err)
		f.kind = kindFailure
	}
	t.link.send(f, out)
}

// serve answers the requests of a talk that the other side began.
func (t *Talk) serve(f frame) {
	defer t.finish()
	if f.kind == kindBegin { // a reader keeps its content
		t.link.pending.Add(f.size)
		defer t.link.pending.Add(-f.size)
	}
	for handle, lasting := t.link.side.Serve, f.kind == kindBegin; ; handle = t.next {
		t.favour(1)
		out, err := t.work(f, handle)
		t.favour(-1)
		t.floor.Lock()
		if t.answer(out, err); !lasting {
			return
		}
		select {
		case f = <-t.inbox:
		case <-t.ended:
			return
		case <-t.link.broken:
			return
		}
		if f.kind != kindRequest {
			t.link.Break(fmt.Errorf("%w: it answers what was not asked", ErrMalformed))
			return
		}
		t.floor.Unlock()
	}
}

func (t *Talk) favour(more int32) {
	if t.parent != nil {
		t.parent.favours.Add(more)
	}
}

func (t *Talk) finish() {
	t.forget()
	t.floor.Unlock()
	t.link.mu.Lock()
	t.link.served--
	t.link.mu.Unlock()
	if t.atEnd != nil {
		defer txn.Recover(new(error)) // nobody is left to tell
		t.atEnd()
	}
}

// askBack is Ask for the side that serves, from any goroutine. It waits until the other side listens.
func (t *Talk) askBack(op Op, message *Writer) (*Reader, error) {
	t.floor.Lock()
	defer t.floor.Unlock()
	return t.Ask(op, message, nil)
}
