package listening

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	handshakeTime = 30 * time.Second
	// acceptPause follows a fault such as too many open files.
	acceptPause = 100 * time.Millisecond
)

// Complaints logs what clients get wrong, but so seldom that they cannot flood the log.
type Complaints struct {
	log   *slog.Logger
	limit *rate.Limiter
}

// NewComplaints allows a burst of ten, and then one in ten seconds.
func NewComplaints(log *slog.Logger) *Complaints {
	return &Complaints{log: log, limit: rate.NewLimiter(rate.Every(10*time.Second), 10)}
}

// Warn logs, unless too much has been logged.
func (c *Complaints) Warn(message string, args ...any) {
	if c.limit.Allow() {
		c.log.Warn(message, args...)
	}
}

// An Acceptor hands out a listener's connections.
type Acceptor struct {
	Listener   net.Listener
	TLS        *tls.Config // nil for none
	Limit      int
	Complaints *Complaints
	// Prepare, if set, sees each connection before the handshake.
	Prepare func(*net.TCPConn)
	// Handle gets a connection after its handshake, in a goroutine of its own, and must have it closed.
	Handle func(net.Conn)
}

// Run closes the listener when ctx ends, and returns once every Handle has.
func (a Acceptor) Run(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { _ = a.Listener.Close() })()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	places := make(chan struct{}, a.Limit)
	for {
		conn, err := a.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			a.Complaints.Warn("could not accept a connection", "cause", err)
			time.Sleep(acceptPause)
			continue
		}
		select {
		case places <- struct{}{}:
			if tcp, ok := conn.(*net.TCPConn); ok && a.Prepare != nil {
				a.Prepare(tcp)
			}
			handlers.Go(func() { a.greet(ctx, &counted{conn, sync.OnceFunc(func() { <-places })}) })
		default:
			a.Complaints.Warn("refused a connection, as Maximum Connections are open", "client", conn.RemoteAddr().String())
			_ = conn.Close()
		}
	}
}

func (a Acceptor) greet(ctx context.Context, conn net.Conn) {
	if a.TLS == nil {
		a.Handle(conn)
		return
	}
	secure := tls.Server(conn, a.TLS)
	patient, cancel := context.WithTimeout(ctx, handshakeTime)
	err := secure.HandshakeContext(patient)
	if cancel(); err == nil {
		a.Handle(secure)
		return
	}
	if ctx.Err() == nil && !errors.Is(err, io.EOF) { // a load balancer's probe says nothing
		a.Complaints.Warn("a TLS handshake failed", "client", conn.RemoteAddr().String(), "cause", err)
	}
	_ = conn.Close()
}

// counted holds one of the places until it is closed.
type counted struct {
	net.Conn
	leave func()
}

func (c *counted) Close() error {
	defer c.leave()
	return c.Conn.Close()
}

// CloseWrite lets a last answer reach a client that is still sending.
func (c *counted) CloseWrite() error { return CloseWrite(c.Conn) }

// CloseWrite ends the sending half of a connection that has halves.
func CloseWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
