package elasticsearch

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

// reply is a page whose hits have the given numbers, as their source and their sort.
func reply(more string, numbers ...string) string {
	for i, n := range numbers {
		numbers[i] = `{"_id":"x","_source":{"n":` + "\n" + n + `},"sort":[` + n + `]}`
	}
	return `200 {"hits":{"total":2,"hits":[` + strings.Join(numbers, ",") + `]}` + more + `}`
}

var eachSource = sdktest.Props{"Search Results Split": splitEach, "Search Results Format": "SOURCE_ONLY"}

func TestElasticsearchsPointInTime(t *testing.T) {
	const large = "9007199254740993"
	s := newScript(t, `200 {"version":{"number":"8.15.0"}}`, `200 {"id":"p1"}`, reply(`,"pit_id":"p2"`, large, large+"0"), reply(`,"pit_id":"p3"`, large+"0"), "200 {}")
	r := s.start(searchStep, eachSource, sdktest.Props{
		"Index": "<a/b?c>", "Pagination Type": byPointInTime, "Query": `{"size":1,"sort":"n","aggs":{}}`, "routing": "r", "Pagination Keep Alive": "1 min",
	})
	r.Run().Want("hits", `{"n":`+large+`}`, `{"n":`+large+`0}`)
	wantEqual(t, s.seen(), "GET /",
		"POST /%3Ca%2Fb%3Fc%3E/_pit?keep_alive=60000ms&routing=r",
		`POST /_search {"aggs":{},"pit":{"id":"p1","keep_alive":"60000ms"},"size":2,"sort":"n"}`,
		`POST /_search {"pit":{"id":"p2","keep_alive":"60000ms"},"search_after":[`+large+`],"size":2,"sort":"n"}`,
		`DELETE /_pit {"id":"p3"}`)
}

func TestAPageThatIsNotWholeIsAskedForAgain(t *testing.T) {
	for want, flaw := range map[string]string{
		"timed out":       `,"timed_out":true`,
		"shards answered": `,"_shards":{"total":2,"successful":1,"failed":0}`,
		"it broke":        `,"_shards":{"total":2,"successful":1,"failed":1,"failures":[{"reason":{"type":"x","reason":"it broke"}}]}`,
		"1 of 2 clusters": `,"_clusters":{"total":2,"successful":1,"skipped":1}`,
	} {
		r := newScript(t, reply(flaw, "2"), reply("", "1", "2")).start(searchStep, eachSource, sdktest.Props{"Pagination Type": "pagination-search_after", "Query": `{"sort":"n"}`})
		r.Run().Want("hits", `{"n":1}`, `{"n":2}`)
		wantIn(t, r.Log(), want)
	}
}

func TestAScrollThatLostAPageStartsAgain(t *testing.T) {
	const id, released = `,"_scroll_id":"s"`, "200 {}"
	for _, lost := range []string{"504 ", `404 {"error":{"type":"search_context_missing_exception"}}`, reply(id), reply(id+`,"timed_out":true`, "2")} {
		s := newScript(t, reply(id, "1"), lost, released, reply(id, "1"), reply(id, "2"), reply(id), released)
		s.start(searchStep, eachSource).Run().Want("hits", `{"n":1}`, `{"n":1}`, `{"n":2}`)
	}
}

func TestTheFormsOfAResult(t *testing.T) {
	const aggs = `,"aggregations":{"b":{"other":0,"buckets":[1]},"a":{"value":1.50}}`
	run := func(props sdktest.Props, first string) *sdktest.Result {
		props["Pagination Type"], props["Query Definition Style"], props["Sort"], props["Size"] = "pagination-search_after", "build", `{"n":"asc"}`, "1"
		return newScript(t, first, reply("", "2")).start(searchStep, props).Run()
	}
	result := run(sdktest.Props{"Search Results Format": "METADATA_ONLY", "Query Attribute": "q", "Aggregation Results Format": "METADATA_ONLY"}, reply(aggs, "1", "2"))
	result.Want("hits", `[{"_id":"x","sort":[1]}]`, `[{"_id":"x","sort":[2]}]`).Want("aggregations", `{"b":{"other":0},"a":{"value":1.50}}`)
	if got := result.Files("hits")[1].Attributes; got["page.number"] != "2" || got["hit.count"] != "1" || got["q"] != `{"size":1,"sort":{"n":"asc"}}` {
		t.Errorf("the attributes are %v", got)
	}
	result = run(sdktest.Props{
		"Search Results Split": splitQuery, "Search Results Format": "SOURCE_ONLY", "Aggregation Results Split": splitEach, "Aggregation Results Format": "BUCKETS_ONLY",
	}, reply(aggs, "1", "2"))
	result.Want("hits", "{\"n\":1}\n{\"n\":2}").Want("aggregations", "[1]", "null")
	wantIn(t, result.Files("aggregations")[1].Attributes, "aggregation.name:a aggregation.number:2")
	wantIn(t, result.One("hits").Attributes, "hit.count:2")

	run(sdktest.Props{"Output No Hits": true}, reply("")).Want("hits", "")
}

func TestASearchThatIsNotToRestartRunsOnce(t *testing.T) {
	s := newScript(t, reply("", "1"), reply("", "2"), reply("", "3"))
	once := sdktest.Props{"Index": "i", "Pagination Type": "pagination-search_after", "Query": `{"sort":"n"}`, "Restart On Finish": false}
	r := s.start(searchStep, eachSource, once)
	r.Run().Want("hits", `{"n":1}`)
	r.Restart().Run().WantNothing()
	if _, err := r.Seek("start"); err != nil {
		t.Fatal(err)
	}
	r.Run().Want("hits", `{"n":2}`)
	r.Configure(merged(client(s.URL), eachSource, once, sdktest.Props{"Index": "other"})...).Run().Want("hits", `{"n":3}`)
}
