package elasticsearch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"github.com/weirflow/weir/internal/kit/network"
)

const (
	maxReply = 256 << 20
	// A larger request asks first, since a server may hang up on one that is too large before it can be heard.
	askFirstAbove = 1 << 20
	warningPause  = 10 * time.Minute
)

// Cluster carries requests to the nodes of one cluster. It never repeats a request that a node may have carried out.
type Cluster struct {
	settings  *ElasticSearchClientServiceImpl
	transport *network.Transport
	log       *slog.Logger
	nodes     nodes

	known atomic.Pointer[product]
	// mostBytes is a size of request that should fit, once one was too large.
	mostBytes atomic.Int64
	fitted    atomic.Int64 // the largest that did
	warnedAt  atomic.Int64
}

type request struct {
	method string
	path   string // escaped
	options
	body []byte
}

// call sends a request, and reads the reply into result unless that is nil.
func (c *Cluster) call(ctx context.Context, r request, result any) error {
	c.sniffIfDue(ctx)
	err := c.callAnyNode(ctx, r, result)
	if c.settings.Scheme == "JWT" && hasStatus(err, http.StatusUnauthorized) { // with a new token
		err = c.callAnyNode(ctx, r, result)
	}
	return err
}

func (c *Cluster) callAnyNode(ctx context.Context, r request, result any) error {
	header, err := c.headerFor(ctx, &r)
	if err != nil {
		return err
	}
	for _, n := range c.nodes.inTurn() {
		var connected atomic.Bool
		traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
		if err = c.exchange(traced, n.url, r, header, result); err == nil {
			return nil
		}
		err = fmt.Errorf("%s %s%s: %w", r.method, n.address(), r.path, err)
		refused := refusalIn(err)
		if ctx.Err() != nil || refused != nil && refused.status < http.StatusBadGateway {
			break
		}
		if c.nodes.failed(n); connected.Load() {
			break
		}
	}
	if c.settings.Scheme == "JWT" && hasStatus(err, http.StatusUnauthorized) {
		c.settings.Tokens.RejectToken(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	}
	return classify(err)
}

// headerFor also compresses the request's body, if the settings say so.
func (c *Cluster) headerFor(ctx context.Context, r *request) (http.Header, error) {
	header := c.settings.header.Clone()
	if c.settings.Scheme == "JWT" {
		token, err := c.settings.Tokens.AccessToken(ctx)
		if err != nil {
			return nil, fmt.Errorf("get an access token: %w", err)
		}
		header.Set("Authorization", "Bearer "+token)
	}
	if c.settings.Compress {
		header.Set("Accept-Encoding", "gzip")
	}
	if r.body != nil {
		header.Set("Content-Type", "application/json")
	}
	if r.body != nil && c.settings.Compress {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(r.body) // a buffer takes all
		_ = packer.Close()
		r.body = packed.Bytes()
		header.Set("Content-Encoding", "gzip")
	}
	maps.Copy(header, r.header)
	return header, nil
}

func (c *Cluster) exchange(ctx context.Context, node *url.URL, r request, header http.Header, result any) error {
	target := strings.TrimSuffix(node.String(), "/") + r.path
	if len(r.parameters) > 0 {
		target += "?" + r.parameters.Encode()
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, target, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	sent.Header, sent.Host = header, header.Get("Host")
	size := int64(len(r.body))
	if size > max(askFirstAbove, c.fitted.Load()) {
		sent.Header.Set("Expect", "100-continue")
		sent.Close = true // or net/http would send the body even after a refusal, to keep the connection
	}
	response, err := c.transport.RoundTrip(sent)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := c.read(response)
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return newRefusal(response, reply)
	case err != nil:
		return err
	}
	if size > c.fitted.Load() {
		c.fitted.Store(size)
	}
	if err := c.heed(response.Header.Get("Warning")); err != nil || result == nil {
		return err
	}
	if err := json.Unmarshal(reply, result, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("the reply is not a search engine's: %s", network.Excerpt(bytes.NewReader(reply)))
	}
	return nil
}

func (c *Cluster) read(response *http.Response) (reply []byte, err error) {
	var body io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" && response.Request.Method != http.MethodHead {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	if reply, err = io.ReadAll(io.LimitReader(body, maxReply+1)); err != nil {
		return nil, err
	}
	if len(reply) > maxReply {
		return nil, fmt.Errorf("the reply is larger than the limit of %d MB; ask for smaller pages", maxReply>>20)
	}
	return c.settings.Charset.Decode(reply)
}

func (c *Cluster) heed(warning string) error {
	switch now := time.Now(); {
	case warning == "":
	case c.settings.Strict:
		return fmt.Errorf("the cluster warns, and Strict Deprecation is set: %.500s", warning)
	case now.Sub(time.Unix(c.warnedAt.Load(), 0)) > warningPause:
		c.warnedAt.Store(now.Unix())
		c.log.Warn("the cluster warns", "warning", warning)
	}
	return nil
}

// address names an index for provenance.
func (c *Cluster) address(index string) string {
	return strings.TrimSuffix(c.settings.hosts[0].String(), "/") + "/" + index
}
