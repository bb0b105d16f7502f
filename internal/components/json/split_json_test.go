package json_test

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var splitJSON = sdk.Transform[json.SplitJson]()

func splitAt(path string) sdktest.Props { return sdktest.Props{"JsonPath Expression": path} }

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
			if skipped := r.Counter(sdk.CountTombstonesSkipped); skipped != c.skipped {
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
