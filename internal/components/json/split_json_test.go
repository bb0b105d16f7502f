package json_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func splitAt(path string) sdktest.Props { return sdktest.Props{"JsonPath Expression": path} }

func TestSplitJsonPieces(t *testing.T) {
	const mixed = `[ {"n": 1.10}, "a\"b", 9007199254740993, null, [ ] ]`
	for _, c := range []struct {
		path, null, in string
		want           []string
	}{
		{"$.*", "empty string", mixed, []string{`{"n":1.10}`, `a"b`, "9007199254740993", "", "[]"}},
		{"$", "the string 'null'", mixed, []string{`{"n":1.10}`, `a"b`, "9007199254740993", "null", "[]"}},
		{"$.*", "empty string", `{"a":1,"b":[2]}`, []string{"1", "[2]"}},
		{"$.l[?(@ > 1)]", "empty string", `{"l":[1,2,3]}`, []string{"2", "3"}},
		{"$.l", "empty string", `{"l":[]}`, nil},
	} {
		r := sdktest.Start(t, splitJSON, splitAt(c.path), sdktest.Props{"Null Value Representation": c.null})
		result := r.Put(c.in).Run().Want("split", c.want...).Want("original", c.in)
		wantAttributes(t, result.One("original"), attributes{"fragment.count": strconv.Itoa(len(c.want))})
	}
}

func TestSplitJsonFailures(t *testing.T) {
	runCases(t, splitJSON, []transformCase{
		{name: "not found", props: splitAt("$.l"), in: `{}`, route: "failure", reason: "path not found: $.l"},
		{name: "not an array", props: splitAt("$.l"), in: `{"l":{}}`, route: "failure", reason: "$.l is an object"},
		{name: "JSON lines", props: splitAt("$.*"), in: "{\"a\":1}\n{\"a\":2}", route: "failure", reason: "line 2"},
		{name: "empty", props: splitAt("$.*"), route: "failure", reason: "empty", sets: attributes{"fragment.count": unset}},
	})
}

func TestSplitJsonAttributes(t *testing.T) {
	result := sdktest.Start(t, splitJSON, splitAt("$")).
		Put("[1,2]", "filename", "a.json", "kept", "yes").
		Put("[3]", "filename", "b.json", "segment.original.filename", "b.zip", "fragment.index", "7").
		Run().Want("split", "1", "2", "3").Want("original", "[1,2]", "[3]")
	pieces, originals := result.Files("split"), result.Files("original")

	id := originals[0].Attributes["fragment.identifier"]
	if id == "" || id == originals[1].Attributes["fragment.identifier"] {
		t.Errorf("fragment.identifier %q is not unique", id)
	}
	for i, piece := range pieces[:2] {
		wantAttributes(t, piece, attributes{
			"fragment.identifier": id, "fragment.index": strconv.Itoa(i), "fragment.count": "2",
			"segment.original.filename": "a.json", "filename": "a.json", "kept": "yes",
		})
	}
	wantAttributes(t, pieces[2], attributes{"fragment.index": "0", "segment.original.filename": "b.json"})
	wantAttributes(t, originals[0], attributes{"fragment.index": unset, "segment.original.filename": unset})
	wantAttributes(t, originals[1], attributes{"fragment.index": "7", "segment.original.filename": "b.zip"})
}

func TestSplitJsonGivesEachPieceItsRecordsOrigin(t *testing.T) {
	const two = `[{"l":[1,2]},{"l":[3]}]`
	// An offset below zero stands for a tombstone, and 0 for a piece with no origin.
	for _, c := range []struct {
		name, path, in string
		offsets, want  []int64
		skipped        int64
	}{
		{"records", "$.*", two, []int64{10, 11}, []int64{10, 11}, 0},
		{"among tombstones", "$", two, []int64{-9, 10, -11, 12}, []int64{10, 12}, 2},
		{"some, out of order", "$[1,0]", two, []int64{10, 11}, []int64{11, 10}, 0},
		{"parts of records", "$[*].l[*]", two, []int64{10, 11}, []int64{10, 10, 11}, 0},
		{"one message", "$.l", `{"l":[1,2]}`, []int64{10}, []int64{10, 10}, 0},
		{"one message and a tombstone", "$.l", `{"l":[1,2]}`, []int64{10, -11}, []int64{10, 10}, 1},
		{"only a tombstone", "$.*", `[]`, []int64{-10}, nil, 1},
		{"a sidecar that does not match", "$.*", two, []int64{10, 11, 12}, []int64{0, 0}, 0},
		{"computed pieces", "$[*].l.length()", two, []int64{10, 11}, []int64{0, 0}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := sdktest.File{Content: c.in}
			for _, offset := range c.offsets {
				in.Origins = append(in.Origins, record.Origin{Stream: "orders", Offset: max(offset, -offset), Delete: offset < 0})
			}
			r := sdktest.Start(t, splitJSON, splitAt(c.path))
			result := r.PutFile(in).Run()

			var got []int64
			for _, piece := range result.Files("split") {
				if len(piece.Origins) == 0 {
					got = append(got, 0)
				}
				for _, origin := range piece.Origins {
					got = append(got, origin.Offset)
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("offsets = %v, want %v", got, c.want)
			}
			if skipped := r.Counter(sdk.TombstonesSkipped); skipped != c.skipped {
				t.Errorf("%d tombstones were counted, want %d", skipped, c.skipped)
			}
			if kept := len(result.One("original").Origins); kept != len(in.Origins) {
				t.Errorf("the original has %d origins, want %d", kept, len(in.Origins))
			}
		})
	}
}

func TestSplitJsonLosesAndRepeatsNothingInACrash(t *testing.T) {
	r := sdktest.Start(t, splitJSON, splitAt("$")).Put("[1,2,3]")
	r.Run(sdktest.CrashBeforeCommit).WantNothing()
	r.Run().Want("split", "1", "2", "3")
}
