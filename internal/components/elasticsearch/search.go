package elasticsearch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	byScroll      = "pagination-scroll"
	byPointInTime = "pagination-pit"

	splitEach  = "splitUp-yes"
	splitQuery = "splitUp-query"

	positionKey = "position"
)

// SearchElasticsearch reads all the hits of a search in Elasticsearch or OpenSearch, page by page.
//
// A page that some shards did not answer, or that timed out, is never passed on. After a crash search_after and a point
// in time go on from their last page. A scroll starts again, so hits may come twice, and none is lost.
type SearchElasticsearch struct {
	Target
	// Whether the search is given whole, or in parts.
	Style string `prop:"Query Definition Style" was:"el-rest-query-definition-style" default:"full" values:"full|build"`
	// The body of the search, as JSON. Without it every document matches.
	Query sdk.Expr[string] `prop:"Query,optional" was:"el-rest-query" when:"Query Definition Style=full"`
	// The search's "query", as JSON.
	Clause sdk.Expr[string] `prop:"Query Clause,optional" was:"el-rest-query-clause" when:"Query Definition Style=build"`
	// The hits in a page, which are 10 unless set.
	Size sdk.Expr[string] `prop:"Size,optional" was:"es-rest-size" when:"Query Definition Style=build"`
	// The search's "sort", as JSON.
	Sort sdk.Expr[string] `prop:"Sort,optional" was:"es-rest-query-sort" when:"Query Definition Style=build"`
	// The search's "aggs", as JSON.
	Aggs sdk.Expr[string] `prop:"Aggregations,optional" was:"es-rest-query-aggs" when:"Query Definition Style=build"`
	// The search's "fields", as JSON.
	Fields sdk.Expr[string] `prop:"Fields,optional" was:"es-rest-query-fields" when:"Query Definition Style=build"`
	// The search's "script_fields", as JSON.
	ScriptFields sdk.Expr[string] `prop:"Script Fields,optional" was:"es-rest-query-script-fields" when:"Query Definition Style=build"`
	// An attribute to hold the search.
	QueryAttribute sdk.Expr[string] `prop:"Query Attribute,optional" was:"el-query-attribute"`
	// Whether to search again, at each scheduled time, once the last page has been read.
	Restart bool `prop:"Restart On Finish" was:"restart-on-finish" default:"true"`
	// What a FlowFile holds: one hit (splitUp-yes), a page as an array (splitUp-no), or all hits, each on a line (splitUp-query).
	HitsSplit string `prop:"Search Results Split" was:"el-rest-split-up-hits" default:"splitUp-no" values:"splitUp-yes|splitUp-no|splitUp-query"`
	// Which part of a hit to keep.
	HitsFormat string `prop:"Search Results Format" was:"el-rest-format-hits" default:"FULL" values:"FULL|SOURCE_ONLY|METADATA_ONLY"`
	// Whether each aggregation gets a FlowFile of its own.
	AggsSplit string `prop:"Aggregation Results Split" was:"el-rest-split-up-aggregations" default:"splitUp-no" values:"splitUp-no|splitUp-yes"`
	// Which part of an aggregation to keep.
	AggsFormat string `prop:"Aggregation Results Format" was:"el-rest-format-aggregations" default:"FULL" values:"FULL|BUCKETS_ONLY|METADATA_ONLY"`
	// Whether a search without hits gives an empty FlowFile.
	OutputNoHits bool `prop:"Output No Hits" was:"el-rest-output-no-hits" default:"false"`
	// How to get from page to page. search_after and a point in time (pit) need a sort.
	Paging string `prop:"Pagination Type" was:"el-rest-pagination-type" default:"pagination-scroll" values:"pagination-scroll|pagination-search_after|pagination-pit"`
	// How long the cluster keeps the search between two pages. If back pressure lasts longer, the search starts again.
	KeepAlive time.Duration `prop:"Pagination Keep Alive" was:"el-rest-pagination-keep-alive" default:"10 mins" min:"1 sec" when:"Pagination Type=pagination-scroll|pagination-pit"`
	// Parameters of the search's URL, such as routing. HEADER:name is a header.
	Options sdk.Dynamic[sdk.Expr[string]] `prop:",credentials"`

	Position sdk.State[position] `state:"search,cluster"`

	// The documents that were found.
	Hits sdk.Rel
	// The aggregations, which come with the first page.
	Aggregations sdk.Rel `rel:"aggregations,optional"`
	// Not used, since the step has no input. A search that fails is tried again.
	Failure sdk.Rel
	// Not used either.
	Retry sdk.Rel

	// scroll is not saved: the cluster moves it on with each reply, so after a crash it would skip a page.
	scroll  string
	resting bool
}

// position is how far a search has come.
type position struct {
	// Settings tells which settings the search was made from.
	Settings string `json:"settings"`
	// Index and Query stay as they were evaluated for the first page.
	Index string `json:"index,omitempty"`
	Query string `json:"query,omitempty"`

	Pages       int    `json:"pages"`
	Hits        int64  `json:"hits"`
	After       string `json:"after,omitempty"`
	PointInTime string `json:"pointInTime,omitempty"`
	Finished    bool   `json:"finished,omitempty"`
}

type queryPart struct {
	name, key string
	property  sdk.Expr[string]
}

func (p *SearchElasticsearch) parts() []queryPart {
	if p.Style == "full" {
		return []queryPart{{"Query", "", p.Query}}
	}
	return []queryPart{
		{"Query Clause", "query", p.Clause}, {"Size", "size", p.Size}, {"Sort", "sort", p.Sort},
		{"Aggregations", "aggs", p.Aggs}, {"Fields", "fields", p.Fields}, {"Script Fields", "script_fields", p.ScriptFields},
	}
}

// Validate reads the search, as far as it is constant.
func (p *SearchElasticsearch) Validate() error {
	p.prepare()
	problems, constant := []error{checkOptions(p.Options, "scroll", "from", "rest_total_hits_as_int")}, true
	for _, part := range p.parts() {
		_, known := part.property.Constant()
		problems, constant = append(problems, p.checkJSON(part.name, part.property)), constant && (known || !part.property.IsSet())
	}
	if err := errors.Join(problems...); err != nil || !constant {
		return err
	}
	if _, err := p.query(); err != nil {
		return sdk.Invalid(p.parts()[0].name, "cannot be used: %v", err)
	}
	return nil
}

func (p *SearchElasticsearch) query() (string, error) {
	body := record.Map(nil)
	for _, part := range p.parts() {
		switch v, err := p.readJSON(part.name, part.property, nil); {
		case err != nil:
			return "", err
		case part.key != "":
			body = withField(body, part.key, v)
		case v.Kind() != record.KindNull:
			body = v
		}
	}
	if !isObject(body) {
		return "", errors.New("a search must be a JSON object")
	}
	if p.Paging != byScroll && field(body, "sort").Kind() == record.KindNull {
		return "", fmt.Errorf("the Pagination Type %s needs a sort", p.Paging)
	}
	text, err := newEncoder(convert.Formats{}, "").append(nil, body)
	return string(text), err
}

func (p *SearchElasticsearch) fingerprint() string {
	settings := []string{p.Index.String(), p.Type.String(), p.Paging}
	for _, part := range p.parts() {
		settings = append(settings, part.property.String())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(settings, "\x00"))))
}

// Traits makes it search once a minute, unless the flow has a schedule.
func (p *SearchElasticsearch) Traits() sdk.Traits { return sdk.Traits{Period: time.Minute} }

// Verify looks for the index.
func (p *SearchElasticsearch) Verify(ctx context.Context) error { return p.verify(ctx, true) }

// Poll reads one page, or the whole search if that makes one FlowFile.
func (p *SearchElasticsearch) Poll(ctx context.Context, tx *sdk.Tx) error {
	at, _ := p.Position.Get(tx, positionKey)
	current := at.Settings == p.fingerprint()
	if p.resting || current && at.Finished && !p.Restart {
		p.resting = false // a poll without FlowFiles ends this scheduled time
		return nil
	}
	if !current || at.Finished || at.Pages == 0 || p.Paging == byScroll && p.scroll == "" {
		at = position{Settings: p.fingerprint()}
	}
	pages, err := p.pager(ctx, at)
	if err != nil {
		return err
	}
	err = p.read(ctx, tx, pages)
	if p.scroll = ""; pages.Finished || err != nil && (p.Paging == byScroll || at.Pages == 0) {
		pages.release(ctx)
	}
	switch {
	case errors.Is(err, errExpired) && at.Pages > 0:
		tx.Env().Log().Warn("the search starts again, so some hits will come twice", "error", err)
		pages.position = position{}
		tx.Env().SetLag(-1)
	case err != nil:
		return err
	case pages.Finished:
		pages.position, p.resting = position{Settings: at.Settings, Pages: pages.Pages, Hits: pages.Hits, Finished: true}, true
		tx.Env().SetLag(0)
	default:
		p.scroll = pages.scroll
	}
	p.Position.Set(tx, positionKey, pages.position)
	tx.WakeAfter(0)
	return nil
}

// Close gives back a scroll that was not read to its end.
func (p *SearchElasticsearch) Close(ctx context.Context) error {
	if o, _, err := evalOptions(p.Options, nil); err == nil && p.scroll != "" {
		(&pager{cluster: p.Client.Cluster(), options: o, scroll: p.scroll}).release(ctx)
	}
	return nil
}

// Seek takes "start", which forgets how far the search has come.
func (p *SearchElasticsearch) Seek(_ context.Context, tx *sdk.Tx, to string) (string, error) {
	if strings.TrimSpace(to) != "start" {
		return "", fmt.Errorf("a search has no position %q; it can only go back to start", to)
	}
	at, _ := p.Position.Get(tx, positionKey)
	p.Position.Delete(tx, positionKey)
	return fmt.Sprintf("the search starts from its first page, so the %d hits that it has given may come again", at.Hits), nil
}
