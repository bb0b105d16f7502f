package hdfs

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// sessions lends clients, each to one caller at a time.
//
// A client of the library takes no context, shuns a name node for a while after any fault, and each second renews its
// leases, even that of a file which it has failed to write. So one is ended by closing its connections, is not used again
// after a fault, and is kept idle only for a short time.
type sessions struct {
	options hadoop.ClientOptions
	dialer  network.Dialer

	mu    sync.Mutex
	idle  []*session
	first int // the name node to try first
}

const keepIdle = 10 * time.Second

type session struct {
	*hadoop.Client
	pool    *sessions
	alive   context.Context // its end closes every connection
	sever   context.CancelFunc
	detach  func() bool // from the borrower's context
	expiry  *time.Timer
	reached string // the name node last dialled; the pool's mutex guards it
}

func (p *sessions) borrow(ctx context.Context) (*session, error) {
	s := p.takeIdle()
	if s != nil {
		s.detach = context.AfterFunc(ctx, s.sever)
		return s, nil
	}
	s = &session{pool: p}
	s.alive, s.sever = context.WithCancel(context.WithoutCancel(ctx))
	s.detach = context.AfterFunc(ctx, s.sever)
	options := p.options
	options.NamenodeDialFunc, options.DatanodeDialFunc = s.dialNameNode, s.dial
	p.mu.Lock()
	options.Addresses = slices.Concat(options.Addresses[p.first:], options.Addresses[:p.first])
	p.mu.Unlock()
	var err error
	if s.Client, err = hadoop.NewClient(options); err != nil {
		s.detach()
		s.sever()
		return nil, sdk.Transient(err)
	}
	return s, nil
}

func (p *sessions) takeIdle() *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	s := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	s.expiry.Stop()
	return s
}

func (s *session) dialNameNode(ctx context.Context, kind, address string) (net.Conn, error) {
	s.pool.mu.Lock()
	s.reached = address
	s.pool.mu.Unlock()
	conn, err := s.dial(ctx, kind, address)
	if err != nil {
		return nil, err
	}
	return &replies{Conn: conn}, nil
}

func (s *session) dial(_ context.Context, kind, address string) (net.Conn, error) {
	conn, err := s.pool.dialer.DialContext(s.alive, kind, address)
	if err != nil {
		return nil, err
	}
	return severable{conn, context.AfterFunc(s.alive, func() { _ = conn.Close() })}, nil
}

type severable struct {
	net.Conn
	forget func() bool
}

func (c severable) Close() error {
	c.forget()
	return c.Conn.Close()
}

// giveBack takes the outcome of the session's use, and returns it with its mark.
func (s *session) giveBack(err error) error {
	p, interrupted := s.pool, !s.detach()
	if err = classify(err); interrupted || sdk.IsTransient(err) {
		if !interrupted {
			p.passOver(s)
		}
		s.end()
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.first = max(0, slices.Index(p.options.Addresses, s.reached))
	p.idle = append(p.idle, s)
	s.expiry = time.AfterFunc(keepIdle, func() { p.endIdle(func(other *session) bool { return other == s }) })
	return err
}

// passOver starts afresh at the next name node, since the library does not leave one that is silent.
func (p *sessions) passOver(failed *session) {
	p.close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.first = (slices.Index(p.options.Addresses, failed.reached) + 1) % len(p.options.Addresses)
}

func (s *session) end() {
	s.sever()
	_ = s.Close() // its connection is closed already
}

func (p *sessions) endIdle(chosen func(*session) bool) {
	var ended []*session
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(s *session) bool {
		if chosen(s) {
			s.expiry.Stop()
			ended = append(ended, s)
		}
		return chosen(s)
	})
	p.mu.Unlock()
	for _, s := range ended {
		s.end()
	}
}

func (p *sessions) close() { p.endIdle(func(*session) bool { return true }) }

func (p *sessions) do(ctx context.Context, call func(*hadoop.Client) error) error {
	s, err := p.borrow(ctx)
	if err != nil {
		return err
	}
	return s.giveBack(call(s.Client))
}
