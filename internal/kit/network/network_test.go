package network

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/sdk"
)

// trickle writes a byte each second.
func trickle(w io.Writer, count int) {
	for range count {
		time.Sleep(time.Second)
		_, _ = io.WriteString(w, "x")
	}
}

// overPipe returns a transport whose one connection leads to serve, so that a test can run on a made-up clock.
func overPipe(t *testing.T, serve func(net.Conn)) *http.Client {
	near, far := net.Pipe()
	done := make(chan struct{})
	go func() { serve(far); close(done) }()
	t.Cleanup(func() { _ = far.Close(); <-done })
	transport := Dialer{Idle: 3 * time.Second}.Transport()
	transport.Base.DialContext = func(context.Context, string, string) (net.Conn, error) { return near, nil }
	return &http.Client{Transport: transport}
}

func TestOnlyARequestThatStallsTimesOut(t *testing.T) {
	const size = 20 << 15
	readSlowly := func(conn net.Conn) {
		request, _ := http.ReadRequest(bufio.NewReader(conn))
		for range 20 {
			time.Sleep(time.Second)
			_, _ = io.CopyN(io.Discard, request.Body, size/20)
		}
	}
	answer := func(bytes int) func(net.Conn) {
		return func(conn net.Conn) {
			readSlowly(conn)
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\n")
			trickle(conn, bytes)
		}
	}
	for want, serve := range map[string]func(net.Conn){
		"no progress in sending": func(net.Conn) {}, "no answer": readSlowly, "no more of the answer": answer(10), "<nil>": answer(20),
	} {
		synctest.Test(t, func(t *testing.T) {
			response, err := overPipe(t, serve).Post("http://pipe/", "", strings.NewReader(strings.Repeat("x", size)))
			if err == nil {
				defer func() { _ = response.Body.Close() }()
				time.Sleep(time.Minute) // a busy caller is no stall
				_, err = io.ReadAll(response.Body)
			}
			if !strings.Contains(fmt.Sprint(err), want) || err != nil && !sdk.IsTransient(Classify(err)) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestAConnectionEndsWhenNothingMovesEitherWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer func() { _ = far.Close() }()
		conn, started := &limitedConn{Conn: near, idle: 3 * time.Second}, time.Now()
		go func() { _, _ = io.Copy(io.Discard, far) }()
		go trickle(conn, 10)
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(started) != 13*time.Second {
			t.Errorf("got %v after %s", err, time.Since(started))
		}
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		if _, err := conn.Read(make([]byte, 1)); err == nil || time.Since(started) != 14*time.Second {
			t.Errorf("the caller's own deadline gave %v after %s", err, time.Since(started))
		}
	})
}

type proxyAt string

func (p proxyAt) ProxyURL() *url.URL { u, _ := url.Parse(string(p)); return u }

func TestATunnelKeepsTheServersGreeting(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\nhello from "+r.Host)
		_ = conn.Close()
	}))
	defer proxy.Close()
	conn, err := Dialer{Proxy: proxyAt(proxy.URL)}.DialContext(t.Context(), "tcp", "127.0.0.1:22")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	if got, _ := io.ReadAll(conn); string(got) != "hello from 127.0.0.1:22" {
		t.Errorf("got %q", got)
	}
}

func TestWhichFaultsPass(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	secure, plain, closed := httptest.NewTLSServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer secure.Close()
	defer plain.Close()
	closed.Close()
	quiet, short := silent.Addr().String(), 50*time.Millisecond
	for name, c := range map[string]struct {
		dialer  Dialer
		to      net.Addr
		passing bool
	}{
		"nobody listens":       {Dialer{}, closed.Listener.Addr(), true},
		"a stalled handshake":  {Dialer{Connect: short, TLS: &tls.Config{}}, silent.Addr(), true},
		"a stalled HTTP proxy": {Dialer{Connect: short, Proxy: proxyAt("http://" + quiet)}, silent.Addr(), true},
		"a stalled SOCKS one":  {Dialer{Connect: short, Proxy: proxyAt("socks5://" + quiet)}, silent.Addr(), true},
		"a proxy that refuses": {Dialer{Proxy: proxyAt(plain.URL)}, silent.Addr(), false},
		"an unknown authority": {Dialer{TLS: &tls.Config{}}, secure.Listener.Addr(), false},
		"a server without TLS": {Dialer{TLS: &tls.Config{}}, plain.Listener.Addr(), false},
	} {
		_, err := c.dialer.DialContext(t.Context(), "tcp", c.to.String())
		if err == nil || sdk.IsTransient(Classify(err)) != c.passing || Misconfigured(err) == c.passing {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if sdk.IsTransient(Classify(&url.Error{Err: errors.New("unsupported protocol scheme")})) || Classify(nil) != nil {
		t.Error("what is no fault of the network passes for one")
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"7": 7 * time.Second, "": 0, "-1": 0, "soon": 0, time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			if got := RetryAfter(http.Header{"Retry-After": {value}}); got != want {
				t.Errorf("%q gave %s", value, got)
			}
		}
	})
}
