package json

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/shape"
	"github.com/weirflow/weir/sdk/record"
)

func randomObject(random *rand.Rand) []byte {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	text := "{"
	for i := range random.IntN(5) {
		if i > 0 {
			text += pick(",", ",", ",", ", ", "\n,")
		}
		text += pick(`"a"`, `"b"`, `"ab"`, `"\u0061"`, `"old"`, `"é\""`, `""`) + pick(":", ":", " : ") +
			pick("1", "-2", "1.50", "1e3", `"7"`, `"x\n"`, "null", "true", "[1]", `["s"]`, `{"a":1}`, `{"b":null}`)
	}
	damaged := []byte(text + pick("}", " }"))
	if at := 1 + random.IntN(10*len(damaged)); at < len(damaged) {
		damaged[at] = pick(",", "}", `"`, ":", " ")[0]
	}
	return damaged
}

var declaredSchemas = []*record.Schema{nil, nil, {}, {Fields: []record.Field{
	{Name: "a", Aliases: []string{"old", "b"}, Type: record.Type{Kind: record.KindInt}},
	{Name: "b", Type: record.Type{Kind: record.KindString}, Default: record.String("none")},
}}}

// checkSeasoned holds a builder and a writer that have seen other records to what the plain ways give.
func checkSeasoned(t *testing.T, seasoned *builder, written layouts, object []byte) {
	style := new(convert.JSONStyle)
	n := seasoned.build(object)

	plain := builder{options: seasoned.options, shapes: seasoned.shapes, text: object}
	var want record.Record
	var err, misfit error
	if want.Schema, want.Values, err = plain.object(1); err == nil && seasoned.declared != nil {
		want, misfit = plain.options.Formats.Conform(want, seasoned.declared, make([]record.Value, len(seasoned.declared.Fields)))
	}
	if fmt.Sprint(seasoned.err, seasoned.misfit) != fmt.Sprint(err, misfit) {
		t.Fatalf("%s: got %v, %v; want %v, %v", object, seasoned.err, seasoned.misfit, err, misfit)
	} else if err != nil || misfit != nil {
		return
	}
	got := seasoned.built
	wantText, wantErr := style.AppendRecord([]byte("["), &want)
	gotText, _, err := written.appendRecord([]byte("["), style, &got)
	if n != plain.pos || fmt.Sprint(err) != fmt.Sprint(wantErr) || string(gotText) != string(wantText) || !convert.EqualRecords(&got, &want) {
		t.Fatalf("%s: got %s (%v), want %s", object, gotText, err, wantText)
	}
	for i, v := range got.Values {
		if !convert.Fits(v, &got.Schema.Fields[i].Type) || v.Missing() != want.Values[i].Missing() {
			t.Fatalf("%s: value %d does not fit its schema", object, i)
		}
	}
	if again := (builder{options: seasoned.options, shapes: seasoned.shapes}); got.JSON != nil {
		if again.build(got.JSON); !convert.EqualRecords(&got, &again.built) {
			t.Fatalf("%s was kept as the text of %s", got.JSON, gotText)
		}
	}
}

func TestWhatWasSeenBeforeChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	seasoned, written := &builder{options: new(testOptions()), shapes: shape.NewCache()}, layouts{}
	for range 30_000 {
		seasoned.declared = declaredSchemas[random.IntN(len(declaredSchemas))]
		checkSeasoned(t, seasoned, written, randomObject(random))
	}
}

// FuzzSeasoned gives one builder an object on each line, twice, under the schemas that the bits of choices name.
func FuzzSeasoned(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, seed := range seeds {
		f.Add(bytes.Join([][]byte{randomObject(random), []byte(seed), randomObject(random), randomObject(random)}, []byte("\n")), random.Uint64())
	}
	f.Fuzz(func(t *testing.T, lines []byte, choices uint64) {
		seasoned, written := &builder{options: new(testOptions()), shapes: shape.NewCache()}, layouts{}
		for range 2 {
			for object := range bytes.Lines(lines) {
				if object[0] == '{' {
					seasoned.declared, choices = declaredSchemas[choices%4], choices/4
					checkSeasoned(t, seasoned, written, object)
				}
			}
		}
	})
}

func TestAFullVocabularyStartsAgain(t *testing.T) {
	b := builder{options: &ReadOptions{MaxRecordBytes: 1 << 24, MaxStringBytes: 1 << 20}, shapes: shape.NewCache()}
	last := &record.Schema{Fields: []record.Field{{Name: "last", Type: record.Type{Kind: record.KindString}}}}
	for n, fields := range []int{3000, 3000, 3000, 20_000, 20_000, 1} {
		var text strings.Builder
		for i := range fields {
			fmt.Fprintf(&text, `"%d of %d":0,`, i, n)
		}
		want, count := record.Int(int64(n)), fields+1
		if b.declared = nil; n == 4 {
			b.declared, want, count = last, record.String("4"), 1
		}
		b.build(fmt.Appendf(nil, `{%s"last":%d}`, text.String(), n))
		if got, _ := b.built.Get("last"); b.err != nil || len(b.built.Values) != count || !convert.Equal(got, want) {
			t.Fatalf("record %d has %d values: %v", n, len(b.built.Values), b.err)
		}
		if b.vocabulary.bytes > 2*maxVocabularyBytes {
			t.Fatalf("the vocabulary has grown to %d bytes", b.vocabulary.bytes)
		}
	}
}
