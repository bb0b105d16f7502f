package elasticsearch

import (
	"context"
	"crypto/tls"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

type tokens struct{ rejected atomic.Bool }

func (k *tokens) RejectToken(token string) { k.rejected.Store(token == "old") }

func (k *tokens) AccessToken(context.Context) (string, error) {
	if k.rejected.Load() {
		return "new", nil
	}
	return "old", nil
}

func put(t *testing.T, hosts string, props sdktest.Props) *sdktest.Runner {
	return sdktest.Start(t, putJSON, client(hosts, props), sdktest.Props{"Index": "i"}, sdktest.GiveUp(time.Minute)).Put("{}")
}

func TestHeaders(t *testing.T) {
	for want, props := range map[string]sdktest.Props{
		"Authorization:[Basic dTpwYXNz]":                 {"Username": "u", "Password": "pass"},
		"Authorization:[ApiKey aWQ6a2V5cw==]":            {"Authorization Scheme": "API_KEY", "API Key ID": "id", "API Key": "keys"},
		"Es-Client-Authentication:[SharedSecret shared]": {"Authorization Scheme": "JWT", "JWT Shared Secret": "shared", "OAuth2 Access Token Provider": &tokens{}},
		"Es-Security-Runas-User:[other]":                 {"Run As User": "other"},
		"Content-Encoding:[gzip]":                        {"Enable Compression": true},
		"X-Tenant:[7]":                                   {"X-Tenant": "7"},
	} {
		s := newScript(t)
		put(t, s.URL, props).Run().Want("successful", "{}")
		wantIn(t, s.header, want)
	}
}

func TestARejectedTokenIsReplaced(t *testing.T) {
	s := newScript(t, "401 {}")
	put(t, s.URL, sdktest.Props{"Authorization Scheme": "JWT", "OAuth2 Access Token Provider": &tokens{}}).Run().Want("successful", "{}")
	wantIn(t, s.header, "Bearer new")
}

func TestANodeThatIsDownIsPassedOver(t *testing.T) {
	s := newScript(t)
	r := put(t, "http://"+testserver.FreeAddress(t)+", "+s.URL+"/a/", sdktest.Props{"Path Prefix": "b"})
	if r.Run().Want("successful", "{}"); strings.Contains(r.Log(), "refused") {
		t.Errorf("it complained: %s", r.Log())
	}
	wantIn(t, s.seen(), "POST /a/b/_bulk")
}

func TestSniffingSkipsTheManagersOfBothProducts(t *testing.T) {
	data, manager := newScript(t), newScript(t)
	node := func(s *script, roles string) string {
		return `{"roles":[` + roles + `],"http":{"publish_address":"localhost/` + s.Listener.Addr().String() + `"}}`
	}
	seed := newScript(t, `200 {"nodes":{"a":`+node(manager, `"master"`)+`,"b":`+node(manager, `"cluster_manager"`)+`,"c":`+node(data, `"master","data_hot"`)+`,"d":{}}}`)
	r := sdktest.Start(t, putJSON, sdktest.Props{"Index": "i", "Max FlowFiles Per Batch": 1},
		client(seed.URL, sdktest.Props{"Sniff Cluster Nodes": true, "Node Selector": "SKIP_DEDICATED_MASTERS"}))
	r.Put(lines("a1")).Put(lines("b1")).Put(lines("c1")).Run()
	wantEqual(t, seed.seen(), "GET /_nodes/http?timeout=1000ms")
	wantEqual(t, data.marks(), "a1", "b1", "c1")
}

func TestAStalledNodeIsGivenUpOn(t *testing.T) {
	proxy := testserver.NewProxy(t, newScript(t).Listener.Addr().String())
	proxy.Stall()
	r := put(t, "http://"+proxy.Addr(), sdktest.Props{"Read Timeout": 300})
	live := r.Go()
	live.Await(func(*sdktest.Result) bool { return strings.Contains(r.Log(), "/_bulk") })
	proxy.Resume()
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("successful")) == 1 })
	if _, err := live.Stop(); err != nil {
		t.Error(err)
	}
}

type trust struct{ config *tls.Config }

func (s trust) TLSConfig() *tls.Config { return s.config.Clone() }

func TestHTTPSWithAClientCertificate(t *testing.T) {
	s, own := newScript(t), testserver.Certs(t).ClientTLS(t)
	secure := httptest.NewUnstartedServer(s)
	secure.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: own.RootCAs.Clone(), MinVersion: tls.VersionTLS13}
	secure.StartTLS()
	defer secure.Close()
	own.RootCAs.AddCert(secure.Certificate())
	put(t, secure.URL, sdktest.Props{"Authorization Scheme": "PKI", "SSL Context Service": trust{own}}).Run().Want("successful", "{}")

	anonymous := own.Clone()
	anonymous.Certificates = nil
	result, err := put(t, secure.URL, sdktest.Props{"SSL Context Service": trust{anonymous}}).Try()
	result.WantNothing()
	wantIn(t, err, "certificate required")
}

func TestWhatPausesTheStep(t *testing.T) {
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	_, err := put(t, untrusted.URL, nil).Try()
	wantIn(t, err, "certificate")

	const warned = `200 {"deprecated":1,"items":[{"index":{"status":201}}]}`
	_, err = put(t, newScript(t, warned).URL, sdktest.Props{"Strict Deprecation": true}).Try()
	wantIn(t, err, "Strict Deprecation")
	r := put(t, newScript(t, warned).URL, nil)
	r.Run().Want("successful", "{}")
	wantIn(t, r.Log(), "299 deprecated")
}

func TestSettingsAreRefusedByName(t *testing.T) {
	for want, props := range map[string]sdktest.Props{
		"must be URLs":  client("search:9200"),
		"hold a login":  client("http://u:p@search"),
		"or neither":    client("http://search", sdktest.Props{"Username": "u"}),
		"filter_path":   {"filter_path": "took"},
		"is not JSON":   {"Query": "{"},
		"needs a sort":  {"Pagination Type": "pagination-pit"},
		"a JSON object": {"Query": "[]"},
	} {
		_, err := sdktest.Check(searchStep, merged(client("http://search"), sdktest.Props{"Index": "i"}, props)...)
		wantIn(t, err, want)
	}
}
