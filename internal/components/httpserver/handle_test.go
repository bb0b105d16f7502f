package httpserver

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func contextMap(capacity int, expiration time.Duration) sdktest.Props {
	return sdktest.Props{"HTTP Context Map": &StandardHttpContextMap{Capacity: capacity, Expiration: expiration}}
}

// pair starts both steps, each in a flow of its own, so that a test carries FlowFiles between them.
func pair(t *testing.T, request, response sdktest.Props) (*rig, *sdktest.Runner) {
	t.Helper()
	shared := contextMap(100, time.Minute)
	return launch(t, sdk.Source[HandleHttpRequest](), shared, request),
		sdktest.Start(t, sdk.Sink[HandleHttpResponse](), shared, sdktest.Props{"HTTP Status Code": "${status:replaceNull(200)}"}, response)
}

func answerTo(request sdktest.File, content string, pairs ...string) sdktest.File {
	f := sdktest.File{Content: content, Attributes: map[string]string{contextAttribute: request.Attributes[contextAttribute]}}
	for i := 0; i < len(pairs); i += 2 {
		f.Attributes[pairs[i]] = pairs[i+1]
	}
	return f
}

func TestARequestIsDescribedAndAnswered(t *testing.T) {
	t.Parallel()
	r, responder := pair(t, sdktest.Props{"Parameters to Attributes": "q, size,absent"},
		sdktest.Props{"Attributes for HTTP Response": "x-.*|Content-Length", "Cache-Control": "${cache}", "X-Blank": "${absent}"})
	answered := r.later("PUT", "/a%20b/c?q=caf%C3%A9+au+lait&flag&n=1&n=2", "size=9&q=loses",
		"x-api-KEY", "k", "Content-Type", "application/x-www-form-urlencoded", "Cookie", "session=s1", "Accept-Language", "de-CH,de;q=0.9")
	request := r.await(1)[0]
	hasAttributes(t, request, "http.method", "PUT", "http.request.uri", "/a%20b/c", "http.servlet.path", "/a b/c",
		"http.request.url", "http://"+r.address+"/a%20b/c", "http.query.string", "q=café au lait&flag&n=1&n=2",
		"http.query.param.q", "café au lait", "http.query.param.n", "2", "http.param.q", "café au lait", "http.param.size", "9",
		"http.headers.x-api-KEY", "k", "http.headers.Host", r.address, "mime.type", "application/x-www-form-urlencoded",
		"http.cookie.session.value", "s1", "http.locale", "de_CH", "http.remote.addr", "127.0.0.1", "http.protocol", "HTTP/1.1",
		"http.server.port", strings.Split(r.address, ":")[1])
	if _, hasFlag := request.Attributes["http.query.param.flag"]; !hasFlag || request.Content != "size=9&q=loses" {
		t.Errorf("got %v", request)
	}

	responder.PutFile(answerTo(request, "<html>", "status", "201", "cache", "no-store", "x-id", "7", "Content-Length", "2")).Run().Want("success", "<html>")
	header := r.want(<-answered, 201, "<html>").header
	if delete(header, "Date"); fmt.Sprint(header) != "map[Cache-Control:[no-store] Content-Length:[6] X-Id:[7]]" {
		t.Errorf("the headers are %v", header)
	}
	responder.PutFile(answerTo(request, "again")).Put("stray").Run().Want("failure", "again", "stray")
}

func TestFormsCharacterSetsAndLargeAnswers(t *testing.T) {
	t.Parallel()
	r, responder := pair(t, sdktest.Props{"Default URL Character Set": "ISO-8859-1", "Parameters to Attributes": "note,upload"}, nil)
	body, contentType := form("file")
	answered := r.later("POST", "/?city=K%F6ln", body, "Content-Type", contentType)
	parts := r.await(2)
	hasAttributes(t, parts[1], "http.query.param.city", "Köln", "http.multipart.name", "upload", "http.param.note", "hello", "http.param.upload", "",
		contextAttribute, parts[0].Attributes[contextAttribute])
	huge := strings.Repeat(large(), 7) // so that it is in a content file
	responder.PutFile(answerTo(parts[0], huge)).Run()
	if got := r.want(<-answered, 200, ""); got.body != huge {
		t.Errorf("got %d bytes of %d", len(got.body), len(huge))
	}
}

func TestABadAnswerFailsAndLeavesTheRequestToAnother(t *testing.T) {
	t.Parallel()
	r, responder := pair(t, nil, sdktest.Props{"Attributes for HTTP Response": "x.*", "Location": "${to}"})
	answered := r.later("GET", "/", "")
	request := r.await(1)[0]
	responder.PutFile(
		answerTo(request, "split", "to", "/a\r\nSet-Cookie: admin=1"), answerTo(request, "name", "x: y", "1"),
		answerTo(request, "word", "status", "OK"), answerTo(request, "early", "status", "100"), answerTo(request, "sorry", "status", "500"),
	).Run().Want("failure", "split", "name", "word", "early").Want("success", "sorry")
	r.want(<-answered, 500, "sorry")
}

func TestNoAnswerLeavesBeforeItsStepIsSaved(t *testing.T) {
	t.Parallel()
	r, responder := pair(t, nil, nil)
	answered := r.later("POST", "/", "order")
	responder.PutFile(answerTo(r.await(1)[0], "thanks")).Run(sdktest.CrashBeforeCommit)
	r.want(<-answered, 503, "could not be saved")
	if failed := responder.Run().Want("failure", "thanks").One("failure"); !strings.Contains(failed.Reason, "waits no longer") {
		t.Errorf("it failed as %q", failed.Reason)
	}

	// An answer that has left is past the step, so a crash cannot send its FlowFile to failure.
	for range 10 {
		answered = r.later("POST", "/", "order")
		responder.Go()
		responder.PutFile(answerTo(r.await(1)[0], "thanks"))
		r.want(<-answered, 200, "thanks")
		responder.Restart().Run().Want("success", "thanks").Want("failure")
	}
}

func TestRequestsThatAreNotTaken(t *testing.T) {
	t.Parallel()
	r := launch(t, sdk.Source[HandleHttpRequest](), contextMap(1, time.Minute),
		sdktest.Props{"Allowed Paths": "/public/.*", "Allow DELETE": false, "Additional HTTP Methods": "patch, "})
	if got := r.want(r.send("DELETE", "/public/a", ""), 405, ""); got.header.Get("Allow") != "GET, PATCH, POST, PUT" {
		t.Errorf("it allows %q", got.header.Get("Allow"))
	}
	r.want(r.send("GET", "/private", ""), 404, "")
	r.want(r.send("GET", "/public/%2e%2e/private", ""), 400, "..")
	r.want(r.send("GET", "/public/a?q=100%", ""), 400, "escape")
	waiting := r.later("PATCH", "/public/a..b", "first")
	r.await(1)
	r.want(r.send("GET", "/public/b", ""), 503, "too many")
	r.stopWith()
	r.want(<-waiting, 503, "stopping")
}

func TestARequestExpiresOrIsAbandoned(t *testing.T) {
	t.Parallel()
	hasty := launch(t, sdk.Source[HandleHttpRequest](), contextMap(1, 20*time.Millisecond))
	for range 2 {
		hasty.want(hasty.send("GET", "/", ""), 503, "in time")
	}

	requests := &StandardHttpContextMap{Capacity: 1, Expiration: time.Hour}
	r := launch(t, sdk.Source[HandleHttpRequest](), sdktest.Props{"HTTP Context Map": requests})
	conn := r.dial("GET / HTTP/1.1\r\nHost: x\r\n\r\n")
	r.await(1)
	_ = conn.Close()
	eventually(t, "its place is free", func() bool { return requests.Register("") != nil })
}

func TestAnAnswerMayTakeLongerThanTheClientTimeout(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	for _, protocols := range []string{"HTTP_1_1", "H2"} {
		settings := ca.service()
		settings["Client Timeout"], settings["Client Authentication"], settings["HTTP Protocols"] = "1 sec", "Need Authentication", protocols
		r, responder := pair(t, settings, nil)
		r.scheme, r.client = "https", ca.client("meter")
		body, contentType := form(large()[:2*stride])
		answered := r.later("POST", "/", body, "Content-Type", contentType)
		request := r.await(2)[0]
		hasAttributes(t, request, "http.subject.dn", `CN=meter, O="Acme, Inc."`, "http.issuer.dn", "CN=Root", "http.request.url", "https://"+r.address+"/",
			"http.certificate.sans.0.nameType", "dNSName", "http.certificate.sans.0.name", "localhost", "http.certificate.sans.1.name", "127.0.0.1")
		time.Sleep(1200 * time.Millisecond)
		responder.PutFile(answerTo(request, "late")).Run()
		r.want(<-answered, 200, "late")
	}
}

// The suite's flow has no step that answers, so nothing is acknowledged.
func TestHandleHttpRequestAsASource(t *testing.T) {
	t.Parallel()
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		address, number := freePort(t)
		client := newClient(t, nil)
		return connectortest.Source{
			Component: sdk.Source[HandleHttpRequest](), Pushed: true, Delivery: connectortest.BestEffort,
			Settings: []sdktest.Setting{number, sdktest.Props{"HTTP Context Map": unanswered{&StandardHttpContextMap{Capacity: 100, Expiration: time.Hour}}}},
			Produce: func(item string) error {
				got := send(client, "POST", "http://"+address, strings.NewReader(item))
				if got.status != 202 {
					return errors.Join(got.err, fmt.Errorf("got %d", got.status))
				}
				return nil
			},
		}
	})
}

// unanswered lets each client go as soon as its request has entered the flow, and promises it nothing.
type unanswered struct{ *StandardHttpContextMap }

func (u unanswered) Register(address string) *Exchange {
	x, a := u.Claim(u.StandardHttpContextMap.Register(address).id), &answer{status: 202, content: http.NoBody, saved: make(chan error, 1)}
	a.saved <- nil
	x.answered <- a
	return x
}

func TestKnownHeadersAreSpelledAsInNiFi(t *testing.T) {
	t.Parallel()
	r, _ := pair(t, nil, nil)
	r.dial("GET / HTTP/1.1\r\nHost: x\r\ncontent-disposition: a\r\nContent-Md5: b\r\netag: c\r\nx-own: d\r\n\r\n")
	hasAttributes(t, r.await(1)[0], "http.headers.Content-Disposition", "a", "http.headers.Content-MD5", "b", "http.headers.ETag", "c", "http.headers.x-own", "d")
}
