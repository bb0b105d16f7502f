package provenance_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/internal/store"
)

const storeID flowfile.StoreID = 0x5eed

var start = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// chunks is a provenance.Source. A nil chunk is damaged.
type chunks [][]byte

func (chunks) Recovered() *store.Snapshot { return &store.Snapshot{ID: storeID} }

func (c chunks) ReadProvenance(newestFirst bool) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		order := slices.All(c)
		if newestFirst {
			order = slices.Backward(c)
		}
		for _, chunk := range order {
			var err error
			if chunk == nil {
				err = &store.DamageError{File: "a file", Cause: "a checksum does not match"}
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}

// encode puts each group of batches in a chunk.
func encode(perChunk int, batches []provenance.Batch, searchAttributes ...string) (c chunks) {
	for group := range slices.Chunk(batches, perChunk) {
		c = append(c, provenance.Encode(group, searchAttributes))
	}
	return c
}

func ids(list ...flowfile.ID) (all provenance.IDs) {
	for _, id := range list {
		all.Add(id)
	}
	return all
}

func file(id flowfile.ID, content string, pairs ...string) *flowfile.FlowFile {
	var own []flowfile.Attribute
	for pair := range slices.Chunk(pairs, 2) {
		own = append(own, flowfile.Attribute{Name: pair[0], Value: pair[1]})
	}
	return &flowfile.FlowFile{
		Store: storeID, ID: id, Root: id, Attributes: new(flowfile.NewLayer(nil, own)),
		Content: flowfile.Content{Data: []byte(content)},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func search(t testing.TB, source provenance.Source, q provenance.Query) *provenance.Result {
	t.Helper()
	result, err := provenance.NewLog(source).Search(t.Context(), q)
	must(t, err)
	return result
}

func lineage(t testing.TB, source provenance.Source, id flowfile.ID, limit int) *provenance.Result {
	t.Helper()
	result, err := provenance.NewLog(source).Lineage(t.Context(), id, limit)
	must(t, err)
	return result
}

// brief prints a record as "step TYPE id<parent<parent", with ids counted within their boot.
func brief(r provenance.Record) string {
	const counter = 1<<flowfile.CounterBits - 1
	text := fmt.Sprintf("%s %s %d", r.Step, r.Type, r.ID&counter)
	for _, parent := range r.Parents.All() {
		text += fmt.Sprintf("<%d", parent&counter)
	}
	return text
}

func briefs(result *provenance.Result) (all []string) {
	for _, r := range result.Records {
		all = append(all, brief(r))
	}
	return all
}

func want(t testing.TB, result *provenance.Result, records ...string) {
	t.Helper()
	if got := briefs(result); !slices.Equal(got, records) {
		t.Fatalf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(records, "\n\t"))
	}
}
