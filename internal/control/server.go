package control

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

// server answers other processes on the folder's socket.
type server struct {
	flow     Flow
	listener net.Listener
	cancel   context.CancelFunc
	busy     sync.WaitGroup
}

// Serve lets other processes reach the flow until it is closed.
func (l *Local) Serve() error {
	listener, err := l.folder.Listen()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	l.server = &server{flow: l, listener: listener, cancel: cancel}
	l.server.busy.Go(func() { l.server.accept(ctx) })
	return nil
}

func (s *server) stop() {
	if s != nil {
		_ = s.listener.Close() // the next holder removes a socket that stays
		s.cancel()
		s.busy.Wait()
	}
}

func (s *server) accept(ctx context.Context) {
	for {
		conn, err := s.listener.Accept()
		switch {
		case err == nil:
			s.busy.Go(func() { s.converse(ctx, conn) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of descriptors, for now
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// lastWords is how long a stopping server lets an answer take, so that a stalled reader cannot hold it.
const lastWords = time.Second

func (s *server) converse(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(lastWords)) })()
	var asked request
	if json.NewDecoder(conn).Decode(&asked) != nil {
		return
	}
	ctx, abandoned := context.WithCancel(ctx)
	defer abandoned()
	s.busy.Go(func() {
		_, _ = io.Copy(io.Discard, conn) // until either end hangs up
		abandoned()
	})

	out, torn := bufio.NewWriter(conn), false
	last, err := s.answer(ctx, asked, func(entry Entry, content io.Reader) error {
		err := json.NewEncoder(out).Encode(reply{Entry: &entry})
		if err == nil && content != nil {
			_, err = io.CopyN(out, content, entry.Size)
		}
		torn = err != nil
		return err
	})
	if err != nil {
		last.fail(err)
	}
	if !torn { // else it would be taken for content
		_ = json.NewEncoder(out).Encode(last)
	}
	_ = out.Flush() // the other end reports a broken answer
}

func (s *server) answer(ctx context.Context, r request, visit func(Entry, io.Reader) error) (last reply, err error) {
	switch r.Operation {
	case opStatus:
		last.Status, err = s.flow.Status(ctx)
	case opSetPaused:
		err = s.flow.SetPaused(ctx, r.Step, r.Paused)
	case opRuns:
		last.Runs, err = s.flow.Runs(ctx)
	case opState:
		last.State, err = s.flow.State(ctx)
	case opCache:
		last.State, err = s.flow.CacheEntries(ctx, r.Step)
	case opClearState:
		err = s.flow.ClearState(ctx, r.Step)
	case opSeek:
		last.Consequence, err = s.flow.Seek(ctx, r.Step, r.Position, r.Commit)
	case opErrors:
		err = s.flow.Errors(ctx, r.Filter, r.Content, visit)
	case opRetryErrors:
		last.Count, err = s.flow.RetryErrors(ctx, r.Filter)
	case opDropErrors:
		last.Count, err = s.flow.DropErrors(ctx, r.Filter)
	default:
		err = fmt.Errorf("the release of Weir that runs this flow has no operation %q", r.Operation)
	}
	return last, err
}
