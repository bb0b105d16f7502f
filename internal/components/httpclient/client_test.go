package httpclient

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

type givenTLS struct{ config *tls.Config }

func (g givenTLS) TLSConfig() *tls.Config { return g.config.Clone() }

func TestAClientsCertificate(t *testing.T) {
	for _, protocol := range []string{http1, http2} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			say(w, r.TLS.NegotiatedProtocol+" "+r.TLS.PeerCertificates[0].Subject.String())
		}))
		server.TLS, server.EnableHTTP2 = &tls.Config{NextProtos: []string{protocol}, ClientAuth: tls.RequireAnyClientCert}, protocol == http2
		server.StartTLS()
		t.Cleanup(server.Close)
		without := &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
		with := &tls.Config{RootCAs: without.RootCAs, Certificates: server.TLS.Certificates}

		for _, method := range []string{"GET", "POST"} {
			invoke(t, server.URL, props{"HTTP Method": method, "SSL Context Service": givenTLS{with}}).Put("a").Run().Want("Response", protocol+" O=Acme Co")
			// TLS 1.3 refuses a client only after its handshake, when the request may be under way.
			for _, content := range []string{"a", strings.Repeat("x", 2*smallBody)} {
				result, err := invoke(t, server.URL, props{"HTTP Method": method, "SSL Context Service": givenTLS{without}}).Put(content).Try()
				if failed := result.Files("Failure"); len(failed) > 0 {
					t.Errorf("%s over %s failed as %q", method, protocol, failed[0].Reason)
				}
				contains(t, err, "certificate required")
			}
		}
	}
}
