package mqtt

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	paho3 "github.com/eclipse/paho.mqtt.golang"

	"github.com/weirflow/weir/internal/kit/network"
)

// A wire is a connection that keeps itself alive. Paho would take back pressure, which leaves the broker's answers
// unread, for a dead broker. Here only a read that is really waiting can time out.
type wire struct {
	net.Conn
	in          *bufio.Reader
	ping, limit time.Duration

	writing sync.Mutex
	ended   context.Context // its cause is why
	end     context.CancelCauseFunc
}

func (b *broker) dial(ctx context.Context, u *url.URL) (*wire, error) {
	dialer := network.Dialer{Connect: b.timeout(), Idle: -1}
	if secure := u.Scheme == "ssl" || u.Scheme == "wss"; secure && b.TLS != nil {
		dialer.TLS = b.TLS.TLSConfig()
	} else if secure {
		dialer.TLS = &tls.Config{}
	}
	var conn net.Conn
	var err error
	if u.Scheme == "ws" || u.Scheme == "wss" {
		direct := &paho3.WebsocketOptions{Proxy: func(*http.Request) (*url.URL, error) { return nil, nil }} //nolint:nilnil // no proxy
		conn, err = paho3.NewWebsocket(u.String(), dialer.TLS, b.timeout(), nil, direct)
	} else {
		conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usualPort(u.Scheme))))
	}
	if err != nil {
		return nil, err
	}
	w := &wire{Conn: conn, in: bufio.NewReaderSize(conn, 16<<10), limit: b.timeout()}
	w.ping = time.Duration(cmp.Or(b.KeepAlive, 120)) * time.Second / 2
	w.ended, w.end = context.WithCancelCause(context.Background())
	return w, nil
}

func (w *wire) line() *wire { return w }

func (w *wire) fail(cause error) {
	w.end(cause)
	_ = w.Conn.Close() // nothing more is wanted of it
}

func (w *wire) fault() error { return context.Cause(w.ended) }

func (w *wire) Close() error {
	w.fail(net.ErrClosed)
	return nil
}

func (w *wire) Read(p []byte) (int, error) {
	if w.in.Buffered() == 0 {
		_ = w.SetReadDeadline(time.Now().Add(w.ping + w.limit)) // the read fails too
	}
	n, err := w.in.Read(p)
	if errors.Is(err, io.EOF) {
		w.fail(errors.New("the broker closed the connection"))
	} else if err != nil {
		w.fail(err)
	}
	return n, err
}

// Write takes whole packets.
func (w *wire) Write(p []byte) (written int, err error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	for n := 0; written < len(p) && err == nil; written += n {
		_ = w.SetWriteDeadline(time.Now().Add(w.limit)) // the write fails too
		n, err = w.Conn.Write(p[written:min(len(p), written+64<<10)])
	}
	if err != nil {
		w.fail(err)
	}
	return written, err
}

func (w *wire) pingEvery(period time.Duration) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = w.Write([]byte{0xC0, 0}) // PINGREQ; a fault ends the wire
		case <-w.ended.Done():
			return
		}
	}
}

// await returns what comes, unless the connection ends first or, if limited, the broker takes too long.
func await[T any](w *wire, answer <-chan T, limited bool) (value T, err error) {
	var late <-chan time.Time
	if limited {
		late = time.After(w.limit)
	}
	select {
	case value = <-answer:
		return value, nil
	case <-late:
		w.fail(errSilent)
	case <-w.ended.Done():
	}
	select {
	case value = <-answer:
		return value, nil
	default:
		return value, w.fault()
	}
}
