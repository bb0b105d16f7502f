package hdfs

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// stallingProxy lets the name nodes answer, and has each data node fall silent after some bytes in either direction.
type stallingProxy struct {
	nameNodes []string
	address   *url.URL
	after     atomic.Int64
	over      context.Context
}

func (p *stallingProxy) ProxyURL() *url.URL { return p.address }

func (p *stallingProxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	node, err := net.Dial("tcp", request.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	context.AfterFunc(p.over, func() { _ = node.Close() })
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	context.AfterFunc(p.over, func() { _ = client.Close() })
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	most := p.after.Load()
	if slices.Contains(p.nameNodes, request.Host) {
		most = 1 << 40
	}
	go func() { _, _ = io.CopyN(node, client, most) }()
	_, _ = io.CopyN(client, node, most)
}

func TestAStalledDataNodeIsAPassingFault(t *testing.T) {
	r, content := newRig(t), prose(12<<20)
	r.write("large", content)
	proxy := &stallingProxy{nameNodes: r.NameNodes, over: t.Context()}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	proxy.address = &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	c, err := (&Connection{NameNodes: strings.Join(r.NameNodes, ","), User: "mill", Timeout: time.Second}).cluster(slog.Default())
	check(t, err)
	c.dialer.Proxy = proxy
	defer c.close()

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	read := func(string) error {
		source, _, err := c.Open(ctx, r.at("large"))
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		_, err = io.Copy(io.Discard, source)
		return err
	}
	write := func(content string) error {
		w, err := (&destination{cluster: c}).Create(ctx, r.at("new"), files.Marks{Permissions: files.Permissions{Mode: 0o644}}, true)
		if err != nil {
			return err
		}
		if _, err := io.Copy(w, io.LimitReader(strings.NewReader(content), 1<<40)); err != nil {
			w.Abort()
			return err
		}
		return w.Commit()
	}
	for _, step := range []struct {
		name    string
		do      func(string) error
		content string
		after   int64
	}{
		{"read", read, "", 0}, {"read", read, "", 100_000},
		{"write", write, content, 0}, {"write", write, content, 100_000}, {"close", write, content[:2000], 1000},
	} {
		proxy.after.Store(step.after)
		if err := step.do(step.content); !sdk.IsTransient(err) || ctx.Err() != nil {
			t.Fatalf("%s, silent after %d bytes, gave %v, %v", step.name, step.after, err, ctx.Err())
		}
	}
	proxy.after.Store(1 << 40)
	c.dialer.Connect, c.dialer.Idle = time.Minute, time.Minute
	c.close()
	check(t, read(""))
	if check(t, write(content)); r.read("new") != content {
		t.Error("the file is not whole after the node came back")
	}
}
