// Package network makes the connections that components open to other systems: through a proxy if the flow names
// one, and never without a time limit.
package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"time"
)

const (
	defaultConnect = 30 * time.Second
	defaultIdle    = 5 * time.Minute
)

// Proxy is what a component needs of a StandardProxyConfigurationService.
type Proxy interface {
	// ProxyURL has the scheme http or socks5, and any credentials. It is nil for a direct connection.
	ProxyURL() *url.URL
}

// Dialer says how to connect. Proxies that the environment names are not used.
type Dialer struct {
	Proxy Proxy
	// Connect limits the making of a connection, with the proxy's and TLS's handshakes. Zero means 30 seconds.
	Connect time.Duration
	// Idle is the longest that a read or a write may make no progress. Zero means 5 minutes. A negative value leaves
	// the limit to a protocol that has its own keep-alive.
	Idle time.Duration
	// Sending, if set, stands in for Idle while an HTTP request is written.
	Sending time.Duration
	// TLS, if set, makes DialContext speak TLS. Transport uses it for https.
	TLS *tls.Config
}

// DialContext connects to address. Progress in either direction renews Idle, so a client that always has a read
// pending loses its connection only when nothing at all moves. Deadlines that the caller sets hold as well.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, d.connectLimit())
	defer cancel()
	conn, err := dial(ctx, d.proxyURL(), network, address)
	if err != nil {
		return nil, err
	}
	if d.Idle >= 0 {
		conn = &limitedConn{Conn: conn, idle: d.idleLimit()}
	}
	if d.TLS == nil {
		return conn, nil
	}
	config := d.TLS.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address) // the dial has checked its form
	}
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("start TLS with %s: %w", address, err)
	}
	return secure, nil
}

func (d Dialer) connectLimit() time.Duration { return cmp.Or(d.Connect, defaultConnect) }

func (d Dialer) idleLimit() time.Duration { return cmp.Or(d.Idle, defaultIdle) }

func (d Dialer) proxyURL() *url.URL {
	if d.Proxy == nil {
		return nil
	}
	return d.Proxy.ProxyURL()
}

func dial(ctx context.Context, via *url.URL, network, address string) (net.Conn, error) {
	switch {
	case via == nil:
		return new(net.Dialer).DialContext(ctx, network, address)
	case via.Scheme == "http":
		return tunnel(ctx, via, address)
	default:
		return socks(ctx, via, network, address)
	}
}
