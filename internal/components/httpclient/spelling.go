package httpclient

import (
	"crypto/tls"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weirflow/weir/sdk/record"
)

// tap is an HTTP/1 connection that lets a request see the bytes of its reply's header. net/http respells names, so
// ETag would become an attribute Etag, which no flow from NiFi looks for.
type tap struct {
	net.Conn
	listener atomic.Pointer[overheard]
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p)
	if listener := t.listener.Load(); listener != nil {
		listener.add(p[:n])
	}
	return n, err
}

// overheard is what came on a connection between a request and the end of its reply's header.
type overheard struct {
	mu    sync.Mutex
	bytes []byte
	over  bool
}

func (o *overheard) add(p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.over {
		o.bytes = append(o.bytes, p...)
	}
}

func (o *overheard) end() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := string(o.bytes)
	o.bytes, o.over = nil, true
	return text
}

// spell returns a reply's fields under the names that the server used, with the values of each joined.
func spell(response *http.Response, wire string) header {
	fields := response.Header
	if len(response.TransferEncoding) > 0 {
		fields["Transfer-Encoding"] = response.TransferEncoding
	}
	h := make(header, 0, len(fields))
	take := func(name, key string) {
		if values, found := fields[key]; found {
			h = append(h, record.Attribute{Name: strings.Clone(name), Value: strings.Join(values, ", ")})
			delete(fields, key)
		}
	}
	for line := range strings.Lines(wire) {
		if name, _, isField := strings.Cut(line, ":"); isField && len(fields) > 0 {
			take(name, http.CanonicalHeaderKey(name))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) { // HTTP/2 has only lower case
		take(strings.ToLower(key), key)
	}
	return h
}

// peerName is the subject of the server's certificate, or "" without TLS.
func peerName(conn net.Conn) string {
	if tapped, ok := conn.(*tap); ok {
		conn = tapped.Conn
	}
	if secure, ok := conn.(*tls.Conn); ok {
		if chain := secure.ConnectionState().PeerCertificates; len(chain) > 0 {
			return chain[0].Subject.String()
		}
	}
	return ""
}
