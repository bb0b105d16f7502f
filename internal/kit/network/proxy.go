package network

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

const maxTunnelReply = 64 << 10

// ProxyRefusal is a proxy's answer that it will not carry a connection.
type ProxyRefusal struct {
	Proxy, Reason string
	// Passing is set where the proxy could not reach the server, rather than would not.
	Passing bool
	// SignIn is set where it wants other credentials.
	SignIn bool
}

func (r *ProxyRefusal) Error() string { return "the proxy " + r.Proxy + " answered: " + r.Reason }

func tunnelRefusal(via *url.URL, reply *http.Response) error {
	if reply.StatusCode/100 == 2 {
		return nil
	}
	return &ProxyRefusal{
		Proxy: via.Host, Reason: reply.Status,
		Passing: PassingStatus(reply.StatusCode), SignIn: reply.StatusCode == http.StatusProxyAuthRequired,
	}
}

// tunnel asks an HTTP proxy for a connection to address.
func tunnel(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", via.Host)
	if err != nil {
		return nil, fmt.Errorf("reach the proxy: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = askForTunnel(conn, via, address)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("reach %s through a proxy: %w", address, err)
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, via *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, ok := via.User.Password(); ok {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(bytewise{io.LimitReader(conn, maxTunnelReply)}), request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	return tunnelRefusal(via, reply)
}

// bytewise keeps a buffer from reading past the proxy's reply, into the greeting of a server that speaks first.
type bytewise struct{ io.Reader }

func (b bytewise) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }

func socks(ctx context.Context, via *url.URL, network, address string) (net.Conn, error) {
	dialer, err := proxy.FromURL(via, new(net.Dialer))
	if err != nil {
		return nil, err
	}
	conn, err := dialer.(proxy.ContextDialer).DialContext(ctx, network, address)
	// The library has no types for its errors.
	if cause := errors.Unwrap(err); cause != nil {
		if signIn := strings.Contains(cause.Error(), "authentication"); signIn || strings.Contains(cause.Error(), "not allowed") {
			return nil, &ProxyRefusal{Proxy: via.Host, Reason: cause.Error(), SignIn: signIn}
		}
	}
	return conn, err
}
