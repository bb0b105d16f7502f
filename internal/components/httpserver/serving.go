package httpserver

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/weirflow/weir/internal/kit/listening"
	"github.com/weirflow/weir/sdk"
)

// Serving has the properties that every HTTP listener has.
type Serving struct {
	listening.Binding
	// Turns HTTPS on. It must have a certificate and its key.
	TLS sdk.TLSService `prop:"SSL Context Service,optional"`
	// The versions of HTTP that are offered over TLS.
	Protocols sdk.Choice[protocols] `prop:"HTTP Protocols" default:"HTTP_1_1" when:"SSL Context Service"`
	// The largest request line and headers. More gets 431.
	MaxHeader sdk.Size `prop:"Request Header Maximum Size" default:"8 KB" min:"256 B" max:"16 MB"`
	// The largest body, both as sent and once decompressed. More gets 413.
	MaxBody sdk.Size `prop:"Maximum Request Size" default:"1 GB" min:"1 B"`
	// The largest body of the type multipart/form-data.
	MaxForm sdk.Size `prop:"Multipart Request Max Size" was:"multipart-request-max-size" default:"1 MB" min:"1 B"`
	// How much of such a body stays in memory. A larger one goes straight to the data folder.
	FormMemory sdk.Size `prop:"Multipart Read Buffer Size" was:"multipart-read-buffer-size" default:"512 KB" max:"1 GB"`
	// How long a client may take over its headers, over each 16 KB of a body or an answer, and between requests.
	Timeout time.Duration `prop:"Client Timeout" default:"30 sec" min:"100 ms"`

	throttle *rate.Limiter
}

// protocols are names for TLS to agree on.
type protocols []string

func (protocols) Options() map[string]protocols {
	return map[string]protocols{"HTTP_1_1": {"http/1.1"}, "H2_HTTP_1_1": {"h2", "http/1.1"}, "H2": {"h2"}}
}

// A port is one that is to be served.
type port struct {
	host    string // if not Listen Address
	number  int
	clients tls.ClientAuthType
	spelled bool // its requests' headers become attributes
	handle  func(http.ResponseWriter, *http.Request) error
}

func (s *Serving) listen(ctx context.Context, p port) (net.Listener, *tls.Config, error) {
	secure, err := listening.ServerTLS(s.TLS, p.clients)
	if err != nil {
		return nil, nil, err
	}
	listener, err := s.TCP(ctx, p.host, p.number)
	return listener, secure, err
}

func (s *Serving) serve(ctx context.Context, env *sdk.Env, p port) (*server, error) {
	listener, secure, err := s.listen(ctx, p)
	if err != nil {
		return nil, err
	}
	started := &server{settings: s, handle: p.handle}
	started.start(listener, secure, p.spelled, env.Log())
	return started, nil
}

func (s *Serving) verify(ctx context.Context, ports ...port) error {
	for _, p := range ports {
		listener, _, err := s.listen(ctx, p)
		if err != nil {
			return err
		}
		_ = listener.Close() // nothing was accepted
	}
	return nil
}

// limit returns how large a request's body may be, and the property that says so.
func (s *Serving) limit(r *http.Request) (sdk.Size, string) {
	if s.MaxForm < s.MaxBody && isMultipart(r) {
		return s.MaxForm, "Multipart Request Max Size"
	}
	return s.MaxBody, "Maximum Request Size"
}

// body returns a request's body within the limits of size and time.
func (s *Serving) body(w http.ResponseWriter, r *http.Request) (io.Reader, error) {
	limit, property := s.limit(r)
	if r.ContentLength > int64(limit) {
		return nil, tooLarge(limit, property)
	}
	paced := &pacedBody{ctx: r.Context(), body: r.Body, control: http.NewResponseController(w), timeout: s.Timeout, throttle: s.throttle}
	if r.ContentLength >= 0 {
		return paced, nil
	}
	return &bounded{from: paced, limit: limit, property: property}, nil
}

// read fills a parcel with a form's parts, or else with the whole body, whose size is expected or -1.
func (s *Serving) read(into *parcel, r *http.Request, body io.Reader, expected int64) error {
	if isMultipart(r) {
		into.memory = int64(s.FormMemory)
		return into.readParts(r, body)
	}
	whole, err := into.add(body, expected)
	if err != nil {
		return err
	}
	into.pieces = []piece{{span: whole}}
	return into.finish()
}

func (s *Serving) answer(w http.ResponseWriter, status int) io.Writer {
	reply := pacedReply{w, s.Timeout}
	reply.allowStride()
	w.WriteHeader(status)
	return reply
}

func (s *Serving) answerText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(s.answer(w, status), text) // the client may have gone
}

// readers limits how many bodies are being read at once, and so the memory that they take.
type readers chan struct{}

func (places readers) enter(r *http.Request) error {
	select {
	case places <- struct{}{}:
		return nil
	default:
	}
	select {
	case places <- struct{}{}:
		return nil
	case <-r.Context().Done():
	case <-time.After(5 * patience):
	}
	return unavailable("too many requests are being received", nil)
}

func (places readers) leave() { <-places }

// requestURL has no query, which may hold a secret.
func requestURL(r *http.Request) string {
	if tlsState(r) != nil {
		return "https://" + r.Host + r.URL.EscapedPath()
	}
	return "http://" + r.Host + r.URL.EscapedPath()
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address) // a TCP address has both
	return host
}
