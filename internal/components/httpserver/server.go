package httpserver

import (
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/kit/listening"
)

// lastAnswers is how long a server that stops waits for requests that are being sent or answered.
const lastAnswers = 5 * time.Second

// A server serves one port.
type server struct {
	settings   *Serving
	handle     func(http.ResponseWriter, *http.Request) error
	complaints *listening.Complaints

	http     http.Server
	accepted handOver
	unused   sync.Map // the connections that have had no request
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// start takes the listener over. With spelled, requests know how their headers were spelled.
func (s *server) start(listener net.Listener, secure *tls.Config, spelled bool, log *slog.Logger) {
	settings, headRoom := s.settings, 0
	if spelled {
		headRoom = int(settings.MaxHeader)
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop, s.complaints = stop, listening.NewComplaints(log)
	s.accepted = handOver{address: listener.Addr(), connections: make(chan net.Conn), ctx: ctx, close: stop}
	s.http = http.Server{
		Handler:                      s,
		ReadTimeout:                  settings.Timeout,
		IdleTimeout:                  settings.Timeout,
		MaxHeaderBytes:               int(settings.MaxHeader),
		DisableGeneralOptionsHandler: true,
		HTTP2:                        &http.HTTP2Config{MaxConcurrentStreams: 100, WriteByteTimeout: settings.Timeout},
		ErrorLog:                     slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, conn)
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if c, ok := conn.(*connection); ok && (state == http.StateNew || state == http.StateIdle) {
				c.expectRequest(headRoom)
			}
			if state == http.StateNew {
				s.unused.Store(conn, nil)
			} else if state != http.StateIdle {
				s.unused.Delete(conn)
			}
		},
	}
	if secure != nil {
		secure.NextProtos = settings.Protocols.Value
	}
	acceptor := listening.Acceptor{Listener: listener, TLS: secure, Limit: settings.MaxConnections, Complaints: s.complaints, Handle: s.adopt}
	s.running.Go(func() { acceptor.Run(ctx) })
	s.running.Go(func() { _ = s.http.Serve(&s.accepted) }) // it ends only when it is stopped
	log.Info("listens", "address", listener.Addr().String())
}

func (s *server) adopt(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); !ok {
		conn = &connection{Conn: conn}
	} else if state := secure.ConnectionState(); state.NegotiatedProtocol != "h2" {
		conn = &connection{Conn: conn, tls: &state}
	}
	select {
	case s.accepted.connections <- conn:
	case <-s.accepted.ctx.Done():
		_ = conn.Close()
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := s.check(r)
	if err == nil {
		err = s.handle(w, r)
	}
	if err == nil {
		return
	}
	refused := asRefusal(err)
	if refused.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	if refused.cause != nil {
		s.complaints.Warn(refused.text, "client", r.RemoteAddr, "cause", refused.cause)
	} else if refused.status != http.StatusServiceUnavailable {
		s.complaints.Warn("refused a request", "client", r.RemoteAddr, "status", refused.status, "cause", refused.text)
	}
	if r.ProtoMajor == 1 && (r.ContentLength < 0 || r.ContentLength > stride) {
		w.Header().Set("Connection", "close") // or the answer would wait for the rest of the body
	}
	s.settings.answerText(w, refused.status, refused.text+"\n")
}

func (s *server) check(r *http.Request) error {
	size := len(r.Method) + len(r.RequestURI) + len(r.Host) // net/http allows itself 4 KB more
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(": \r\n") + len(value)
		}
	}
	switch {
	case size > int(s.settings.MaxHeader):
		return refuse(http.StatusRequestHeaderFieldsTooLarge, "the headers are larger than %s, the Request Header Maximum Size", s.settings.MaxHeader)
	case r.ProtoMajor == 1 && s.settings.TLS != nil && s.settings.Protocols.Name == "H2":
		return refuse(http.StatusHTTPVersionNotSupported, "only HTTP/2 is served")
	case strings.Contains(r.URL.Path, "..") && strings.Contains(strings.ReplaceAll(r.URL.Path, `\`, "/")+"/", "/../"):
		return refuse(http.StatusBadRequest, `the path has ".." in it`)
	}
	return nil
}

// close lets the requests under way have their answers.
func (s *server) close(ctx context.Context) {
	s.stop()
	s.running.Wait()
	for conn := range s.unused.Range { // net/http would wait for each
		if conn, ok := conn.(io.Closer); ok {
			_ = conn.Close()
		}
	}
	ctx, cancel := context.WithTimeout(ctx, lastAnswers)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // its listener is closed already
	}
}

// handOver is a net.Listener of connections that have had their handshake.
type handOver struct {
	address     net.Addr
	connections chan net.Conn
	ctx         context.Context
	close       context.CancelFunc
}

func (h *handOver) Accept() (net.Conn, error) {
	select {
	case conn := <-h.connections:
		return conn, nil
	case <-h.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (h *handOver) Addr() net.Addr { return h.address }

func (h *handOver) Close() error {
	h.close()
	return nil
}
