package provenance_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/sdk/record"
)

// history is two messages, a FlowFile of three records and a file, on their way to a sink.
func history() []provenance.Batch {
	first := file(1, "one", "kafka.topic", "orders", "kafka.partition", "0", "kafka.offset", "99", "kafka.key", "a", "tenant", "acme")
	next := file(2, "two", "kafka.topic", "orders", "kafka.partition", "0", "kafka.offset", "100", "kafka.key", "", "color", "red")
	records := file(3, "", "kafka.topic", "orders", "tenant", "acme")
	records.Origins = []record.Origin{
		{Stream: "orders", Partition: 1, Offset: 99, Key: []byte("b")},
		{Stream: "orders", Partition: 1, Offset: 100},
		{Stream: "orders", Partition: 2, Offset: 7, Key: []byte("a"), Delete: true},
	}
	named := file(9, "", "filename", "a.csv")
	named.Content = flowfile.Content{Extent: &flowfile.Extent{File: 4, Size: 1 << 30}}
	return []provenance.Batch{
		{Step: "consume", Time: second(0), Entries: []*flowfile.FlowFile{first, next, records}, Events: []provenance.Event{
			{Type: provenance.Receive, Note: "kafka://orders", IDs: ids(1, 2, 3)},
		}},
		{
			Step: "get", Time: second(1), Entries: []*flowfile.FlowFile{named}, Details: []provenance.Detail{provenance.NewDetail(nil, named)},
			Events: []provenance.Event{{Type: provenance.Create, IDs: ids(9)}},
		},
		{
			Step: "edit", Time: second(2), Details: []provenance.Detail{provenance.NewDetail(first, file(1, "ONE", "case", "upper")), provenance.NewDetail(next, nil)},
			Events: []provenance.Event{
				{Type: provenance.Drop, IDs: ids(2)},
				{Type: provenance.ContentModified, Relationship: "success", IDs: ids(9, 1)},
				{Type: provenance.Fork, IDs: ids(20, 30), Parents: ids(3, 1), Pairwise: true},
			},
		},
		{Step: "put", Time: second(3), Details: []provenance.Detail{provenance.NewDetail(records, records).Compact()}, Events: []provenance.Event{
			{Type: provenance.Fail, Relationship: "failure", Note: "too long for column name", IDs: ids(3)},
			{Type: provenance.Send, IDs: ids(1)},
		}},
	}
}

var everything = []string{
	"put SEND 1", "put FAIL 3", "edit DROP 2", "edit CONTENT_MODIFIED 1", "edit CONTENT_MODIFIED 9", "edit FORK 30<1",
	"edit FORK 20<3", "get CREATE 9", "consume RECEIVE 3", "consume RECEIVE 2", "consume RECEIVE 1",
}

func searches(t *testing.T, log chunks) {
	type keys = map[string]string
	types := func(list ...provenance.Type) []provenance.Type { return list }
	received := func(k keys) provenance.Query {
		return provenance.Query{Keys: k, Types: types(provenance.Receive, provenance.Create)}
	}
	for name, c := range map[string]struct {
		query provenance.Query
		want  []string
	}{
		"all":   {provenance.Query{}, everything},
		"time":  {provenance.Query{From: second(1), To: second(3)}, everything[2:8]},
		"step":  {provenance.Query{Step: "put"}, everything[:2]},
		"types": {provenance.Query{Types: types(provenance.Fail, provenance.Drop)}, []string{"put FAIL 3", "edit DROP 2"}},
		"filename": {
			provenance.Query{Keys: keys{"filename": "a.csv"}}, []string{"edit CONTENT_MODIFIED 9", "get CREATE 9"},
		},
		"key, later than its entry": {provenance.Query{Keys: keys{"kafka.key": "a"}, From: second(3)}, everything[:2]},
		"uuid of a fork":            {provenance.Query{Keys: keys{"uuid": strings.ToUpper(storeID.UUID(30))}}, []string{"edit FORK 30<1"}},
		"uuid of another store":     {provenance.Query{Keys: keys{"uuid": flowfile.StoreID(1).UUID(1)}}, nil},
		"uuid and a key":            {received(keys{"uuid": storeID.UUID(3), "tenant": "acme"}), []string{"consume RECEIVE 3"}},
		"default filename":          {received(keys{"filename": storeID.UUID(2)}), []string{"consume RECEIVE 2"}},
		"replaced default filename": {received(keys{"filename": storeID.UUID(9)}), nil},
		"named attribute":           {received(keys{"tenant": "acme"}), []string{"consume RECEIVE 3", "consume RECEIVE 1"}},
		"offset":                    {received(keys{"kafka.offset": "100"}), []string{"consume RECEIVE 3", "consume RECEIVE 2"}},
		"position": {
			received(keys{"kafka.topic": "orders", "kafka.partition": "1", "kafka.offset": "99"}), []string{"consume RECEIVE 3"},
		},
		"keys of different records": {received(keys{"kafka.partition": "2", "kafka.offset": "99"}), nil},
		"empty key, not a null one": {received(keys{"kafka.key": ""}), []string{"consume RECEIVE 2"}},
		"offset that is no number":  {received(keys{"kafka.offset": "x"}), nil},
	} {
		t.Run(name, func(t *testing.T) {
			result := search(t, log, c.query)
			if want(t, result, c.want...); result.More || result.Damage != nil {
				t.Fatalf("got %+v", result)
			}
		})
	}

	r := search(t, log, provenance.Query{Types: types(provenance.Fail), Samples: true}).Records[0]
	if !r.Time.Equal(second(3)) || r.UUID != storeID.UUID(3) || r.Relationship != "failure" || r.Note != "too long for column name" ||
		!reflect.DeepEqual(r.Before.Origins, history()[0].Entries[2].Origins) {
		t.Fatalf("got %+v", r)
	}
	entry := search(t, log, received(keys{"kafka.key": "b"})).Records[0].Entry
	wantEntry := &provenance.Entry{
		Keys:    []flowfile.Attribute{{Name: "kafka.topic", Value: "orders"}, {Name: "tenant", Value: "acme"}},
		Origins: []record.Origin{{Stream: "orders", Partition: 1, Offset: 99, Key: []byte("b")}},
	}
	if !reflect.DeepEqual(entry, wantEntry) {
		t.Fatalf("got %+v", entry)
	}

	all := search(t, log, provenance.Query{Samples: true}).Records
	unsampled, dropped, edited, created := all[0], all[2], all[3], all[7]
	if value, _ := flowfile.Find(edited.After.Attributes, "case"); value != "upper" ||
		string(edited.Before.Content) != "one" || string(edited.After.Content) != "ONE" {
		t.Fatalf("the edit went from %+v to %+v", edited.Before, edited.After)
	}
	if unsampled.Before != nil || string(dropped.Before.Content) != "two" || dropped.After != nil ||
		created.Before != nil || created.After.Size != 1<<30 || created.After.Extent.File != 4 {
		t.Fatalf("got %+v, %+v and %+v", unsampled, dropped, created)
	}
}

func TestSearch(t *testing.T) {
	t.Run("one chunk", func(t *testing.T) { searches(t, encode(4, history(), "tenant", "filename")) })
	t.Run("entries packed early", func(t *testing.T) {
		batches := history()
		for i := range batches {
			if batches[i].PackEntries([]string{"tenant"}); batches[i].Entries != nil {
				t.Fatal("the FlowFiles are still held")
			}
		}
		searches(t, encode(3, batches))
	})
	t.Run("a chunk a batch", func(t *testing.T) { searches(t, encode(1, history(), "tenant")) })
}

var addGolden = flag.Bool("add-golden", false, "add the golden chunk of the present format, which must have none yet")

// The chunk is what users have on their disks. Never make it again.
func TestReleasedFormatIsRead(t *testing.T) {
	const path = "testdata/format1.chunk"
	if _, err := os.Stat(path); *addGolden && err != nil {
		must(t, os.WriteFile(path, provenance.Encode(history(), []string{"tenant"}), 0o644))
	}
	chunk, err := os.ReadFile(path)
	must(t, err)
	searches(t, chunks{chunk})
}

func TestTypesKeepTheirStoredNumbersAndNames(t *testing.T) {
	names := "CREATE RECEIVE FORK JOIN CLONE ROUTE ATTRIBUTES_MODIFIED CONTENT_MODIFIED SEND DROP EXPIRE FAIL REPLAY"
	for i, name := range strings.Fields(names) {
		if got, err := provenance.ParseType(strings.ToLower(name)); err != nil || int(got) != i+1 || got.String() != name {
			t.Errorf("%s is %d, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "SENT"} {
		if _, err := provenance.ParseType(name); err == nil || !strings.Contains(err.Error(), "SEND") {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestPagesJoinUp(t *testing.T) {
	log := encode(2, history())
	for limit := 1; limit <= len(everything); limit++ {
		for skip := 0; skip < len(everything); skip += limit {
			page := search(t, log, provenance.Query{Skip: skip, Limit: limit})
			if want(t, page, everything[skip:min(skip+limit, len(everything))]...); page.More != (skip+limit < len(everything)) {
				t.Fatalf("%d after %d: More is %t", limit, skip, page.More)
			}
		}
	}
}

func TestBadQueryIsRefusedByName(t *testing.T) {
	log := provenance.NewLog(encode(1, history(), "tenant"))
	for words, q := range map[string]provenance.Query{
		`"color" is not a search key; the keys are filename, kafka.key, kafka.offset, kafka.partition, kafka.topic, tenant, uuid`: {
			Keys: map[string]string{"color": "red"},
		},
		"from 1 to 10000": {Limit: provenance.MaxLimit + 1},
		"cannot skip -1":  {Skip: -1},
	} {
		if _, err := log.Search(t.Context(), q); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := log.Search(ended, provenance.Query{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCommonKeyFindsTheNewestFlowFiles(t *testing.T) {
	b := provenance.Batch{Step: "consume", Time: start, Events: []provenance.Event{{Type: provenance.Receive}}}
	for id := range flowfile.ID(provenance.MaxLimit + 5) {
		b.Entries = append(b.Entries, file(id+1, "", "kafka.topic", "orders"))
		b.Events[0].IDs.Add(id + 1)
	}
	q := provenance.Query{Keys: map[string]string{"kafka.topic": "orders"}, Limit: provenance.MaxLimit}
	got := search(t, encode(1, []provenance.Batch{b}), q)
	if n := len(got.Records); n != provenance.MaxLimit || !got.More || got.Records[n-1].ID != 6 {
		t.Fatalf("got %d records down to %d, and More is %t", n, got.Records[n-1].ID, got.More)
	}
}

func TestLargeValuesAreCutAndStillFound(t *testing.T) {
	long := strings.Repeat("k", 100*provenance.MaxKey)
	f := file(1, strings.Repeat("c", provenance.MaxContent+1), "filename", long)
	f.Origins = slices.Repeat([]record.Origin{{Key: []byte(long)}}, provenance.MaxOrigins+1)
	log := encode(1, []provenance.Batch{{
		Step: "get", Time: start, Entries: []*flowfile.FlowFile{f}, Details: []provenance.Detail{provenance.NewDetail(nil, f)},
		Events: []provenance.Event{{Type: provenance.Create, IDs: ids(1)}},
	}})
	if len(f.Origins[0].Key) != len(long) {
		t.Fatal("the FlowFile itself was changed")
	}
	result := search(t, log, provenance.Query{Keys: map[string]string{"filename": long, "kafka.key": long}, Samples: true})
	want(t, result, "get CREATE 1")
	entry, sample := result.Records[0].Entry, result.Records[0].After
	got := []int{
		len(entry.Keys[0].Value), len(entry.Origins[0].Key), len(entry.Origins),
		len(sample.Content), int(sample.Size) - 1, len(sample.Origins), sample.OriginCount - 1,
	}
	if !slices.Equal(got, []int{
		provenance.MaxKey, provenance.MaxKey, provenance.MaxOrigins,
		provenance.MaxContent, provenance.MaxContent, provenance.MaxOrigins, provenance.MaxOrigins,
	}) {
		t.Fatalf("got sizes %v", got)
	}
}

func TestUnreadableChunksAreReportedAndPassedOver(t *testing.T) {
	log := encode(1, history())
	log[1], log[2][0], log[3] = nil, 2, log[3][:len(log[3])-1]
	for _, result := range []*provenance.Result{
		search(t, log, provenance.Query{Keys: map[string]string{"kafka.offset": "7"}}), lineage(t, log, 3, 0),
	} {
		want(t, result, "consume RECEIVE 3")
		if !slices.Equal(result.Damage, []string{
			"a checkpoint's provenance cannot be read: the data is malformed",
			"a checkpoint's provenance cannot be read: a newer release of Weir wrote it, in format 2",
			"a file is damaged: a checksum does not match",
		}) {
			t.Fatalf("got %q", result.Damage)
		}
	}
}
