package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

// onePiece is the size up to which a body is left as it is, so that net/http can send it in one packet with the headers.
const onePiece = 4 << 10

// stall is the timeout of a request that made no progress.
type stall struct {
	lack  string
	limit time.Duration
}

func (s stall) Error() string { return fmt.Sprintf("timed out: %s for %s", s.lack, s.limit) }
func (stall) Timeout() bool   { return true }
func (stall) Temporary() bool { return true }

// watch cancels a request whose next step is overdue. Deadlines on the connection could not do that, since the pool
// reads from idle connections and HTTP/2 shares them.
type watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu       sync.Mutex
	timer    *time.Timer
	awaited  stall
	replying bool // a server may answer before the request is written, and from then on only the reply is watched
}

// expect gives the request's next step a limit. One that is not positive stops the clock.
func (w *watch) expect(lack string, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.replying {
		w.set(stall{lack, limit})
	}
}

func (w *watch) answered() { w.expectReply(0) }

func (w *watch) expectReply(limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replying = true
	w.set(stall{"no more of the answer", limit})
}

func (w *watch) set(awaited stall) {
	switch {
	case awaited.limit <= 0:
		if w.timer != nil {
			w.timer.Stop()
		}
		return
	case w.timer == nil:
		w.timer = time.AfterFunc(awaited.limit, w.expire)
	default:
		w.timer.Reset(awaited.limit)
	}
	w.awaited = awaited
}

func (w *watch) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancel(w.awaited)
}

func (w *watch) explain(err error) error {
	if cause, ok := errors.AsType[stall](context.Cause(w.ctx)); ok {
		return cause
	}
	return err
}

// follow takes each read of the request's body for a sign that the piece before it was sent.
func (w *watch) follow(request *http.Request, limit time.Duration) {
	if request.Body == nil || request.Body == http.NoBody || 0 < request.ContentLength && request.ContentLength <= onePiece {
		return
	}
	request.Body = &watchedRequest{request.Body, w, limit}
	if again := request.GetBody; again != nil {
		request.GetBody = func() (io.ReadCloser, error) {
			body, err := again()
			return &watchedRequest{body, w, limit}, err
		}
	}
}

type watchedRequest struct {
	io.ReadCloser
	watch *watch
	limit time.Duration
}

func (r *watchedRequest) Read(p []byte) (int, error) {
	r.watch.expect("", 0)
	defer r.watch.expect("no progress in sending", r.limit)
	return r.ReadCloser.Read(p)
}

type watchedReply struct {
	io.ReadCloser
	watch *watch
	limit time.Duration
}

func (r *watchedReply) Read(p []byte) (int, error) {
	r.watch.expectReply(r.limit)
	n, err := r.ReadCloser.Read(p)
	r.watch.expectReply(0)
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's end is never wrapped
		err = r.watch.explain(err)
	}
	return n, err
}

func (r *watchedReply) Close() error {
	defer r.watch.cancel(nil)
	return r.ReadCloser.Close()
}
