package elasticsearch

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/sdk"
)

// page is the reply to a search. Hits stay text, so their numbers keep every digit.
type page struct {
	Scroll      string `json:"_scroll_id"`
	PointInTime string `json:"pit_id"`
	TimedOut    bool   `json:"timed_out"`
	Shards      shards `json:"_shards"`
	Clusters    struct {
		Total      int `json:"total"`
		Successful int `json:"successful"`
	} `json:"_clusters"`
	Hits *struct {
		Total jsontext.Value   `json:"total"`
		Hits  []jsontext.Value `json:"hits"`
	} `json:"hits"`
	Aggregations jsontext.Value `json:"aggregations"`
}

type shards struct {
	Total      int `json:"total"`
	Successful int `json:"successful"`
	Skipped    int `json:"skipped"`
	Failed     int `json:"failed"`
	Failures   []struct {
		Reason cause `json:"reason"`
	} `json:"failures"`
}

// check refuses a page that is only a part of the truth, which both products give with the status 200.
func (p *page) check() error {
	switch {
	case p.Hits == nil:
		return sdk.Pause(errors.New("the reply to a search has no list of hits"))
	case p.TimedOut:
		return sdk.Transient(errors.New("the search timed out, so its hits are not whole"))
	case p.Clusters.Successful < p.Clusters.Total:
		return sdk.Transient(fmt.Errorf("only %d of %d clusters answered the search", p.Clusters.Successful, p.Clusters.Total))
	}
	return p.Shards.check()
}

func (s *shards) check() error {
	if s.Failed == 0 && s.Successful+s.Skipped >= s.Total {
		return nil
	}
	err := fmt.Errorf("only %d of %d shards answered the search", s.Successful, s.Total)
	for _, failure := range s.Failures {
		if failure.Reason.is("search_context_missing_exception") {
			return sdk.Transient(fmt.Errorf("%w: %w", errExpired, err))
		}
	}
	if len(s.Failures) > 0 {
		err = fmt.Errorf("%w: %s", err, &s.Failures[0].Reason)
	}
	return sdk.Transient(err)
}

// total is the least count of hits that the search has. Before version 7 it was a bare number.
func (p *page) total() int64 {
	count := p.Hits.Total
	if count.Kind() == '{' {
		count = member(count, "value")
	}
	n, _ := strconv.ParseInt(string(count), 10, 64) // zero if it was not counted
	return n
}

// members yields those of a valid object, in order.
func members(object jsontext.Value) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		d := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if opening, err := d.ReadToken(); err != nil || opening.Kind() != '{' {
			return
		}
		for d.PeekKind() == '"' {
			token, _ := d.ReadToken() // a fault shows in the value
			name := token.String()
			if value, err := d.ReadValue(); err != nil || !yield(name, value.Clone()) {
				return
			}
		}
	}
}

// member is nil if the object has none of that name.
func member(object jsontext.Value, name string) jsontext.Value {
	for key, value := range members(object) {
		if key == name {
			return value
		}
	}
	return nil
}

// edited returns an object with what change makes of each member. Those for which it gives nil are left out.
func edited(object jsontext.Value, change func(string, jsontext.Value) jsontext.Value) jsontext.Value {
	result := jsontext.Value("{")
	for name, value := range members(object) {
		if value = change(name, value); value == nil {
			continue
		}
		if len(result) > 1 {
			result = append(result, ',')
		}
		result, _ = jsontext.AppendQuote(result, name) // the decoder gave UTF-8
		result = append(append(result, ':'), value...)
	}
	return append(result, '}')
}

func without(object jsontext.Value, name string) jsontext.Value {
	return edited(object, func(key string, value jsontext.Value) jsontext.Value {
		if key == name {
			return nil
		}
		return value
	})
}
