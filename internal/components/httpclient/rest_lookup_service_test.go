package httpclient

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weirflow/weir/internal/components/lookup"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func lookUp(t *testing.T, service props, coordinates props) *sdktest.Runner {
	reader := sdktest.Service(sdk.Service[records.JsonTreeReader]())
	return sdktest.Start(t, sdk.Transform[lookup.LookupRecord](), merged(coordinates, props{
		"Record Reader": reader, "Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter]()), "Result RecordPath": "/found",
		"Lookup Service": sdktest.Service(named("lookup"), merged(service, props{"Record Reader": reader})),
	}))
}

func people(w http.ResponseWriter, r *http.Request) {
	switch id := r.FormValue("id"); id {
	case "none":
		w.WriteHeader(http.StatusNoContent)
	case "gone":
		w.WriteHeader(http.StatusNotFound)
		say(w, `{"error":"gone"}`)
	case "html":
		say(w, "<html>")
	default:
		say(w, `[{"person":{"name":"`+id+r.Header.Get("X-Tenant")+`"}},{"person":{"name":"second"}}]`)
	}
}

func TestALookupGivesTheFirstRecordOrAPartOfIt(t *testing.T) {
	s := serve(t, people)
	for path, want := range map[string]string{
		"": `{"person":{"name":"a&b7"}}`, "/person": `{"name":"a&b7"}`, "/person/name": `{"name":"a&b7"}`,
	} {
		service := props{"URL": s.url + "?id=${id}", "X-Tenant": "${tenant}"}
		if path != "" {
			service["Record Path"] = path
		}
		lookUp(t, service, props{"id": "/k"}).Put(`{"k":"a&b"}`, "tenant", "7").Run().Want("success", `[{"k":"a&b","found":`+want+`}]`)
	}
}

func TestALookupThatFindsNothingOrIsRefused(t *testing.T) {
	s := serve(t, people)
	service, byID := props{"URL": s.url + "?id=${id}"}, props{"id": "/k", "Routing Strategy": "route-to-matched-unmatched"}
	lookUp(t, service, byID).Put(`{"k":"none"}`).Put(`{"k":"gone"}`).Run().
		Want("unmatched", `[{"k":"none"}]`).Want("matched", `[{"k":"gone","found":{"error":"gone"}}]`)
	lookUp(t, merged(service, props{"Record Path": "/other"}), byID).Put(`{"k":"a"}`).Run().Want("unmatched", `[{"k":"a"}]`)

	result := lookUp(t, merged(service, props{"Response Handling Strategy": "EVALUATED"}), byID).Put(`[{"k":"gone"},{"k":"a"},{"k":"html"}]`).Run()
	result.Want("matched", `[{"k":"a","found":{"person":{"name":"a"}}}]`)
	if failed := result.Files("failure"); len(failed) != 2 || !strings.Contains(failed[0].Reason, "404") || !strings.Contains(failed[1].Reason, "read the response") {
		t.Errorf("failed: %v", failed)
	}
}

func TestALookupPostsAndWaitsForABusyServer(t *testing.T) {
	var asked atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "pass" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		say(w, `{"got":"`+r.Method+r.Header.Get("Content-Type")+bodyOf(r)+`"}`)
	})
	service := props{"URL": s.url, "Authentication Strategy": "BASIC", "Basic Authentication Username": "u", "Basic Authentication Password": "pass"}
	coordinates := props{"request.method": "/m", "request.body": "/b", "mime.type": "/t"}
	const asking = `"m":"post","b":"!","t":"a/b"`
	result := lookUp(t, service, coordinates).Put(`{` + asking + `}`).Put(`{"m":"trace","b":"!","t":"a/b"}`).Run()
	contains(t, result.Want("success", `[{`+asking+`,"found":{"got":"POSTa/b!"}}]`).One("failure").Reason, "must be GET, POST, PUT or DELETE")

	result, err := lookUp(t, props{"URL": s.url}, coordinates).Put(`{` + asking + `}`).Try()
	result.WantNothing()
	contains(t, err, "401")
}
