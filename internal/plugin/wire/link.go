package wire

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// kind is what a frame does in its talk.
type kind uint8

const (
	kindCall    kind = iota + 1 // a request that begins a talk, whose answer ends it
	kindBegin                   // a request that begins a talk, which goes on until kindEnd
	kindRequest                 // a later request, or one that is made while answering another
	kindAnswer
	kindFailure // an answer that is only an error
	kindCancel
	kindEnd
	kindNotice // belongs to no talk, and is dealt with before the next frame
)

// headerSize is that of kind, op, talk, parent, deadline, and the lengths of head and body. They are little-endian.
const headerSize = 1 + 1 + 8 + 8 + 8 + 8 + 8

type frame struct {
	kind     kind
	op       Op
	talk     uint64
	parent   uint64 // the talk on whose behalf this one begins, or 0
	deadline int64  // in Unix nanoseconds, or 0
	message  *Reader
	size     int64
}

// Handler answers a request, by filling in out or returning an error.
type Handler func(t *Talk, op Op, in *Reader, out *Writer) error

// Side is how one process behaves on a link.
type Side struct {
	// Serve answers the first request of each talk that the other side begins.
	Serve  Handler
	Notice func(op Op, in *Reader)

	// The rest is set by Weir alone.

	// Wary holds the other side to the limits of size and number.
	Wary bool
	// CallLimit is how long a request may go without a word, and CancelLimit how long once it is cancelled.
	CallLimit, CancelLimit time.Duration
	// Admit is called before each request that is not part of another, and leave with its outcome.
	Admit func(ctx context.Context, op Op) (leave func(error), err error)
	// Explain returns the error for requests, once the link is broken.
	Explain func() error
}

// Link carries any number of talks over one stream. Within a talk the sides take turns, so nothing piles up.
type Link struct {
	side    Side
	stream  io.ReadWriteCloser
	sending sync.Mutex
	pending atomic.Int64 // bytes
	schemas schemaCache

	mu     sync.Mutex
	talks  map[uint64]*Talk
	served int
	lastID uint64 // even for Weir's talks, odd for the plug-in's
	cause  error
	broken chan struct{}
}

// NewLink returns a link, which works once Listen runs.
func NewLink(stream io.ReadWriteCloser, side Side) *Link {
	return &Link{side: side, stream: stream, talks: map[uint64]*Talk{}, lastID: bit(!side.Wary, 1), broken: make(chan struct{})}
}

// Break ends the link. The first cause is kept.
func (l *Link) Break(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cause != nil {
		return
	}
	l.cause = cause
	close(l.broken)
	_ = l.stream.Close() // which ends any read or write
}

// Broken is closed when the link has ended.
func (l *Link) Broken() <-chan struct{} { return l.broken }

// Cause returns why the link ended, or nil.
func (l *Link) Cause() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cause
}

// fail breaks the link, and returns the error for whoever was using it.
func (l *Link) fail(cause error) error {
	l.Break(cause)
	if l.side.Explain != nil {
		return l.side.Explain()
	}
	return fmt.Errorf("the link between Weir and its plug-in is broken: %w", l.Cause())
}

// Notify sends a message that has no answer.
func (l *Link) Notify(op Op, message *Writer) { l.send(frame{kind: kindNotice, op: op}, message) }

func (l *Link) send(f frame, message *Writer) {
	defer message.release()
	header := append(message.head[:0], byte(f.kind), byte(f.op))
	for _, n := range [...]uint64{f.talk, f.parent, uint64(f.deadline), uint64(len(message.head) - headerSize), uint64(len(message.body))} {
		header = binary.LittleEndian.AppendUint64(header, n)
	}
	parts := net.Buffers{message.head}
	if len(message.body) > 0 {
		parts = append(parts, message.body)
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	if _, err := parts.WriteTo(l.stream); err != nil {
		l.Break(err)
	}
}

// Listen hands out what arrives, until the link breaks.
func (l *Link) Listen() {
	stream := bufio.NewReader(l.stream)
	for l.Cause() == nil {
		f, err := l.receive(stream)
		if err == nil {
			err = l.deliver(f)
		}
		if err != nil {
			l.Break(err)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.talks {
		if t.cancel != nil {
			t.cancel()
		}
	}
}

func (l *Link) receive(stream io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(stream, header[:]); err != nil {
		return frame{}, err
	}
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(header[2+8*i:]) }
	head, body := number(3), number(4)
	if l.side.Wary && (head > maxMessage || body > maxMessage-head) {
		return frame{}, fmt.Errorf("%w: it is larger than %d MB", ErrMalformed, maxMessage>>20)
	}
	f := frame{kind: kind(header[0]), op: Op(header[1]), talk: number(0), parent: number(1), deadline: int64(number(2)), size: int64(head + body)}
	if l.pending.Add(f.size) > maxPending && l.side.Wary {
		return f, fmt.Errorf("%w: more than %d MB wait to be answered", ErrMalformed, maxPending>>20)
	}
	f.message = &Reader{head: make([]byte, head), body: make([]byte, body)}
	if !l.side.Wary {
		f.message.spent = -1 << 62
	}
	_, err := io.ReadFull(stream, f.message.head)
	if err == nil {
		_, err = io.ReadFull(stream, f.message.body)
	}
	return f, err
}

func (l *Link) deliver(f frame) error {
	if f.kind == kindCall || f.kind == kindBegin {
		return l.accept(f)
	}
	l.mu.Lock()
	t := l.talks[f.talk]
	l.mu.Unlock()
	if t == nil || f.kind != kindRequest {
		l.pending.Add(-f.size)
	}
	switch {
	case f.kind == kindNotice && l.side.Notice != nil:
		l.side.Notice(f.op, f.message)
		return f.message.Err()
	case t == nil: // it has ended
	case f.kind == kindCancel && t.cancel != nil:
		t.cancel()
	case f.kind == kindEnd && t.cancel != nil:
		t.forget()
	default:
		select {
		case t.inbox <- f:
		default:
			return fmt.Errorf("%w: it came out of turn", ErrMalformed)
		}
	}
	return nil
}

// accept starts to serve a talk that the other side begins.
func (l *Link) accept(f frame) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.talks[f.talk] != nil || f.talk%2 == l.lastID%2 {
		return fmt.Errorf("%w: it begins a talk under a number that is not free", ErrMalformed)
	}
	if l.served++; l.served > maxTalks && l.side.Wary {
		return fmt.Errorf("%w: more than %d calls, readers and writers are open at once", ErrMalformed, maxTalks)
	}
	t := l.newTalk(f.talk)
	ctx := context.Background()
	if t.parent = l.talks[f.parent]; t.parent != nil {
		ctx = context.WithoutCancel(t.parent.ctx)
	}
	ctx = context.WithValue(ctx, talkKey{l}, t)
	if f.deadline == 0 {
		t.ctx, t.cancel = context.WithCancel(ctx)
	} else {
		t.ctx, t.cancel = context.WithDeadline(ctx, time.Unix(0, f.deadline))
	}
	l.talks[t.id] = t
	go t.serve(f)
	return nil
}

func (l *Link) newTalk(id uint64) *Talk {
	return &Talk{link: l, id: id, inbox: make(chan frame, 1), ended: make(chan struct{})}
}

// Unknown is the answer to a request that the side does not know.
func Unknown(op Op) error { return fmt.Errorf("request %d is not known here", op) }

// OverdueError is the cause of a link that Weir broke, since a request got no answer.
type OverdueError struct {
	Context   context.Context // of the request
	Cancelled bool
	Limit     time.Duration
}

func (e *OverdueError) Error() string {
	if e.Cancelled {
		return fmt.Sprintf("a call went on for %s after it was cancelled", e.Limit)
	}
	return fmt.Sprintf("a call did not return within %s", e.Limit)
}

// Call makes one request in a talk of its own. serve, which may be nil, answers what the other side asks meanwhile.
func (l *Link) Call(ctx context.Context, op Op, message *Writer, serve Handler) (*Reader, error) {
	t := l.begin(ctx, kindCall)
	defer t.End()
	return t.Ask(op, message, serve)
}

// Check returns the first of errs, unless the message that was read is malformed, which breaks the link.
func (l *Link) Check(in *Reader, errs ...error) error {
	if in != nil && in.err != nil {
		return l.fail(in.err)
	}
	return cmp.Or(errs...)
}
