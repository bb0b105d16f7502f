package sftp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/weirflow/weir/sdk"
)

// session is one connection, which carries many requests at once. The library's calls have no time limit, so it
// enforces one by closing the connection.
type session struct {
	*sftp.Client
	link *ssh.Client
	home func() string

	ended context.Context // its cause tells why
	end   context.CancelCauseFunc

	began     time.Time
	waiting   atomic.Int64 // calls in progress
	moved     atomic.Int64 // when a byte last passed, as the time since it began
	streaming atomic.Int64 // large transfers in progress

	// These belong to the pool.
	users    int
	released time.Time
}

const (
	keepAlivePeriod = 5 * time.Second
	// stopGrace lets a healthy call finish when its step stops, so that the connection can still serve deletions.
	stopGrace = time.Second
)

var errLost = errors.New("the connection was lost")

func startSession(link *ssh.Client, timeout time.Duration, keepAlive bool) (*session, error) {
	channel, err := link.NewSession()
	if err != nil {
		return nil, err
	}
	requests, requestsErr := channel.StdinPipe()
	replies, repliesErr := channel.StdoutPipe()
	if err := errors.Join(requestsErr, repliesErr, channel.RequestSubsystem("sftp")); err != nil {
		return nil, err
	}
	s := &session{link: link, began: time.Now()}
	s.ended, s.end = context.WithCancelCause(context.Background())
	context.AfterFunc(s.ended, func() { _ = link.Close() })
	pipe := watchedPipe{s, replies, requests}
	if s.Client, err = sftp.NewClientPipe(pipe, pipe); err != nil {
		s.end(err)
		return nil, fmt.Errorf("start SFTP: %w", err)
	}
	s.home = sync.OnceValue(func() string {
		home, _ := s.Getwd() // it is only for an attribute, and not every server tells
		return home
	})
	go s.watch(timeout, keepAlive)
	return s, nil
}

// watchedPipe notes progress. It never gives io.EOF, which the library would take for the end of a file or folder.
type watchedPipe struct {
	*session
	replies  io.Reader
	requests io.WriteCloser
}

func (p watchedPipe) Read(b []byte) (int, error)  { return p.passed(p.replies.Read(b)) }
func (p watchedPipe) Write(b []byte) (int, error) { return p.passed(p.requests.Write(b)) }

func (p watchedPipe) Close() error {
	p.end(errLost)
	return nil
}

func (s *session) passed(n int, err error) (int, error) {
	if err != nil {
		s.end(errLost)
		return n, errLost
	}
	s.moved.Store(int64(time.Since(s.began)))
	return n, nil
}

// watch goes by SFTP's own bytes, since an SSH server goes on answering while its disk hangs.
func (s *session) watch(timeout time.Duration, keepAlive bool) {
	tick := time.NewTicker(min(keepAlivePeriod, timeout/4))
	defer tick.Stop()
	var pinging atomic.Bool
	for pinged := time.Now(); ; {
		select {
		case <-s.ended.Done():
			return
		case <-tick.C:
		}
		if s.waiting.Load() > 0 && time.Since(s.began)-time.Duration(s.moved.Load()) > timeout {
			s.end(fmt.Errorf("no answer within the Data Timeout of %v", timeout))
		}
		if keepAlive && time.Since(pinged) >= keepAlivePeriod && pinging.CompareAndSwap(false, true) {
			pinged = time.Now()
			go func() {
				_, _, _ = s.link.SendRequest("keepalive@openssh.com", true, nil) // a lost connection ends the pipe too
				pinging.Store(false)
			}()
		}
	}
}

// call runs requests within the time limit. Their error is transient if it is the connection's.
func (s *session) call(ctx context.Context, requests func() error) error {
	if s.waiting.Load() == 0 {
		s.moved.Store(int64(time.Since(s.began)))
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(stopGrace):
			s.end(ctx.Err())
		}
	})()
	err := requests()
	if err != nil && (s.ended.Err() != nil || errors.Is(err, sftp.ErrSSHFxConnectionLost)) {
		s.end(errLost)
		return sdk.Transient(context.Cause(s.ended))
	}
	return err
}
