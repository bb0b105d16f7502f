package registry

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type (
	props  = sdktest.Props
	schema = registrytest.Schema
	id     = record.SchemaID
)

const (
	ordersV1 = `{"type":"record","name":"order","fields":[{"name":"n","type":"long"}]}`
	ordersV2 = `{"type":"record","name":"order","fields":[{"name":"note","type":"string","default":"none"},{"name":"n","type":"long"}]}`
)

var orders = []schema{{Name: "orders", Text: ordersV1}, {Name: "orders", Text: ordersV2}}

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func use[T any](settings ...props) any { return sdktest.Service(sdk.Service[T](), merge(settings...)) }

func merge(settings ...props) props {
	all := props{}
	for _, each := range settings {
		maps.Copy(all, each)
	}
	return all
}

func confluentAt(urls string, more ...props) any {
	return use[ConfluentSchemaRegistry](append(more, props{"Schema Registry URLs": urls})...)
}

func hortonworksAt(server *registrytest.Server, more ...props) any {
	return use[HortonworksSchemaRegistry](append(more, props{"url": server.URL + "/api/v1"})...)
}

func converter(t *testing.T, reader, writer any) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, sdk.Transform[records.ConvertRecord](), props{"Record Reader": reader, "Record Writer": writer})
}

// lender hands a test a service that the engine has opened.
type lender struct {
	Service any                    `prop:"Service"`
	To      interface{ Take(any) } `prop:"To"`
	Success sdk.Rel
}

func (l *lender) Transform(context.Context, *sdk.File) (sdk.Rel, error) {
	l.To.Take(l.Service)
	return l.Success, nil
}

type borrower chan any

func (b borrower) Take(service any) { b <- service }

// opened returns a service that stays open until the test ends.
func opened[T any](t testing.TB, service any) T {
	t.Helper()
	to := make(borrower, 1)
	live := sdktest.Start(t, sdk.Transform[lender](), props{"Service": service, "To": to}).Put("").Go()
	t.Cleanup(func() {
		if _, err := live.Stop(); err != nil {
			t.Error(err)
		}
	})
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("success")) > 0 })
	return (<-to).(T)
}

// asker is an open registry with a clock that the test moves.
type asker struct {
	t *testing.T
	*remote
	now atomic.Int64
}

func (r *remote) shared() *remote { return r }

func asking(t *testing.T, service any) *asker {
	t.Helper()
	a := &asker{t: t, remote: opened[interface{ shared() *remote }](t, service).shared()}
	a.cache.age = func() time.Duration { return time.Duration(a.now.Load()) }
	return a
}

func (a *asker) wait(d time.Duration) { a.now.Add(int64(d)) }

// want checks the identity and the field names of the schema that is found.
func (a *asker) want(asked, found id, fields string) *record.Schema {
	a.t.Helper()
	s, err := a.Schema(a.t.Context(), asked)
	if err != nil {
		a.t.Fatal(err)
	}
	var names []string
	for _, f := range s.Fields {
		names = append(names, f.Name)
	}
	if got := strings.Join(names, " "); s.ID != found || got != fields {
		a.t.Errorf("%+v gave %+v with %q, want %+v with %q", asked, s.ID, got, found, fields)
	}
	return s
}

func (a *asker) wantError(asked id, transient bool, words ...string) {
	a.t.Helper()
	_, err := a.Schema(a.t.Context(), asked)
	if err == nil || sdk.IsTransient(err) != transient {
		a.t.Errorf("%.200v gave %v, want an error with transient = %t", asked, err, transient)
	}
	wantWords(a.t, err, words...)
}

func (a *asker) wantRefusal(asked id, words ...string) {
	a.t.Helper()
	a.wantError(asked, false, words...)
}
func (a *asker) wantOutage(asked id, words ...string) {
	a.t.Helper()
	a.wantError(asked, true, words...)
}

func wantWords(t testing.TB, got any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(got), word) {
			t.Errorf("want %q in: %.900v", word, got)
		}
	}
}

func wantRequests(t *testing.T, server *registrytest.Server, want int) {
	t.Helper()
	if got := len(server.Requests()); got != want {
		t.Errorf("the server had %d requests, want %d", got, want)
	}
}

// wantAttributes takes pairs of name and value.
func wantAttributes(t *testing.T, f sdktest.File, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Attributes[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}
