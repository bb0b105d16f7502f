package text_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	splitText   = sdk.Transform[text.SplitText]()
	routeText   = sdk.Transform[text.RouteText]()
	extractText = sdk.Transform[text.ExtractText]()
)

// longText has more bytes than stay in memory, lines longer than any buffer, and a CRLF across a block's edge.
func longText() (lines []string) {
	random := rand.New(rand.NewPCG(3, 4))
	lines = []string{"0" + strings.Repeat("h", 256<<10-2) + "\r\n", "1" + strings.Repeat("x", 700<<10) + "\r"}
	for size := 0; size < 5<<20; size += len(lines[len(lines)-1]) {
		lines = append(lines, strconv.Itoa(random.IntN(7))+strings.Repeat("ë", random.IntN(90))+[]string{"\n", "\r", "\r\n"}[random.IntN(3)])
	}
	return append(lines, "3 has no ending")
}

func contents(files []sdktest.File) (all []string) {
	for _, f := range files {
		all = append(all, f.Content)
	}
	return all
}

func TestLongTextIsSplitAtItsLines(t *testing.T) {
	lines := longText()
	for headerLines := range 2 {
		var want []string
		for body := range slices.Chunk(lines[headerLines:], 9000) {
			want = append(want, strings.TrimRight(strings.Join(slices.Concat(lines[:headerLines], body), ""), "\r\n"))
		}
		r := sdktest.Start(t, splitText, sdktest.Props{"Line Split Count": "9000", "Header Line Count": strconv.Itoa(headerLines)})
		if got := contents(r.Put(strings.Join(lines, "")).Run().Files("splits")); !slices.Equal(got, want) {
			t.Errorf("with %d header lines, the %d pieces differ from the %d wanted", headerLines, len(got), len(want))
		}
	}
}

func TestPiecesJoinToTheTextAndKeepTheirLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	endings := regexp.MustCompile(`\r\n|\r|\n|.$`)
	r := sdktest.Start(t, splitText, sdktest.Props{"Line Split Count": "3", "Maximum Fragment Size": "6 B", "Remove Trailing Newlines": "false"})
	var all strings.Builder
	for range 200 {
		in := make([]byte, random.IntN(30))
		for i := range in {
			in[i] = "aaa\r\n"[random.IntN(5)]
		}
		all.Write(in)
		r.Put(string(in))
	}
	pieces := contents(r.Run().Files("splits"))
	if strings.Join(pieces, "") != all.String() {
		t.Error("the pieces do not join to the texts")
	}
	for _, piece := range pieces {
		if lines := len(endings.FindAllString(piece, -1)); lines == 0 || lines > 3 || lines > 1 && len(piece) > 6 {
			t.Errorf("piece %q", piece)
		}
	}
}

func TestLongTextIsRoutedInOrder(t *testing.T) {
	lines, want := longText(), map[string][]string{}
	for _, line := range lines {
		want[line[:1]] = append(want[line[:1]], line)
	}
	r := sdktest.Start(t, routeText, sdktest.Props{"Matching Strategy": "Starts With", "Grouping Regular Expression": `(\d).*`, "threes": "3"})
	result := r.Put(strings.Join(lines, "")).Run()
	outputs := append(result.Files("unmatched"), result.One("threes"))
	if len(outputs) != len(want) {
		t.Fatalf("%d outputs", len(outputs))
	}
	for _, f := range outputs {
		if group := f.Attributes["RouteText.Group"]; f.Content != strings.Join(want[group], "") {
			t.Errorf("group %q differs", group)
		}
	}
}

func TestOnlyTheStartOfLongTextIsSearched(t *testing.T) {
	r := sdktest.Start(t, extractText, sdktest.Props{"id": `id=(\d+)`})
	filler := strings.Repeat(" ", 1<<20-len("id=12"))
	result := r.Put(filler + "id=123" + strings.Repeat(filler, 4)).Put(filler + "     id=1").Run()
	if got := result.One("matched").Attributes["id"]; got != "12" || len(result.Files("unmatched")) != 1 {
		t.Errorf("id = %q", got)
	}
}

func TestLinesKeepTheOriginsOfTheirRecordsAndTombstonesAreCounted(t *testing.T) {
	paired := sdktest.File{Content: "a\n\nb\na\n", Origins: []record.Origin{{Offset: 1}, {Offset: 2, Delete: true}, {Offset: 3}, {Offset: 4}}}
	unpaired := sdktest.File{Content: "a\na\na\n", Origins: []record.Origin{{Offset: 5}, {Offset: 6}}}
	oneMessage := sdktest.File{Content: "a\na\na\n", Origins: []record.Origin{{Offset: 7}}}
	for relationship, c := range map[string]struct {
		runner *sdktest.Runner
		want   string
	}{
		"splits": {sdktest.Start(t, splitText, sdktest.Props{"Line Split Count": "2"}), "[[1] [3 4] [] [] [7] [7]]"},
		"a":      {sdktest.Start(t, routeText, sdktest.Props{"Matching Strategy": "Equals", "a": "a"}), "[[1 4] [] [7]]"},
	} {
		var got [][]int64
		for _, f := range c.runner.PutFile(paired, unpaired, oneMessage).Run().Files(relationship) {
			var offsets []int64
			for _, origin := range f.Origins {
				offsets = append(offsets, origin.Offset)
			}
			got = append(got, offsets)
		}
		if skipped := c.runner.Counter(sdk.CountTombstonesSkipped); fmt.Sprint(got) != c.want || skipped != 1 {
			t.Errorf("%s: offsets %v, want %s; %d skipped", relationship, got, c.want, skipped)
		}
	}
}

func wantRefusal(t *testing.T, r *sdktest.Runner, content, relationship, reason string) {
	t.Helper()
	if failed := r.Put(content).Run().One(relationship); !strings.Contains(failed.Reason, reason) || failed.Content != content {
		t.Errorf("it failed with %d bytes, because %s", len(failed.Content), failed.Reason)
	}
}

func TestTooManyOutputsAreRefused(t *testing.T) {
	wantRefusal(t, sdktest.Start(t, splitText, sdktest.Props{"Line Split Count": "1"}),
		strings.Repeat("a\n", 2_000_001), "failure", "limit of 2000000 pieces")
	wantRefusal(t, sdktest.Start(t, extractText, sdktest.Props{"x": "(a)(b)", "Enable Repeating Capture Group": "true"}),
		strings.Repeat("ab", 50_001), "", "limit of 100000 groups")

	var numbers strings.Builder
	for i := range 100_001 {
		fmt.Fprintln(&numbers, i)
	}
	wantRefusal(t, sdktest.Start(t, routeText, sdktest.Props{"Matching Strategy": "Equals", "a": "a", "Grouping Regular Expression": "(.*)"}),
		numbers.String(), "", "line 100001: the lines fall into more than the limit of 100000 groups")
}

func TestALineOfAbsurdLengthIsNotRouted(t *testing.T) {
	testserver.Slow(t)
	wantRefusal(t, sdktest.Start(t, routeText, sdktest.Props{"Matching Strategy": "Equals", "a": "a"}),
		"a\n"+strings.Repeat("b", 129<<20), "", "line 2 is longer than the limit of 128 MB")
}
