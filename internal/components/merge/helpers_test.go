package merge

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

var (
	plus       = props{"Delimiter Strategy": "Text", "Demarcator": "+"}
	defragment = props{"Merge Strategy": "Defragment"}
)

func merging(t testing.TB, settings ...sdktest.Setting) *sdktest.Runner {
	t.Helper()
	return sdktest.Start(t, sdk.Processor[MergeContent](), settings...)
}

// putAll gives each word a FlowFile, with its first letter in the attribute k.
func putAll(r *sdktest.Runner, words string) *sdktest.Runner {
	for word := range strings.FieldsSeq(words) {
		r.Put(word, "k", word[:1])
	}
	return r
}

// merges lists each merged FlowFile's content and reason.
func merges(result *sdktest.Result) string {
	var all []string
	for _, f := range result.Files("merged") {
		all = append(all, f.Content+" "+f.Attributes[attrReason]+f.Attributes[attrCompletionReason])
	}
	return strings.Join(all, ", ")
}

func atLeast(count int, relationship string) func(*sdktest.Result) bool {
	return func(r *sdktest.Result) bool { return len(r.Files(relationship)) >= count }
}

func origin(offset int) record.Origin {
	return record.Origin{Stream: "readings", Partition: 3, Offset: int64(offset), Key: fmt.Append(nil, "key", offset)}
}

func message(content string, offset int) sdktest.File {
	return sdktest.File{Content: content, Origins: []record.Origin{origin(offset)}}
}

func tombstone(offset int) sdktest.File {
	f := message("", offset)
	f.Origins[0].Delete = true
	return f
}

// offsets lists a sidecar, with an x after each tombstone.
func offsets(f sdktest.File) string {
	var all []string
	for _, origin := range f.Origins {
		all = append(all, fmt.Sprint(origin.Offset, map[bool]string{true: "x"}[origin.Delete]))
	}
	return strings.Join(all, " ")
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.600v\nwant %.600v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func says(t testing.TB, text any, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(text), words) {
		t.Errorf("want %q in: %.600s", words, fmt.Sprint(text))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
