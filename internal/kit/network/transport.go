package network

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"
)

// Transport carries HTTP requests. One that stalls ends with a timeout, and a long one that moves does not.
type Transport struct {
	// Base may be tuned before the first request. It asks for no compression, so a reply comes as it was sent.
	Base *http.Transport

	connect, sending, idle time.Duration
}

// Transport makes a pool of HTTP connections. Call its CloseIdleConnections when done.
func (d Dialer) Transport() *Transport {
	connect, idle := d.connectLimit(), d.idleLimit()
	base := &http.Transport{
		TLSClientConfig:        d.TLS.Clone(),
		TLSHandshakeTimeout:    connect,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    32,
		MaxIdleConns:           128,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
		// A request that gives up leaves its HTTP/2 connection in the pool. Only a ping finds that it is dead.
		HTTP2: &http.HTTP2Config{SendPingTimeout: max(idle, 30*time.Second), WriteByteTimeout: cmp.Or(d.Sending, idle)},
	}
	via := d.proxyURL()
	if via != nil && via.Scheme == "http" {
		// Many proxies open tunnels to port 443 only, so plain requests are handed over whole.
		base.Proxy, via = http.ProxyURL(via), nil
		base.OnProxyConnectResponse = func(_ context.Context, via *url.URL, _ *http.Request, reply *http.Response) error {
			return tunnelRefusal(via, reply)
		}
	}
	base.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, connect)
		defer cancel()
		return dial(ctx, via, network, address)
	}
	return &Transport{Base: base, connect: connect, sending: cmp.Or(d.Sending, idle), idle: idle}
}

// CloseIdleConnections closes the connections that no request uses.
func (t *Transport) CloseIdleConnections() { t.Base.CloseIdleConnections() }

// RoundTrip sends one request. Time that the caller spends between reads of the reply does not count as a stall.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	w := &watch{ctx: ctx, cancel: cancel}
	request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { w.expect("no connection", t.connect) },
		GotConn:      func(httptrace.GotConnInfo) { w.expect("no progress in sending", t.sending) },
		WroteRequest: func(httptrace.WroteRequestInfo) { w.expect("no answer", t.idle) },
	}))
	w.follow(request, t.sending)
	w.expect("no connection", t.connect)
	response, err := t.Base.RoundTrip(request)
	w.answered()
	if err != nil {
		err = w.explain(err)
		cancel(nil)
		return nil, err
	}
	response.Body = &watchedReply{ReadCloser: response.Body, watch: w, limit: t.idle}
	return response, nil
}
