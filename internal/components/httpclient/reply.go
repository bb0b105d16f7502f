package httpclient

import (
	"compress/gzip"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// reply is a server's answer, whose body is still to be read.
type reply struct {
	status  int
	message string
	header  header
	peer    string // the subject of the server's certificate
	body    io.Reader
	close   func()
}

func (r *reply) ok() bool { return r.status/100 == 2 }

// location returns the HTTP address that the reply points to, or nil.
func (r *reply) location(from *url.URL) *url.URL {
	text, _, _ := strings.Cut(r.header.get("Location"), "#")
	server, rest := splitURL(text)
	if rest == "" && !strings.Contains(text, "://") {
		server, rest = "", text
	}
	to, err := from.Parse(server + encode(rest, ""))
	if text == "" || err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Hostname() == "" {
		return nil
	}
	return to
}

// refusal is a reply that tells of no success.
type refusal struct {
	status          int
	message, reason string
}

func (r *refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", r.status, r.message))
	if r.reason == "" {
		return text
	}
	return text + ": " + r.reason
}

// refusal reads the start of body, which is the reply's.
func (r *reply) refusal(body io.Reader) error {
	reason := network.Excerpt(body)
	if to, err := url.Parse(r.header.get("Location")); r.status/100 == 3 && err == nil && network.Address(to) != "" {
		reason = "it points to " + network.Address(to)
	}
	return &refusal{r.status, r.message, reason}
}

func (r *reply) retryHeader() http.Header {
	return http.Header{"Retry-After": {r.header.get("Retry-After")}}
}

// text decodes a part of the body by the reply's character set. As in NiFi, one that is not known counts as UTF-8.
func (r *reply) text(data []byte) string {
	var set charset.Charset
	if _, parameters, _ := mime.ParseMediaType(r.header.get("Content-Type")); set.UnmarshalText([]byte(parameters["charset"])) == nil {
		if decoded, err := set.Decode(data); err == nil {
			data = decoded
		}
	}
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

// gunzip reads nothing until it is read, since a body may be left unread.
func gunzip(packed io.Reader) io.Reader {
	start := sync.OnceValues(func() (*gzip.Reader, error) { return gzip.NewReader(packed) })
	return readerFunc(func(p []byte) (int, error) {
		plain, err := start()
		if err != nil {
			return 0, err
		}
		return plain.Read(p)
	})
}

func bounded(body io.Reader, limit sdk.Size) io.Reader {
	var read sdk.Size
	return readerFunc(func(p []byte) (int, error) {
		n, err := body.Read(p)
		if read += sdk.Size(n); read > limit {
			return 0, fmt.Errorf("the response is larger than the limit of %s", limit)
		}
		return n, err
	})
}
