package httpclient

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

// testProxy lets in u with the password "pass", and counts what it carries.
type testProxy struct {
	port    string
	carried atomic.Int32
}

func (p *testProxy) service(kind, password string) props {
	return props{"Proxy Configuration Service": sdktest.Service(named("proxy"), props{
		"Proxy Type": kind, "Proxy Server Host": "127.0.0.1", "Proxy Server Port": p.port, "Proxy User Name": "u", "Proxy User Password": password,
	})}
}

func (p *testProxy) splice(client net.Conn, address, granted string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	p.carried.Add(1)
	say(client, granted)
	go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
	_, _ = io.Copy(client, server)
}

func startHTTPProxy(t *testing.T) *testProxy {
	p := new(testProxy)
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) { p.carried.Add(1) }, Transport: &http.Transport{DisableKeepAlives: true}}
	_, p.port, _ = net.SplitHostPort(serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dTpwYXNz":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			client, _, _ := http.NewResponseController(w).Hijack()
			p.splice(client, r.Host, "HTTP/1.1 200 OK\r\n\r\n")
		default:
			forward.ServeHTTP(w, r)
		}
	}).address())
	return p
}

// startSOCKSProxy speaks RFC 1928 and RFC 1929, for IPv4.
func startSOCKSProxy(t *testing.T) *testProxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	p := new(testProxy)
	_, p.port, _ = net.SplitHostPort(listener.Addr().String())
	admit := func(client net.Conn) {
		in := bufio.NewReader(client)
		take := func(n byte) []byte { b := make([]byte, n); _, _ = io.ReadFull(in, b); return b }
		take(take(2)[1])
		say(client, "\x05\x02")
		if user := string(take(take(2)[1])); user+string(take(take(1)[0])) != "upass" {
			say(client, "\x01\x01")
			_ = client.Close()
			return
		}
		say(client, "\x01\x00")
		asked := take(10)
		p.splice(client, fmt.Sprint(net.IP(asked[4:8]), ":", binary.BigEndian.Uint16(asked[8:])), "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go admit(client)
		}
	}()
	return p
}

func TestThroughAProxy(t *testing.T) {
	showsLeak := func(w http.ResponseWriter, r *http.Request) { say(w, "ok"+r.Header.Get("Proxy-Authorization")) }
	secure, trusted := serveTLS(t, showsLeak)
	for kind, proxy := range map[string]*testProxy{"HTTP": startHTTPProxy(t), "SOCKS": startSOCKSProxy(t)} {
		for _, url := range []string{serve(t, showsLeak).url, secure} {
			before := proxy.carried.Load()
			r := invoke(t, url, proxy.service(kind, "pass"), props{"SSL Context Service": trusted})
			r.Put("").Run().Want("Response", "ok")
			equal(t, kind+" carried", proxy.carried.Load(), before+1)
			equal(t, "verified", r.Verify(), nil)

			result, err := invoke(t, "${url}", proxy.service(kind, "wrong")).Put("", "url", url).Try()
			result.WantNothing()
			contains(t, err, "the proxy 127.0.0.1:"+proxy.port+" answered")
		}
	}
}

func TestAProxyNamedAsInNiFi1(t *testing.T) {
	s, proxy := serve(t, says("ok")), startHTTPProxy(t)
	old := props{"Proxy Host": "127.0.0.1", "Proxy Port": proxy.port, "invokehttp-proxy-user": "u", "invokehttp-proxy-password": "pass"}
	invoke(t, s.url, old).Put("").Run().Want("Response", "ok")
	invoke(t, s.url, old, props{"Proxy Configuration Service": sdktest.Service(named("proxy"))}).Put("").Run().Want("Response", "ok")
	invoke(t, s.url, old, startSOCKSProxy(t).service("SOCKS", "pass")).Put("").Run().Want("Response", "ok")
	equal(t, "carried", proxy.carried.Load(), 2)

	_, err := get(t, s.url, props{"Proxy Host": "127.0.0.1", "Proxy Port": proxy.port}).Try()
	contains(t, err, "407")
}
