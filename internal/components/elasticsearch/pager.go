package elasticsearch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk"
)

const (
	usualPageSize = 10
	// resultWindow is the most hits that an index gives in one reply, unless it was set otherwise.
	resultWindow = 10_000
	releaseLimit = 5 * time.Second
)

var errExpired = errors.New("the cluster no longer has the search")

// pager gets the pages of one search.
type pager struct {
	position
	cluster   *Cluster
	options   options
	paging    string
	keepAlive string
	path      string // of the index, and any type
	body      map[string]jsontext.Value
	size      int
	product   product
	scroll    string
}

func (p *SearchElasticsearch) pager(ctx context.Context, at position) (*pager, error) {
	g := &pager{position: at, cluster: p.Client.Cluster(), paging: p.Paging, keepAlive: timeValue(p.KeepAlive)}
	var faults [4]error
	if at.Pages == 0 {
		g.Index, faults[0] = p.Index.Eval(nil)
		g.Query, faults[1] = p.query()
	} else {
		g.scroll = p.scroll
	}
	g.options, _, faults[2] = evalOptions(p.Options, nil)
	g.path, faults[3] = pathOf(g.Index)
	docType, err := p.Type.Eval(nil)
	if err := cmp.Or(err, cmp.Or(faults[:]...), json.Unmarshal([]byte(g.Query), &g.body, jsontext.AllowDuplicateNames(true))); err != nil {
		return nil, sdk.Pause(err)
	}
	size := cmp.Or(g.options.parameters.Get("size"), strings.Trim(string(g.body["size"]), `"`), strconv.Itoa(usualPageSize))
	if g.size, err = strconv.Atoi(size); err != nil || g.size < 0 {
		return nil, sdk.Pause(fmt.Errorf("the size of a page is %.40s, which is no count", size))
	}
	g.options.parameters.Del("size")
	if docType, err = g.cluster.typeToSend(ctx, docType); err == nil && docType != "" && p.Paging != byPointInTime {
		docType, err = pathOf(docType)
		g.path += docType
	}
	if err == nil && p.Paging == byPointInTime {
		g.product, err = g.cluster.product(ctx)
	}
	return g, err
}

// next gets a page, and moves the position past it.
func (g *pager) next(ctx context.Context) (found *page, err error) {
	switch {
	case g.size == 0: // it is only for its aggregations
		found, err = g.search(ctx, g.path+"/_search", g.options, g.bodyOfSize(0))
		g.Finished = err == nil
	case g.paging == byScroll:
		found, err = g.nextByScroll(ctx)
	default:
		found, err = g.nextBySort(ctx)
	}
	if hasStatus(err, http.StatusNotFound) && (g.scroll != "" || g.PointInTime != "") {
		return nil, sdk.Transient(fmt.Errorf("%w: %v", errExpired, err)) //nolint:errorlint // it no longer needs a person
	} else if err != nil {
		return nil, err
	}
	g.Pages, g.Hits = g.Pages+1, g.Hits+int64(len(found.Hits.Hits))
	return found, nil
}

func (g *pager) bodyOfSize(size int) map[string]jsontext.Value {
	body := maps.Clone(g.body)
	body["size"] = jsontext.Value(strconv.Itoa(size))
	return body
}

func (g *pager) nextByScroll(ctx context.Context) (found *page, err error) {
	if g.scroll == "" {
		o := options{parameters: maps.Clone(g.options.parameters), header: g.options.header}
		o.parameters.Set("scroll", g.keepAlive)
		found, err = g.search(ctx, g.path+"/_search", o, g.bodyOfSize(g.size))
	} else {
		found, err = g.search(ctx, "/_search/scroll", options{header: g.options.header}, map[string]string{"scroll": g.keepAlive, "scroll_id": g.scroll})
	}
	if err != nil {
		return nil, err
	}
	if g.Finished = len(found.Hits.Hits) == 0; g.Finished && g.Hits < found.total() {
		return nil, sdk.Transient(fmt.Errorf("the scroll ended after %d of its %d hits", g.Hits, found.total()))
	}
	if !g.Finished && g.scroll == "" {
		return nil, sdk.Pause(errors.New("the reply has no scroll id"))
	}
	return found, nil
}

// nextBySort never ends a page between hits that sort alike, since search_after would skip the rest of them. It asks
// for one hit more than it needs, to see where it may end.
func (g *pager) nextBySort(ctx context.Context) (*page, error) {
	path := g.path + "/_search"
	if g.paging == byPointInTime {
		if err := g.openPointInTime(ctx); err != nil {
			return nil, err
		}
		path = "/_search"
	}
	most := max(g.size, resultWindow)
	for asked := min(g.size+1, most); ; asked = min(4*asked, most) {
		found, err := g.search(ctx, path, g.searchOptions(), g.bodyAfter(asked))
		if err != nil {
			return nil, err
		}
		hits := found.Hits.Hits
		if g.Finished = len(hits) < asked; g.Finished {
			return found, nil
		}
		end, last := len(hits)-1, member(hits[len(hits)-1], "sort")
		for end > 0 && bytes.Equal(member(hits[end-1], "sort"), last) {
			end--
		}
		if end > 0 {
			found.Hits.Hits, g.After = hits[:end], string(member(hits[end-1], "sort"))
			return found, nil
		}
		if asked == most {
			return nil, sdk.Pause(fmt.Errorf("%d hits or more sort as %.100s, so some would be skipped; add a unique field to the sort", most, last))
		}
	}
}

func (g *pager) bodyAfter(size int) map[string]jsontext.Value {
	body := g.bodyOfSize(size)
	if g.Pages > 0 {
		body["search_after"] = jsontext.Value(g.After)
		for _, once := range []string{"aggs", "aggregations", "from"} {
			delete(body, once)
		}
	}
	if g.PointInTime != "" {
		body["pit"], _ = json.Marshal(map[string]string{"id": g.PointInTime, "keep_alive": g.keepAlive}, json.Deterministic(true)) // they are strings
	}
	// Elasticsearch adds this tie-breaker by itself, and older versions of OpenSearch lack it.
	if sort := body["sort"]; g.PointInTime != "" && g.product.openSearch && g.product.atLeast(3, 3) && !bytes.Contains(sort, []byte("_shard_doc")) {
		keys := []jsontext.Value{sort}
		if sort.Kind() == '[' {
			_ = json.Unmarshal(sort, &keys) // it was read before
		}
		body["sort"] = arrayOf(append(keys, jsontext.Value(`{"_shard_doc":"asc"}`)))
	}
	return body
}

// pointInTimeParameters choose shards, so they belong to the opening of a point in time and not to its searches.
func pointInTimeParameters() []string { return []string{"routing", "preference", "expand_wildcards"} }

func (g *pager) searchOptions() options {
	o := options{parameters: maps.Clone(g.options.parameters), header: g.options.header}
	for _, name := range pointInTimeParameters() {
		if g.PointInTime != "" {
			o.parameters.Del(name)
		}
	}
	return o
}

func (g *pager) openPointInTime(ctx context.Context) error {
	if g.PointInTime != "" {
		return nil
	}
	r := request{method: http.MethodPost, path: g.path + "/_pit", options: options{parameters: url.Values{"keep_alive": {g.keepAlive}}, header: g.options.header}}
	if g.product.openSearch {
		r.path = g.path + "/_search/point_in_time"
	}
	for _, name := range pointInTimeParameters() {
		if g.options.parameters.Has(name) {
			r.parameters[name] = g.options.parameters[name]
		}
	}
	var reply struct {
		Elastic string `json:"id"`
		Open    string `json:"pit_id"`
		Shards  shards `json:"_shards"`
	}
	if err := g.cluster.call(ctx, r, &reply); err != nil {
		return awaitingIndex(err)
	}
	if g.PointInTime = cmp.Or(reply.Elastic, reply.Open); g.PointInTime == "" {
		return sdk.Pause(errors.New("the reply has no id of a point in time"))
	}
	return reply.Shards.check()
}

func (g *pager) search(ctx context.Context, path string, o options, body any) (*page, error) {
	text, err := json.Marshal(body, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	var found page
	if err := g.cluster.call(ctx, request{method: http.MethodPost, path: path, options: o, body: text}, &found); err != nil {
		return nil, awaitingIndex(err)
	}
	g.scroll, g.PointInTime = cmp.Or(found.Scroll, g.scroll), cmp.Or(found.PointInTime, g.PointInTime)
	return &found, found.check()
}

// awaitingIndex keeps a search trying while its index is not there, as one that is named by the day is not at first.
func awaitingIndex(err error) error {
	if refused := refusalIn(err); refused != nil && refused.cause.is("index_not_found_exception") {
		return sdk.Transient(refused)
	}
	return err
}

// release frees what the cluster keeps for the search. If that fails, it expires by itself.
func (g *pager) release(ctx context.Context) {
	r := request{method: http.MethodDelete, options: options{header: g.options.header}}
	var body any
	switch {
	case g.scroll != "":
		r.path, body = "/_search/scroll", map[string]string{"scroll_id": g.scroll}
	case g.PointInTime == "":
		return
	case g.product.openSearch:
		r.path, body = "/_search/point_in_time", map[string][]string{"pit_id": {g.PointInTime}}
	default:
		r.path, body = "/_pit", map[string]string{"id": g.PointInTime}
	}
	r.body, _ = json.Marshal(body) // it has only strings
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseLimit)
	defer cancel()
	_ = g.cluster.callAnyNode(ctx, r, nil)
}
