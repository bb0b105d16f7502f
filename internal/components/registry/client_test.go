package registry

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var latest = id{Name: "orders"}

func hangUp(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return true
}

func TestAllButTheRegistrysOwnRefusalIsAnOutage(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...)
	a := asking(t, confluentAt(server.URL))
	for _, c := range []struct {
		status     int
		body, says string
	}{
		{500, `{"error_code":50001,"message":"Error in the backend data store"}`, "backend data store"},
		{502, "<html>Bad Gateway</html>", "502 Bad Gateway"},
		{429, "", "429 Too Many Requests"},
		{401, `{"error_code":401,"message":"Unauthorized"}`, "check the user"},
		{403, `{"error_code":40301,"message":"denied"}`, "check the user"},
		{404, "<html>no such page</html>", "check the URL"},
		{404, `{"error_code":404,"message":"HTTP 404 Not Found"}`, "check the URL"},
		{302, "", "check the URL"},
		{200, "<html>Sign in</html>", "not a schema registry's"},
		{200, `{"schema":`, "not a schema registry's"},
		{200, `{"schema":7}`, "not a schema registry's"},
		{200, "null", "not a schema registry's"},
		{200, strings.Repeat(" ", maxAnswerBytes+1), "limit of 16 MB"},
	} {
		server.Answer(c.status, c.body)
		a.wantOutage(latest, server.URL, c.says)
	}
	server.Intercept(hangUp)
	a.wantOutage(latest, server.URL)
	server.Intercept(nil)
	a.want(latest, second, "note n")
}

func TestAServerThatHangsTimesOut(t *testing.T) {
	server := registrytest.Confluent(t).Started()
	a := asking(t, confluentAt(server.URL, props{"timeout": "50 millis"}))
	server.Intercept(hang)
	a.wantOutage(latest, "Communications Timeout of 50ms")
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		w.(http.Flusher).Flush()
		return hang(w, r)
	})
	a.wantOutage(latest, "Communications Timeout of 50ms")
}

func TestTheNextServerIsAskedAndThenPreferred(t *testing.T) {
	down, behind, good := registrytest.Confluent(t).Started(), registrytest.Confluent(t).Started(), registrytest.Confluent(t).Started().Add(orders...)
	down.Answer(503, "")
	a := asking(t, confluentAt(down.URL+", "+behind.URL+" ,"+good.URL+","))
	a.want(latest, second, "note n")
	a.want(id{Number: 1}, first, "n")
	wantRequests(t, down, 1)
	wantRequests(t, behind, 1)
	a.wantRefusal(id{Number: 9}, "not found") // or one bad message would stop the flow while a spare server is down

	behind.Answer(500, "")
	good.Intercept(hangUp)
	a.wantOutage(id{Number: 2}, down.URL, behind.URL, good.URL)
}

func TestCredentialsAndHeadersAreSentAndNotRedirected(t *testing.T) {
	server, elsewhere := registrytest.Confluent(t).Started().Add(orders...), registrytest.Confluent(t).Started()
	a := asking(t, confluentAt(server.URL, props{
		"Authentication Type": "BASIC", "Username": "key", "Password": "p:ä ss",
		"request.header.target-sr-cluster": "lsrc-1\n", "request.header.Host": "registry.test",
	}))
	a.want(latest, second, "note n")
	r := server.Requests()[0]
	if user, password, _ := r.BasicAuth(); user != "key" || password != "p:ä ss" || r.Header.Get("Target-Sr-Cluster") != "lsrc-1" || r.Host != "registry.test" {
		t.Errorf("the server got %v for %s", r.Header, r.Host)
	}
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		return true
	})
	a.wantOutage(id{Number: 1}, "307")
	wantRequests(t, elsewhere, 0)
}

type certificates struct{ config *tls.Config }

func (c certificates) TLSConfig() *tls.Config { return c.config.Clone() }

func TestTLSTrustsAndPresentsWhatItsServiceGives(t *testing.T) {
	server := registrytest.Hortonworks(t).Add(orders...)
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	asking(t, hortonworksAt(server)).wantOutage(latest, "certificate")

	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	a := asking(t, hortonworksAt(server, props{
		"ssl-context-service": certificates{&tls.Config{RootCAs: roots, Certificates: server.TLS.Certificates}},
		"basic-auth-username": "nifi", "basic-auth-password": "s3cret",
	}))
	a.want(latest, id{Name: "orders", Version: 2, Number: 2, NameNumber: 101}, "note n")
	if user, password, _ := server.Requests()[0].BasicAuth(); user != "nifi" || password != "s3cret" {
		t.Errorf("the server got %q and %q", user, password)
	}
}

func TestVerifyAsksEveryServerAndShowsNoSecret(t *testing.T) {
	good, wrong, hortonworks := registrytest.Confluent(t).Started(), registrytest.Confluent(t).Started(), registrytest.Hortonworks(t).Started()
	wrong.Answer(401, `{"error_code":401,"message":"neither hunter22 nor tok-123 will do"}`)
	verify := func(registry any) error {
		reader := use[records.AvroReader](props{"Schema Access Strategy": "confluent-encoded", "Schema Registry": registry})
		return converter(t, reader, use[records.JsonRecordSetWriter]()).Verify()
	}
	for _, registry := range []any{confluentAt(good.URL), hortonworksAt(hortonworks)} {
		if err := verify(registry); err != nil {
			t.Error(err)
		}
	}
	wantWords(t, verify(hortonworksAt(good)), "check the URL")

	err := verify(confluentAt(good.URL+","+wrong.URL, props{"Authentication Type": "BASIC", "Username": "u", "Password": "hunter22", "request.header.X-Token": "tok-123"}))
	wantWords(t, err, wrong.URL, "401", "will do")
	if text := fmt.Sprint(err); strings.Contains(text, "hunter22") || strings.Contains(text, "tok-123") {
		t.Errorf("a secret shows in %q", text)
	}
}

func TestSettingsAreCheckedBeforeTheStart(t *testing.T) {
	confluent, hortonworks := sdk.Service[ConfluentSchemaRegistry](), sdk.Service[HortonworksSchemaRegistry]()
	basic := props{"authentication-type": "BASIC", "username": "u", "password": "hunter22"}
	for _, c := range []struct {
		component sdk.Component
		settings  props
		says      string
	}{
		{confluent, props{"url": "registry.test:8081"}, "start with http://"},
		{confluent, props{"url": "https://registry.test?x=hunter22"}, "no query"},
		{confluent, props{"url": "https://u:hunter22@registry.test"}, "must not hold a user"},
		{confluent, props{"url": " , "}, "has no URL"},
		{confluent, props{"url": "https://a.test,http://b.test", "ssl-context": certificates{}}, "must all start with https://"},
		{confluent, props{"Authentication Type": "BASIC", "Username": "u"}, `"Password" is required`},
		{confluent, props{"Username": "u"}, "has no effect unless"},
		{confluent, basic, "travels in the clear"},
		{confluent, merge(basic, props{"request.header.authorization": "Bearer x"}), "cannot be set when"},
		{confluent, props{"X-Token": "hunter22"}, "a header is named request.header.NAME"},
		{confluent, props{"request.header.a b": "c"}, "name of an HTTP header"},
		{confluent, props{"request.header.a": "hunter22\r\nb: c"}, "one line"},
		{hortonworks, props{}, `"url" is required`},
		{hortonworks, props{"url": "https://a.test", "Kerberos Principal": "nifi@EXAMPLE"}, "no Kerberos"},
		{hortonworks, props{"url": "https://a.test", "kerberos-password": "hunter22"}, "no Kerberos"},
		{hortonworks, props{"url": "https://a.test", "kerberos-credentials-service": "keytab"}, "no Kerberos"},
		{hortonworks, props{"url": "https://a.test", "basic-auth-username": "u"}, `"basic-auth-password" is required`},
	} {
		said := fmt.Sprint(sdktest.Check(c.component, c.settings))
		if wantWords(t, said, c.says); strings.Contains(said, "hunter22") {
			t.Errorf("a secret shows in %q", said)
		}
	}
}
