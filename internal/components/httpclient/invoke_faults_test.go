package httpclient

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

// once has the first request handled by fault.
func once(fault http.HandlerFunc) http.HandlerFunc {
	var done atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if done.Swap(true) {
			say(w, "ok")
		} else {
			fault(w, r)
		}
	}
}

func TestRetryWithoutARouteKeepsTheOrder(t *testing.T) {
	s := serve(t, once(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	r := invoke(t, s.url, props{"HTTP Method": "POST", "Response Generation Required": true})
	r.Put("a").Put("b").Run().Want("Original", "a", "b").Want("Response", "ok", "ok")
	equal(t, "sent", s.bodies(), "aab")
	contains(t, r.Log(), "503 Service Unavailable")
}

func TestWorkersWithAKeyRepeatOnlyWhatWasRefused(t *testing.T) {
	refuse := once(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if bodyOf(r) == "a" {
			refuse(w, r)
		}
	})
	r := sdktest.Start(t, named("invoke"), props{"HTTP URL": s.url, "HTTP Method": "POST"}, sdktest.Workers(4, "${uuid}")).Put("a")
	for range 11 {
		r.Put("b")
	}
	equal(t, "done", len(r.Run().Files("Original")), 12)
	equal(t, "sent", len(s.seen()), 13)
}

func TestWhatIsSentAgainWithoutAnAnswer(t *testing.T) {
	cutShort := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		say(w, "part")
		_ = http.NewResponseController(w).Flush()
		hangUp(w, r)
	}
	for name, c := range map[string]struct {
		settings props
		fault    http.HandlerFunc
		again    bool
	}{
		"a PUT":                       {props{"HTTP Method": "PUT"}, hangUp, true},
		"a GET that is cut short":     {nil, cutShort, true},
		"a POST":                      {props{"HTTP Method": "POST"}, hangUp, false},
		"a POST that is cut short":    {props{"HTTP Method": "POST"}, cutShort, false},
		"a POST with a key":           {props{"HTTP Method": "POST", "Idempotency-Key": "${uuid}"}, hangUp, true},
		"a POST that may be repeated": {props{"HTTP Method": "POST", "Fault Strategy": retryAlways}, hangUp, true},
		"a GET as in NiFi":            {props{"Fault Strategy": asNiFi}, hangUp, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, content := range []string{"in", strings.Repeat("x", 2*smallBody)} {
				s := serve(t, once(c.fault))
				result := invoke(t, s.url, c.settings).Put(content).Run()
				if c.again {
					result.Want("Response", "ok").Want("Failure")
				} else {
					result.Want("Response").Want("Failure", content)
					equal(t, "requests", len(s.seen()), 1)
				}
			}
		})
	}
}

func TestAPOSTIsNotRepeatedForTheSakeOfItsRedirect(t *testing.T) {
	down := serve(t, says(""))
	down.Stop()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, down.url, http.StatusSeeOther) })
	contains(t, invoke(t, s.url, props{"HTTP Method": "POST"}).Put("in").Run().One("Failure").Reason, "may have acted on it")
}

func TestAServerThatIsDownAsInNiFi(t *testing.T) {
	s := serve(t, says(""))
	s.Stop()
	failed := invoke(t, s.url+"/a?key=s3cret", props{"Fault Strategy": asNiFi}).Put("in").Run().One("Failure")
	wantAttributes(t, failed, attrFaultClass, "java.net.ConnectException")
	contains(t, failed.Attributes[attrFaultMessage], "connection refused")
	equal(t, "the query shows", strings.Contains(failed.Reason, "s3cret"), false)
}

func TestAStalledServerTimesOut(t *testing.T) {
	stalled := testserver.NewProxy(t, serve(t, says("")).address())
	stalled.Stall()
	short := props{"Fault Strategy": asNiFi, "HTTP Method": "POST", "Connection Timeout": "100 ms", "Socket Read Timeout": "100 ms", "Socket Write Timeout": "100 ms"}
	for _, scheme := range []string{"http", "https"} {
		for _, f := range invoke(t, scheme+"://"+stalled.Addr(), short).Put("in").Put(large()+large()).Run().Want("Failure", "in", large()+large()).Files("Failure") {
			wantAttributes(t, f, attrFaultClass, "java.net.SocketTimeoutException")
		}
	}
}

func TestRetryAfterHoldsTheNextRequest(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r := invoke(t, s.url).Put("in")
	enough := time.Now().Add(600 * time.Millisecond) // for the engine to have come back twice
	r.Go().Await(func(*sdktest.Result) bool { return strings.Contains(r.Log(), "429") && time.Now().After(enough) })
	r.Restart()
	equal(t, "requests", len(s.seen()), 1)
}
