package network

import (
	"net"
	"sync"
	"time"
)

// writePiece is how much is written under one deadline, so that a slow line is not taken for a stalled one.
const writePiece = 64 << 10

// limitedConn ends a read or write when nothing has moved for idle.
type limitedConn struct {
	net.Conn
	idle time.Duration

	mu                     sync.Mutex
	stall, readBy, writeBy time.Time
}

func (c *limitedConn) Read(p []byte) (int, error) {
	c.renew()
	return c.Conn.Read(p)
}

func (c *limitedConn) Write(p []byte) (written int, err error) {
	for err == nil && written < len(p) {
		c.renew()
		var n int
		n, err = c.Conn.Write(p[written:min(written+writePiece, len(p))])
		written += n
	}
	return written, err
}

func (c *limitedConn) SetDeadline(t time.Time) error {
	return c.change(func() { c.readBy, c.writeBy = t, t })
}

func (c *limitedConn) SetReadDeadline(t time.Time) error { return c.change(func() { c.readBy = t }) }

func (c *limitedConn) SetWriteDeadline(t time.Time) error { return c.change(func() { c.writeBy = t }) }

func (c *limitedConn) renew() {
	_ = c.change(func() { c.stall = time.Now().Add(c.idle) }) // the read or write that follows reports a closed connection
}

func (c *limitedConn) change(edit func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	if err := c.Conn.SetReadDeadline(earlier(c.stall, c.readBy)); err != nil {
		return err
	}
	return c.Conn.SetWriteDeadline(earlier(c.stall, c.writeBy))
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
