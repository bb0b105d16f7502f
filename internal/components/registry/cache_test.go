package registry

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/sdk"
)

func TestASchemaIsKeptUntilItExpires(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders[0])
	a := asking(t, confluentAt(server.URL, props{"Cache Expiration": "5 min"}))
	old := a.want(latest, first, "n")
	a.wait(5 * time.Minute)
	if a.want(latest, first, "n") != old {
		t.Error("a schema that did not change got a new address")
	}
	server.Add(orders[1])
	a.wait(5*time.Minute - 1)
	a.want(latest, first, "n")
	wantRequests(t, server, 2)
	a.wait(1)
	a.want(latest, second, "note n")
}

func TestTheSchemasUsedLastStayAndRefusalsPushNoneOut(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...)
	one, two := id{Name: "orders", Version: 1}, id{Name: "orders", Version: 2}
	a := asking(t, confluentAt(server.URL, props{"Cache Size": 2}))
	a.want(one, first, "n")
	a.want(two, second, "note n")
	a.want(one, first, "n")
	a.want(latest, second, "note n") // takes the place of two
	for n := range int64(3) {
		a.wantRefusal(id{Number: 10 + n})
	}
	a.want(one, first, "n")
	wantRequests(t, server, 6)
	a.want(two, second, "note n")
	wantRequests(t, server, 7)

	none := asking(t, confluentAt(server.URL, props{"Cache Size": 0}))
	none.want(one, first, "n")
	none.want(one, first, "n")
	wantRequests(t, server, 9)
}

func TestAnUnknownIDIsRememberedBriefly(t *testing.T) {
	server := registrytest.Confluent(t).Started()
	a := asking(t, confluentAt(server.URL))
	for range 1_000_000 {
		if _, err := a.Schema(t.Context(), id{Number: 1}); err == nil {
			t.Fatal("it was found")
		}
	}
	wantRequests(t, server, 1)
	server.Add(orders...)
	a.wait(refusalTime)
	a.want(id{Number: 1}, first, "n")
}

func TestOnlyAFixedVersionOutlivesItsExpiryInAnOutage(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...)
	a := asking(t, confluentAt(server.URL))
	a.want(id{Number: 1}, first, "n")
	a.want(latest, second, "note n")
	server.Answer(503, "")
	a.wait(time.Hour)
	a.want(id{Number: 1}, first, "n")
	a.wantOutage(latest, "503")

	server.Answer(404, `{"error_code":40403,"message":"Schema 1 not found"}`)
	a.wait(time.Hour)
	a.wantRefusal(id{Number: 1})
	server.Answer(503, "")
	a.wait(refusalTime)
	a.wantOutage(id{Number: 1}) // what was deleted does not come back
}

func TestCallersShareOneRequestWhichOutlivesTheFirst(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...)
	arrived, release := make(chan struct{}, 100), make(chan struct{})
	server.Intercept(func(http.ResponseWriter, *http.Request) bool {
		arrived <- struct{}{}
		<-release
		return false
	})
	a := asking(t, confluentAt(server.URL))
	impatient, leave := context.WithCancel(t.Context())
	go func() { <-arrived; leave() }()
	if _, err := a.Schema(impatient, latest); !sdk.IsTransient(err) {
		t.Errorf("a caller that left got %v", err)
	}
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			if s, err := a.Schema(t.Context(), latest); err != nil || s.ID != second {
				t.Errorf("got %+v, %v", s, err)
			}
		})
	}
	close(release)
	callers.Wait()
	wantRequests(t, server, 1)
}

func TestClosingEndsARequest(t *testing.T) {
	server := registrytest.Confluent(t).Started()
	a := asking(t, confluentAt(server.URL, props{"timeout": "1 hour"}))
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		go a.cache.close()
		return hang(w, r)
	})
	a.wantOutage(latest, "canceled")
}
