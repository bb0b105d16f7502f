package merge

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func mergingRecords(t *testing.T, reader, writer any, settings ...sdktest.Setting) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, sdk.Processor[MergeRecord](), append(settings, props{"record-reader": reader, "record-writer": writer})...)
}

func avroWriter() any { return sdktest.Service(sdk.Service[records.AvroRecordSetWriter]()) }

func fromAvro(t *testing.T, f sdktest.File) string {
	return formattest.Show(formattest.ReadAll(t, formattest.Service[records.AvroReader](t), f.Content)...)
}

func TestBinsOfRecordsCloseAfterTheFlowFileThatFillsThem(t *testing.T) {
	for want, settings := range map[string]props{
		`[{"n":1},{"n":2},{"n":3},{"n":4}] Bin is full enough`:                                                  nil,
		`[{"n":1},{"n":2},{"n":3}] Bin is full, [{"n":4}] No more input will come`:                              {"min-records": 2, "max-records": 2},
		`[{"n":1},{"n":2},{"n":3}] Bin is full, [{"n":4}] Bin is full enough`:                                   {"max-bin-size": "10 B"},
		`[{"n":1},{"n":2},{"n":3},{"n":4}] Bin is full`:                                                         {"min-bin-size": "28 B", "max-records": 1},
		`[{"n":1},{"n":4}] Maximum number of bins has been exceeded, [{"n":2},{"n":3}] No more input will come`: {"correlation-attribute-name": "k", "max.bin.count": 1, "min-records": 9},
	} {
		r := mergingRecords(t, jsonReader(), jsonWriter(), settings)
		equal(t, merges(r.Put(`{"n":1}`, "k", "a").Put(`{"n":2}{"n":3}`, "k", "b").Put(`{"n":4}`, "k", "a").Run()), want)
	}
}

func TestInferredShapesAreMergedWithoutLosingAField(t *testing.T) {
	r := mergingRecords(t, jsonReader(), avroWriter())
	result := r.Put(`{"a":1,"in":{"x":1}}`, "kept", "yes").Put(`[]`, "kept", "yes").Put(`{"b":"x","a":"two","in":{"y":2}}`, "kept", "yes").Run()
	got := result.Want("failure").One("merged")
	equal(t, fromAvro(t, got), `{"a":1,"in":{"x":1,"y":null},"b":null} {"a":"two","in":{"x":null,"y":2},"b":"x"}`)
	a := got.Attributes
	equal(t, strings.Join([]string{a["kept"], a["record.count"], a[attrCount], a["mime.type"], a["filename"]}, " "), "yes 2 3 application/avro-binary "+a["uuid"])
	equal(t, result.Files("original")[1].Attributes[attrUUID], a["uuid"])
	equal(t, r.Counter(sdk.CountRecords), 2)
}

func TestDeclaredSchemasAreKeptApartAndStreamsInOrder(t *testing.T) {
	other := strings.Replace(numberSchema, `"r"`, `"s"`, 1)
	r := mergingRecords(t, sdktest.Service(sdk.Service[records.AvroReader]()), avroWriter())
	contents := func(result *sdktest.Result) (text string) {
		for _, f := range result.Want("failure").Files("merged") {
			text += contentsOf(f) + offsets(f) + "| "
		}
		return text
	}
	one, two, three := containerOf(numberSchema, []int64{1}), containerOf(other, []int64{2}), containerOf(numberSchema, []int64{3})
	equal(t, contents(r.Put(one).Put(two).Put(three).Run()), "1 3 | 2 | ")
	equal(t, contents(r.PutFile(message(one, 11), message(two, 12), tombstone(13), message(three, 14)).Run()), "1 11| 2 12 13x| 3 14| ")
}

func TestABadRecordFailsAloneAndBadContentWhole(t *testing.T) {
	numbers := jsonWriter(props{"Schema Access Strategy": "schema-text-property", "Schema Text": numberSchema})
	mixed := sdktest.File{
		Content: "{\"n\":1}\n{oops}\n{\"n\":\"x\"}\n{\"n\":2}", Attributes: map[string]string{"from": "mixed"},
		Origins: []record.Origin{origin(1), origin(2), tombstone(3).Origins[0], origin(4), origin(5)},
	}
	r := mergingRecords(t, jsonReader(), numbers)
	result := r.PutFile(mixed, message(`[{"n":9},`, 6), message("text", 7), tombstone(8), message(`{"n":3}`, 9)).Run()
	equal(t, offsets(result.Want("merged", `[{"n":1},{"n":2},{"n":3}]`).One("merged")), "1 3x 5 8x 9")
	failed := ""
	for _, f := range result.Files("failure") {
		failed += fmt.Sprint(f.Content, " ", offsets(f), f.Attributes["from"], f.Attributes[attrUUID], "; ")
		equal(t, f.Attributes[recordstep.ErrorAttribute], f.Reason)
	}
	equal(t, failed, `[{"n":9}, 6; text 7; {oops} 2mixed; {"n":"x"} 4mixed; `)
	equal(t, r.Counter(sdk.CountTombstonesSkipped), 0)

	r.Put(`{"n":"x"}`).Run().Want("merged").Want("failure", `{"n":"x"}`)
}

func TestAWriterThatCannotStartFailsTheBinUnchanged(t *testing.T) {
	r := mergingRecords(t, jsonReader(), jsonWriter(props{"Schema Access Strategy": "schema-text-property"}))
	r.Put("{}\n{oops}").Put("{}").Run().Want("merged").Want("original").Want("failure", "{}\n{oops}", "{}")
}

func TestFragmentsOfRecords(t *testing.T) {
	r := mergingRecords(t, jsonReader(), jsonWriter(), defragment)
	put := func(content, index string) {
		r.Put(content, fragment.ID, "a", fragment.Index, index, fragment.Count, "2")
	}
	put(`{"n":2}`, "1")
	put(`{"n":1}`, "0")
	put(`{"n":4}`, "")
	put(`{"n":3}`, "")
	put(`{"n":5}`, "0")
	put(`[{"n":`, "1")
	r.Run().Want("merged", `[{"n":1},{"n":2}]`, `[{"n":4},{"n":3}]`).Want("failure", `{"n":5}`, `[{"n":`)
}

func TestRecordsOfLargeInputsAreStreamed(t *testing.T) {
	large := strings.Repeat(`{"pad":"`+strings.Repeat("x", 100_000)+`"}`, 50)
	r := mergingRecords(t, jsonReader(), avroWriter(), props{"min-records": 101})
	got := r.Put(large).Put(large).Put(`{"n":1}`).Run().One("merged")
	equal(t, got.Attributes["record.count"], "101")
	equal(t, strings.HasSuffix(fromAvro(t, got), `{"pad":null,"n":1}`), true)
}

// flakyWriter is down at the given calls.
type flakyWriter struct {
	record.WriterService
	calls int
	down  map[int]bool
}

func (w *flakyWriter) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	if w.calls++; w.down[w.calls] {
		return nil, sdk.Transient(errors.New("the registry is down"))
	}
	return w.WriterService.NewWriter(ctx, out)
}

func TestBinsAreRightAfterACallThatWasUndone(t *testing.T) {
	const keys, each = 7, 400 // several batches, so that bins are open when a call fails
	writer := &flakyWriter{WriterService: formattest.Service[records.JsonRecordSetWriter](t), down: map[int]bool{1: true, 12: true, 13: true, 25: true}}
	r := mergingRecords(t, jsonReader(), writer, props{"correlation-attribute-name": "k", "max.bin.count": keys, "min-records": 100, "max-records": 100})
	for n := range keys * each {
		r.Put(fmt.Sprintf(`{"n":%d}`, n/keys), "k", fmt.Sprint(n%keys))
	}
	next := map[string]int{}
	for _, f := range r.Run().Want("failure").Files("merged") {
		var want []string
		for range 100 {
			want = append(want, fmt.Sprintf(`{"n":%d}`, next[f.Attributes["k"]]))
			next[f.Attributes["k"]]++
		}
		equal(t, f.Content, "["+strings.Join(want, ",")+"]")
	}
	equal(t, fmt.Sprint(next), "map[0:400 1:400 2:400 3:400 4:400 5:400 6:400]")
}

func TestABadRecordCanFailItsFlowFileBeforeTheMerge(t *testing.T) {
	const bad = `{"n":2}` + "\n" + `{"n":oops}`
	r := mergingRecords(t, jsonReader(), jsonWriter(), props{"Failure Scope": "flowfile"})
	r.Put(`{"n":1}`).Put(bad).Put(`{"n":3}`).Run().Want("merged", `[{"n":1},{"n":3}]`).Want("failure", bad)
}
