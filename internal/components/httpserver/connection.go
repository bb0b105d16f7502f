package httpserver

import (
	"bytes"
	"crypto/tls"
	"iter"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/kit/listening"
)

// A connection carries HTTP/1, and remembers the head of its present request. Attributes are named after headers as the
// client spelled them, and net/http keeps only its own spelling.
type connection struct {
	net.Conn
	tls *tls.ConnectionState // net/http sees none through the wrapping

	mu   sync.Mutex
	head []byte
	room int // for more of it
}

type connectionKey struct{}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := min(n, c.room)
	c.head, c.room = append(c.head, p[:kept]...), c.room-kept
	return n, err
}

func (c *connection) CloseWrite() error { return listening.CloseWrite(c.Conn) }

// expectRequest is called between requests.
func (c *connection) expectRequest(room int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head, c.room = c.head[:0], room
}

// spellings returns the names in the head that differ from their canonical form, by that.
func (c *connection) spellings() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	spelled := map[string]string{}
	_, lines, _ := bytes.Cut(bytes.TrimLeft(c.head, "\r\n"), []byte("\n"))
	for line := range bytes.Lines(lines) {
		name, _, isHeader := bytes.Cut(line, []byte(":"))
		if !isHeader {
			break
		}
		if canonical := http.CanonicalHeaderKey(string(name)); canonical != string(name) {
			spelled[canonical] = string(name)
		}
	}
	return spelled
}

func tlsState(r *http.Request) *tls.ConnectionState {
	if c, ok := r.Context().Value(connectionKey{}).(*connection); ok {
		return c.tls
	}
	return r.TLS
}

// headers yields each header's name, as NiFi would spell it, and its first value.
func headers(r *http.Request) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if !yield("Host", r.Host) || len(r.TransferEncoding) > 0 && !yield("Transfer-Encoding", r.TransferEncoding[0]) {
			return
		}
		var spelled map[string]string
		if c, ok := r.Context().Value(connectionKey{}).(*connection); ok {
			spelled = c.spellings()
		}
		for _, canonical := range slices.Sorted(maps.Keys(r.Header)) {
			name := canonical
			switch standard := standardSpelling(canonical); {
			case standard != "":
				name = standard
			case r.ProtoMajor > 1:
				name = strings.ToLower(canonical)
			case spelled[canonical] != "":
				name = spelled[canonical]
			}
			if !yield(name, r.Header[canonical][0]) {
				return
			}
		}
	}
}

// standardSpelling returns the one spelling of a header that NiFi's server knows, whatever the client's, or "".
func standardSpelling(canonical string) string {
	switch canonical {
	case "Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "Accept-Ranges", "Access-Control-Allow-Credentials",
		"Access-Control-Allow-Headers", "Access-Control-Allow-Methods", "Access-Control-Allow-Origin", "Access-Control-Expose-Headers",
		"Access-Control-Max-Age", "Access-Control-Request-Headers", "Access-Control-Request-Method", "Age", "Allow", "Alt-Svc",
		"Authorization", "Cache-Control", "Connection", "Content-Disposition", "Content-Encoding", "Content-Language", "Content-Length",
		"Content-Location", "Content-Range", "Content-Transfer-Encoding", "Content-Type", "Cookie", "Date", "Expect", "Expires",
		"Forwarded", "From", "If-Match", "If-Modified-Since", "If-None-Match", "If-Range", "If-Unmodified-Since", "Keep-Alive",
		"Last-Modified", "Link", "Location", "Max-Forwards", "Negotiate", "Origin", "Pragma", "Proxy-Authenticate", "Proxy-Authorization",
		"Proxy-Connection", "Range", "Referer", "Request-Range", "Retry-After", "Server", "Set-Cookie", "Strict-Transport-Security",
		"Timing-Allow-Origin", "Trailer", "Upgrade", "User-Agent", "Vary", "Via", "Warning",
		"X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Port", "X-Forwarded-Proto", "X-Forwarded-Server", "X-Powered-By":
		return canonical
	}
	for _, irregular := range [...]string{
		"Content-MD5", "ETag", "HTTP2-Settings", "MIME-Version", "Sec-WebSocket-Accept", "Sec-WebSocket-Extensions", "Sec-WebSocket-Key",
		"Sec-WebSocket-Protocol", "Sec-WebSocket-Version", "TE", "WWW-Authenticate",
	} {
		if strings.EqualFold(irregular, canonical) {
			return irregular
		}
	}
	return ""
}
