package elasticsearch

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk"
)

// searchOutput makes the FlowFiles of one poll.
type searchOutput struct {
	step           *SearchElasticsearch
	tx             *sdk.Tx
	pages          *pager
	queryAttribute string
}

func (p *SearchElasticsearch) read(ctx context.Context, tx *sdk.Tx, pages *pager) (err error) {
	out := searchOutput{step: p, tx: tx, pages: pages}
	if out.queryAttribute, err = p.QueryAttribute.Eval(nil); err != nil {
		return sdk.Pause(err)
	}
	found, err := pages.next(ctx)
	if err != nil {
		return err
	}
	if pages.Pages == 1 {
		out.aggregations(found.Aggregations)
	}
	switch hits := out.formatted(found); {
	case len(hits) == 0 && pages.Pages == 1 && p.OutputNoHits:
		out.hits(out.receive(nil), 0)
	case len(hits) == 0:
	case p.HitsSplit == splitQuery:
		return out.wholeSearch(ctx, hits)
	case p.HitsSplit == splitEach:
		for _, hit := range hits {
			out.hits(out.receive(hit), 1)
		}
	default:
		out.hits(out.receive(arrayOf(hits)), len(hits))
	}
	return nil
}

func (o *searchOutput) wholeSearch(ctx context.Context, hits []jsontext.Value) error {
	f, count, lastPage := o.receive(nil), 0, 0
	err := f.Write(func(w io.Writer) error {
		for {
			for _, hit := range hits {
				if count++; count > 1 {
					hit = append([]byte{'\n'}, hit...)
				}
				if _, err := w.Write(hit); err != nil {
					return err
				}
				lastPage = o.pages.Pages
			}
			if o.pages.Finished {
				return nil
			}
			found, err := o.pages.next(ctx)
			if err != nil {
				return err
			}
			hits = o.formatted(found)
		}
	})
	o.hits(f, count)
	f.Set("page.number", strconv.Itoa(lastPage))
	if err != nil { // nothing of it commits
		return sdk.Transient(fmt.Errorf("after %d hits: %v", count, err)) //nolint:errorlint // the next poll meets the cause anew
	}
	return nil
}

func (o *searchOutput) formatted(found *page) []jsontext.Value {
	hits := found.Hits.Hits
	for i, hit := range hits {
		switch o.step.HitsFormat {
		case "METADATA_ONLY":
			hit = without(hit, "_source")
		case "SOURCE_ONLY":
			if hit = member(hit, "_source"); hit == nil {
				hit = jsontext.Value("{}")
			}
		}
		_ = hit.Compact() // it was just read; a source keeps the line breaks that it was stored with
		hits[i] = hit
	}
	return hits
}

func (o *searchOutput) aggregations(all jsontext.Value) {
	all = edited(all, func(_ string, one jsontext.Value) jsontext.Value {
		switch o.step.AggsFormat {
		case "METADATA_ONLY":
			return without(one, "buckets")
		case "BUCKETS_ONLY":
			if one = member(one, "buckets"); one == nil {
				return jsontext.Value("null")
			}
		}
		return one
	})
	number := 0
	for name, one := range members(all) {
		if o.step.AggsSplit != splitEach {
			o.receive(all).Route(o.step.Aggregations)
			return
		}
		number++
		f := o.receive(one)
		f.Set("aggregation.name", name)
		f.Set("aggregation.number", strconv.Itoa(number))
		f.Route(o.step.Aggregations)
	}
}

func (o *searchOutput) receive(content []byte) *sdk.File {
	f := o.tx.Receive(o.pages.cluster.address(o.pages.Index), content)
	f.Set("mime.type", "application/json")
	if o.queryAttribute != "" {
		f.Set(o.queryAttribute, o.pages.Query)
	}
	return f
}

func (o *searchOutput) hits(f *sdk.File, count int) {
	f.Set("page.number", strconv.Itoa(o.pages.Pages))
	f.Set("hit.count", strconv.Itoa(count))
	f.Route(o.step.Hits)
	o.tx.Count(sdk.CountRecords, int64(count))
}
