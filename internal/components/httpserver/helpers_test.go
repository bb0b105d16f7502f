package httpserver

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"math/big"
	"mime/multipart"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// A rig is a listener that runs, and a client of it.
type rig struct {
	*testing.T
	runner  *sdktest.Runner
	live    *sdktest.Live
	address string
	scheme  string
	client  *http.Client
}

func freePort(t *testing.T) (address string, setting sdktest.Props) {
	address = testserver.FreeAddress(t)
	_, number, _ := net.SplitHostPort(address)
	return address, sdktest.Props{"Listening Port": number}
}

func newClient(t *testing.T, secure *tls.Config) *http.Client {
	transport := &http.Transport{TLSClientConfig: secure, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 100, DisableCompression: true}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func launch(t *testing.T, c sdk.Component, settings ...sdktest.Setting) *rig {
	t.Helper()
	address, number := freePort(t)
	r := &rig{T: t, runner: sdktest.Start(t, c, append(settings, number)...), address: address, scheme: "http", client: newClient(t, nil)}
	r.start()
	return r
}

func listener(t *testing.T, settings ...sdktest.Setting) *rig {
	t.Helper()
	return launch(t, sdk.Source[ListenHTTP](), settings...)
}

func (r *rig) start() {
	r.Helper()
	before := strings.Count(r.runner.Log(), "msg=listens")
	r.live = r.runner.Go()
	eventually(r.T, "it listens", func() bool { return strings.Count(r.runner.Log(), "msg=listens") > before })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

type reply struct {
	status   int
	protocol string
	body     string
	header   http.Header
	err      error
}

func send(client *http.Client, method, url string, body io.Reader, headers ...string) reply {
	request, err := http.NewRequest(method, url, body)
	if err != nil {
		return reply{err: err}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header[headers[i]] = []string{headers[i+1]}
	}
	return replyOf(client.Do(request))
}

func replyOf(response *http.Response, err error) reply {
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close() //nolint:errcheck // it is read
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Proto, string(text), response.Header, err}
}

func (r *rig) send(method, path, body string, headers ...string) reply {
	return send(r.client, method, r.scheme+"://"+r.address+path, strings.NewReader(body), headers...)
}

func (r *rig) post(body string, headers ...string) reply {
	return r.send("POST", "/contentListener", body, headers...)
}

// later sends a request beside the test.
func (r *rig) later(method, path, body string, headers ...string) <-chan reply {
	answered := make(chan reply, 1)
	go func() { answered <- r.send(method, path, body, headers...) }()
	return answered
}

func (r *rig) want(got reply, status int, text string) reply {
	r.Helper()
	if got.err != nil || got.status != status || !strings.Contains(got.body, text) {
		r.Fatalf("got %d %.200q (%v), want %d %q\n%s", got.status, got.body, got.err, status, text, r.runner.Log())
	}
	return got
}

// dial writes the start of a request by hand.
func (r *rig) dial(text string) net.Conn {
	r.Helper()
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(conn, text)
	return conn
}

func answerOn(conn net.Conn) reply { return replyOf(http.ReadResponse(bufio.NewReader(conn), nil)) }

func (r *rig) await(count int) []sdktest.File {
	r.Helper()
	return r.live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) >= count }).Files("success")
}

// stop returns what has come out, with what the stop left in the queue.
func (r *rig) stop() []sdktest.File {
	r.Helper()
	result, err := r.live.Stop()
	if err != nil {
		r.Fatal(err)
	}
	return append(result.Files("success"), r.runner.Run().Files("success")...)
}

func (r *rig) stopWith(contents ...string) []sdktest.File {
	r.Helper()
	files := r.stop()
	if !slices.EqualFunc(files, contents, func(f sdktest.File, content string) bool { return f.Content == content }) {
		r.Fatalf("got %.100v, want %.100q", files, contents)
	}
	return files
}

func hasAttributes(t *testing.T, f sdktest.File, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Attributes[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q, in %v", pairs[i], got, pairs[i+1], f.Attributes)
		}
	}
}

// form has a field and a file.
func form(file string) (body, contentType string) {
	var text strings.Builder
	parts := multipart.NewWriter(&text)
	_ = parts.WriteField("note", "hello")
	w, _ := parts.CreateFormFile("upload", "../../data.bin")
	_, _ = io.WriteString(w, file)
	_ = parts.Close()
	return text.String(), parts.FormDataContentType()
}

type givenTLS struct{ config *tls.Config }

func (g givenTLS) TLSConfig() *tls.Config { return g.config.Clone() }

// issue makes a certificate, which is its own authority unless one is given.
func issue(t *testing.T, subject pkix.Name, authority *tls.Certificate) tls.Certificate {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: subject, NotAfter: time.Now().Add(time.Hour), IsCA: authority == nil, BasicConstraintsValid: true,
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	raw, err := x509.CreateCertificate(rand.Reader, template, authority.Leaf, &key.PublicKey, authority.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(raw)
	return tls.Certificate{Certificate: [][]byte{raw}, PrivateKey: key, Leaf: leaf}
}

type authority struct {
	t           *testing.T
	certificate tls.Certificate
	pool        *x509.CertPool
}

func newAuthority(t *testing.T) *authority {
	a := &authority{t, issue(t, pkix.Name{CommonName: "Root"}, nil), x509.NewCertPool()}
	a.pool.AddCert(a.certificate.Leaf)
	return a
}

func (a *authority) service() sdktest.Props {
	own := issue(a.t, pkix.Name{CommonName: "server"}, &a.certificate)
	return sdktest.Props{"SSL Context Service": givenTLS{&tls.Config{Certificates: []tls.Certificate{own}, ClientCAs: a.pool}}}
}

// client has no certificate if its name is empty.
func (a *authority) client(name string) *http.Client {
	config := &tls.Config{RootCAs: a.pool}
	if name != "" {
		config.Certificates = []tls.Certificate{issue(a.t, pkix.Name{CommonName: name, Organization: []string{"Acme, Inc."}}, &a.certificate)}
	}
	return newClient(a.t, config)
}
