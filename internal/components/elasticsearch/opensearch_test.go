package elasticsearch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestOpenSearchRefusesOnlySomeRecords(t *testing.T) {
	b := newBed(t, 2)
	r := b.start(putRecords, jsonReader(), client(b.url, sdktest.Props{"Enable Compression": true, "Sniff Cluster Nodes": true}), sdktest.Props{
		"ID Record Path": "/id", "Index Operation Record Path": "/op", "Script Record Path": "/script", "Type": "_doc", "BULK:version": "/version",
	})
	if err := r.Verify(); err != nil {
		t.Error(err)
	}
	result := r.PutFile(sdktest.File{
		Content: `{"id":"a","n":9007199254740993,"d":12345678901234567.89} {"id":"b","n":"x"} {"id":"a","op":"create"} {"id":"c","op":"update"}
			{"id":"d\"\n/é","op":"upsert","n":1} {"id":"d\"\n/é","op":"update","script":{"source":"ctx._source.n += 1"}}
			{"id":"a","op":"update","script":{"nonsense":1}} {"id":"e"} {"id":"f","version":"x"}`,
		Origins: []record.Origin{{}, {Offset: 2}, {}, {}, {}, {}, {}, {}, tombstone("e"), tombstone("never"), {}},
	}).Run()
	b.want(`a={"n":9007199254740993,"d":12345678901234567.89}`, "d\"\n/é={\"n\":2}")
	refused := result.Want("failure").Files("errors")
	if len(refused) != 5 || refused[0].Content != `{"id":"b","n":"x"}` || refused[0].Origins[0].Offset != 2 {
		t.Fatalf("refused: %v", refused)
	}
	for i, want := range []string{"mapper_parsing", "version_conflict", "document_missing", "nonsense", `"x"`} {
		wantIn(t, refused[i].Reason, want)
	}
}

func TestOpenSearchsNotFound(t *testing.T) {
	b := newBed(t, 1)
	deletes := sdktest.Props{"Index Operation": "delete", "Identifier Attribute": "id", "Index": "${to}"}
	for relationship, ok := range map[string]bool{"successful": true, "errors": false} {
		r := b.start(putJSON, deletes, sdktest.Props{"Treat Not Found as Success": ok})
		r.Put("{}", "id", "1", "to", b.index).Put("{}", "id", "2", "to", b.index+"-absent").Run().Want(relationship, "{}", "{}")
	}
}

func TestOpenSearchGetsARequestThatIsTooLargeInParts(t *testing.T) {
	b := newBed(t, 1)
	r := b.start(putJSON, sdktest.Props{"Identifier Attribute": "id"})
	for i, size := range []int{400, 400, 5000, 400, 400} {
		r.Put(`{"s":"`+strings.Repeat("x", size<<10)+`"}`, "id", fmt.Sprint(i))
	}
	if refused := r.Run().One("errors"); refused.Attributes["id"] != "2" || !strings.Contains(refused.Reason, "more than the server takes") {
		t.Errorf("refused %v: %s", refused.Attributes, refused.Reason)
	}
	if got := len(b.stored("_id")); got != 4 {
		t.Errorf("%d are stored", got)
	}
}

func TestOpenSearchsFullDiskIsWaitedOut(t *testing.T) {
	b := newBed(t, 1)
	b.do("PUT", "/_settings", `{"index.blocks.read_only_allow_delete":true}`) // it answers each item with 429
	r := b.start(putJSON, client(b.url, sdktest.Props{"Retry Timeout": 200}), byID, sdktest.Props{"Index Operation": "upsert"}, sdktest.GiveUp(time.Minute))
	live := r.Put(lines("a1 a2")).Put(lines("a3")).Go()
	live.Await(func(*sdktest.Result) bool { return strings.Contains(r.Log(), "too busy") }).WantNothing()
	b.do("PUT", "/_settings", `{"index.blocks.read_only_allow_delete":null}`)
	live.Await(func(r *sdktest.Result) bool { return len(r.Files("original")) == 2 }).Want("errors")
	if _, err := live.Stop(); err != nil {
		t.Error(err)
	}
	b.want(`a={"id":"a","v":"a3"}`)
}

func TestOpenSearchsWordOnTheSettingsPauses(t *testing.T) {
	b := newBed(t, 1)
	b.do("PUT", "/_alias/"+b.index+"-alias", `{"is_write_index":false}`)
	for want, props := range map[string]sdktest.Props{
		"[_type]": {"Type": "user"}, "[refersh]": {"refersh": "true"}, "[soon]": {"refresh": "soon"}, "lowercase": {"Index": "Orders"},
		"[absent]": {"pipeline": "absent"}, "no write index": {"Index": b.index + "-alias"}, "[dynamic_templates]": {"Dynamic Templates": `{"a":"b"}`},
	} {
		result, err := b.start(putJSON, props).Put("{}").Try()
		result.WantNothing()
		wantIn(t, err, want)
	}
}

// fill stores documents whose n has long runs of equal values, and returns their sources.
func (b *bed) fill(count int) (sources []string) {
	var body string
	for i := range count {
		sources = append(sources, fmt.Sprintf(`{"n":%d,"v":"%03d"}`, i/7, i))
		body += "{\"index\":{}}\n" + sources[i] + "\n"
	}
	b.do("POST", "/_bulk?refresh=true", body)
	return sources
}

func contents(r *sdktest.Result) (all []string) {
	for _, f := range r.Files("hits") {
		all = append(all, f.Content)
	}
	slices.Sort(all)
	return all
}

// interrupted ends a run while back pressure holds it after its first page, and returns all that it and the next gave.
func interrupted(t *testing.T, r *sdktest.Runner, meanwhile func()) []string {
	release, before := r.Block(), r.Counter(sdk.CountRecords)
	live := r.Go()
	live.Await(func(*sdktest.Result) bool { return r.Counter(sdk.CountRecords) > before })
	result, err := live.Stop()
	if err != nil {
		t.Fatal(err)
	}
	release()
	meanwhile()
	return slices.Sorted(slices.Values(append(contents(result), contents(r.Restart().Run())...)))
}

func TestOpenSearchsPagesLoseNoTies(t *testing.T) {
	b := newBed(t, 3)
	all := b.fill(30)
	for _, paging := range []string{byScroll, "pagination-search_after", byPointInTime} {
		t.Run(paging, func(t *testing.T) {
			r := b.start(searchStep, eachSource, sdktest.Props{"Pagination Type": paging, "Query": `{"size":4,"sort":["n"],"aggs":{"most":{"max":{"field":"n"}}}}`}, sdktest.Limit(1))
			wantEqual(t, contents(r.Run().Want("aggregations", `{"most":{"value":4.0}}`)), all...)
			wantIn(t, string(b.do("GET", "/_stats/search?filter_path=_all.total.search.open_contexts", "")), `"open_contexts":0`)

			got := interrupted(t, r, func() {})
			if paging == byScroll {
				got = slices.Compact(got)
			}
			wantEqual(t, got, all...)
		})
	}
}

func TestOpenSearchForgetsAPointInTime(t *testing.T) {
	b := newBed(t, 2)
	all := b.fill(10)
	r := b.start(searchStep, eachSource, sdktest.Props{"Pagination Type": byPointInTime, "Query": `{"size":2,"sort":["n"]}`}, sdktest.Limit(1))
	got := interrupted(t, r, func() { b.do("DELETE", "//_search/point_in_time/_all", "") })
	wantEqual(t, slices.Compact(got), all...)
	wantIn(t, r.Log(), "starts again")
}

func TestOpenSearchsFailedShardsAreNoResult(t *testing.T) {
	b := newBed(t, 1)
	b.fill(3)
	b.do("PUT", "-other/_doc/1?refresh=true", `{"other":1}`) // it cannot sort by n
	r := b.start(searchStep, sdktest.Props{"Index": b.index + "*", "Query": `{"sort":["n"]}`}, sdktest.GiveUp(300*time.Millisecond))
	result, err := r.Try()
	result.WantNothing()
	wantIn(t, err, "1 of 2 shards")
	wantIn(t, b.start(searchStep, sdktest.Props{"Index": b.index + "-absent"}).Verify(), "does not exist")
}

func TestThePutsAreSinks(t *testing.T) {
	testserver.Slow(t)
	for name, c := range map[string]struct {
		component sdk.Component
		settings  []sdktest.Setting
	}{
		"json":   {putJSON, []sdktest.Setting{sdktest.Props{"Identifier Attribute": "id"}}},
		"record": {putRecords, []sdktest.Setting{jsonReader(), sdktest.Props{"ID Record Path": "/id"}}},
	} {
		t.Run(name, func(t *testing.T) {
			connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
				b := newBed(t, 1)
				return connectortest.Sink{
					Component: c.component, Settings: b.settings(c.settings...), Server: testserver.Control(t, "opensearch"),
					Good: func(item string) sdktest.File {
						return sdktest.File{Content: `{"id":"` + item + `"}`, Attributes: map[string]string{"id": item}}
					},
					Bad:       sdktest.File{Content: `{"n":"x"}`},
					Succeeded: "original", Failed: "errors", ByRecord: true, Idempotent: true,
					Stored: func() (items []string) {
						for _, document := range b.stored("_seq_no") {
							items = append(items, connectortest.ItemsIn(document)...)
						}
						return items
					},
				}
			})
		})
	}
}

func TestTheSearchIsASource(t *testing.T) {
	testserver.Slow(t)
	connectortest.Sources(t, func(t *testing.T) connectortest.Source {
		b := newBed(t, 1)
		return connectortest.Source{
			Component: searchStep, Settings: b.settings(sdktest.Props{"Query": `{"size":5,"sort":"_id"}`}, sdktest.Every(200*time.Millisecond)),
			Relationship: "hits", Delivery: connectortest.Rereads, Server: testserver.Control(t, "opensearch"),
			Produce: func(item string) error {
				_, err := b.try("PUT", b.url+"/"+b.index+"/_doc/"+item+"?refresh=true", "{}")
				return err
			},
		}
	})
}
