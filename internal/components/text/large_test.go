package text_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/text"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var replaceText = sdk.Transform[text.ReplaceText]()

// Content this long is read in blocks, whose edges fall anywhere, even inside a CRLF.
func TestStreamedLinesAreChangedLikeShortOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for mode, chosen := range map[string]func(first, last bool) bool{
		"All":              func(_, _ bool) bool { return true },
		"First-Line":       func(first, _ bool) bool { return first },
		"Last-Line":        func(_, last bool) bool { return last },
		"Except-Last-Line": func(_, last bool) bool { return !last },
	} {
		r := sdktest.Start(t, replaceText, sdktest.Props{
			"Replacement Strategy": "Surround", "Text to Prepend": "<", "Text to Append": ">", "Line-by-Line Evaluation Mode": mode,
		})
		for round := range 8 {
			var in, want strings.Builder
			in.WriteString([]string{"", "\ufeff"}[round%2])
			const lines = 40_000
			for i := range lines {
				line, ending := strings.Repeat("ë", 1+random.IntN(2)), []string{"\n", "\r", "\r\n"}[random.IntN(3)]
				if i == lines-1 && round < 2 {
					ending = ""
				}
				in.WriteString(line + ending)
				if chosen(i == 0, i == lines-1) {
					line = "<" + line + ">"
				}
				want.WriteString(line + ending)
			}
			if r.Put(in.String()).Run().One("success").Content != want.String() {
				t.Errorf("%s, round %d: the text differs", mode, round)
			}
		}
	}
}

func TestAStreamedLineMayFillTheBufferAndNoMore(t *testing.T) {
	r := sdktest.Start(t, replaceText, sdktest.Props{"Search Value": "b", "Replacement Value": "c", "Maximum Buffer Size": "100 KB"})
	full := strings.Repeat("a", 100<<10-2) + "\r\n"
	r.Put("b\n"+full+"b").Run().Want("success", "c\n"+full+"c")

	failed := r.Put("b\na" + full + "b").Run().One("failure")
	if failed.Reason != "line 2 is longer than the Maximum Buffer Size of 100 KB" || failed.Content != "b\na"+full+"b" {
		t.Errorf("it failed with %d bytes, because %s", len(failed.Content), failed.Reason)
	}
}

func TestLargeContentInAnotherCharacterSetIsSurrounded(t *testing.T) {
	r := sdktest.Start(t, replaceText, sdktest.Props{
		"Replacement Strategy": "Surround", "Text to Prepend": "«", "Text to Append": "»",
		"Evaluation Mode": "Entire text", "Character Set": "ISO-8859-1",
	})
	large := strings.Repeat("caf\xe9\n", 1<<20)
	r.Put(large).Run().Want("success", "\xab"+large+"\xbb")
}

func TestAResultOfAbsurdSizeIsRefused(t *testing.T) {
	r := sdktest.Start(t, replaceText, sdktest.Props{"Search Value": "a", "Replacement Value": strings.Repeat("b", 10_000)})
	if reason := r.Put(strings.Repeat("a", 60_000)).Run().One("failure").Reason; !strings.Contains(reason, "longer than 256 MB") {
		t.Errorf("reason = %q", reason)
	}
}

func TestUnchangedContentKeepsTheOriginsOfItsRecords(t *testing.T) {
	in := sdktest.File{Content: "a\nb\n", Origins: []record.Origin{{Offset: 1}, {Offset: 2}}}
	got := sdktest.Start(t, replaceText, sdktest.Props{"Search Value": "c"}).PutFile(in).Run().One("success")
	if len(got.Origins) != 2 {
		t.Errorf("origins = %v", got.Origins)
	}
}

func TestNestedRepeatsNeedNoBacktracking(t *testing.T) {
	in := strings.Repeat("a", 5000) + "!"
	sdktest.Start(t, replaceText, sdktest.Props{"Search Value": "^(a+)+$"}).Put(in).Run().Want("success", in)
}

func TestARunawaySearchFailsOnlyItsFlowFile(t *testing.T) {
	testserver.Slow(t)
	r := sdktest.Start(t, replaceText, sdktest.Props{"Search Value": `^(a+)+\1$`, "Replacement Value": "x"})
	result := r.Put(strings.Repeat("a", 64)+"!").Put("aa").Run().Want("success", "x")
	if reason := result.One("failure").Reason; !strings.Contains(reason, "the search took longer than the limit") {
		t.Errorf("reason = %q", reason)
	}
}
