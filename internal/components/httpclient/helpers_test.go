package httpclient

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func named(name string) sdk.Component {
	return Components()[slices.Index([]string{"invoke", "get", "post", "lookup", "oauth", "proxy"}, name)]
}

func invoke(t *testing.T, url string, more ...props) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, named("invoke"), merged(props{"HTTP URL": url}, more...))
}

func merged(base props, more ...props) props {
	all := maps.Clone(base)
	for _, m := range more {
		maps.Copy(all, m)
	}
	return all
}

// call is a request as a server got it.
type call struct {
	*http.Request
	body string
}

// site is a server that remembers its requests, and can be shut down and started again at the same address.
type site struct {
	t       *testing.T
	url     string
	handler http.HandlerFunc
	server  *http.Server

	mu    sync.Mutex
	calls []call
}

func serve(t *testing.T, handler http.HandlerFunc) *site {
	s := &site{t: t, url: "http://127.0.0.1:0", handler: handler}
	s.Start()
	t.Cleanup(s.Stop)
	return s
}

func (s *site) Start() {
	listener, err := net.Listen("tcp", s.address())
	if err != nil {
		s.t.Fatal(err)
	}
	s.url, s.server = "http://"+listener.Addr().String(), &http.Server{Handler: s}
	go func(server *http.Server) { _ = server.Serve(listener) }(s.server)
}

func (s *site) Stop() { _ = s.server.Close() }

func (s *site) address() string { return strings.TrimPrefix(s.url, "http://") }

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mu.Lock()
	s.calls = append(s.calls, call{r, string(body)})
	s.mu.Unlock()
	s.handler(w, r)
}

func (s *site) seen() []call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *site) last() call { return s.seen()[len(s.seen())-1] }

// bodies joins those of all requests.
func (s *site) bodies() (all string) {
	for _, c := range s.seen() {
		all += c.body
	}
	return all
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { say(w, text) }
}

func say(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func bodyOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	return string(body)
}

// hangUp ends a request that has arrived whole without an answer.
func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

type trust struct{ roots *x509.CertPool }

func (t trust) TLSConfig() *tls.Config { return &tls.Config{RootCAs: t.roots} }

func serveTLS(t *testing.T, handler http.HandlerFunc) (url string, _ *trust) {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{NextProtos: []string{http2, http1}}
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return server.URL, &trust{roots}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.300v, want %.300v", what, got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	text, _ := got.(string)
	if err, ok := got.(error); ok {
		text = err.Error()
	}
	if !strings.Contains(text, want) {
		t.Errorf("got %.500q, want it to have %q", text, want)
	}
}

func wantAttributes(t *testing.T, f sdktest.File, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		equal(t, pair[0], f.Attributes[pair[0]], pair[1])
	}
}

// large is more than a FlowFile keeps in memory.
func large() string { return strings.Repeat("0123456789abcdef", 5<<16) }

// fuzzWords fuzzes check, and has a plain run try it on texts of start and some of the words, which "|" parts.
func fuzzWords(f *testing.F, start, words string, check func(*testing.T, string)) {
	const seed = 8
	f.Add(start)
	f.Fuzz(func(t *testing.T, text string) {
		if check(t, text); text != start {
			return
		}
		t.Log("seed", seed)
		random, all := rand.New(rand.NewPCG(seed, seed)), strings.Split(words, "|")
		for range 20_000 {
			text = start + all[0]
			for range random.IntN(12) {
				text += all[random.IntN(len(all))]
			}
			check(t, text)
		}
	})
}
