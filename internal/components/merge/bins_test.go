package merge

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/store"
	"github.com/weirflow/weir/internal/store/storetest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestEachLimitClosesABinAndSaysSo(t *testing.T) {
	const check = "${k:equals('!')}"
	for name, c := range map[string]struct {
		props       props
		words, want string
	}{
		"defaults": {nil, "a b c", "a+b+c MIN_THRESHOLDS_REACHED"},
		"count":    {props{"Minimum Number of Entries": 2, "Maximum Number of Entries": 2}, "a b c", "a+b MAX_ENTRIES_THRESHOLD_REACHED, c END_OF_INPUT"},
		"least size": {props{"Minimum Group Size": "4 B", "Correlation Attribute Name": "k"}, "a1 b1 a2",
			"a1+a2 MIN_THRESHOLDS_REACHED, b1 END_OF_INPUT"},
		"most size, and nothing overtakes": {props{"Maximum Group Size": "4 B"}, "aaa bb c ddddd e",
			"aaa MAX_BYTES_THRESHOLD_REACHED, bb+c MAX_BYTES_THRESHOLD_REACHED, ddddd MAX_BYTES_THRESHOLD_REACHED, e MIN_THRESHOLDS_REACHED"},
		"bins, those with their minimum first": {props{"Correlation Attribute Name": "k", "Maximum number of Bins": 1, "Minimum Number of Entries": 2}, "a1 b1 c1 b2",
			"b1+b2 MIN_THRESHOLDS_REACHED, a1 BIN_MANAGER_FULL, c1 END_OF_INPUT"},
		"memory": {props{"Correlation Attribute Name": "k", "Maximum Bin Memory": "2 KB", "Minimum Number of Entries": 9}, "a1 b1 a2 b2",
			"a1+a2 MEMORY_LIMIT_REACHED, b1+b2 END_OF_INPUT"},
		"last in bin": {props{"Bin Termination Check": check}, "a ! b", "a+! BIN_TERMINATION_SIGNAL, b MIN_THRESHOLDS_REACHED"},
		"first in new bin": {props{"Bin Termination Check": check, "FlowFile Insertion Strategy": "First in New Bin"}, "! a ! b",
			"!+a BIN_TERMINATION_SIGNAL, !+b MIN_THRESHOLDS_REACHED"},
		"isolated": {props{"Bin Termination Check": check, "FlowFile Insertion Strategy": "Isolated"}, "a ! b",
			"a BIN_TERMINATION_SIGNAL, ! BIN_TERMINATION_SIGNAL, b MIN_THRESHOLDS_REACHED"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, merges(putAll(merging(t, plus, c.props), c.words).Run()), c.want) })
	}
}

func TestAnAttributeThatIsNotSetCorrelatesApartFromAnEmptyOne(t *testing.T) {
	r := merging(t, plus, props{"Correlation Attribute Name": "${by}"})
	r.Put("1", "by", "k").Put("2", "by", "k", "k", "").Put("3").Put("4", "by", "j", "j", "").Run().Want("merged", "1+3", "2+4")
}

func TestACheckThatGivesNoAnswerFailsItsFlowFileAlone(t *testing.T) {
	result := merging(t, plus, props{"Bin Termination Check": "${last}"}).Put("a", "last", "false").Put("b", "last", "soon").Put("c", "last", "true").Run()
	says(t, result.Want("merged", "a+c").One("failure").Reason, "Bin Termination Check")
}

func TestABinLeavesByItselfWhenItIsOldOrItsQueueIsDry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := merging(t, plus, props{"Correlation Attribute Name": "k", "Minimum Number of Entries": 2, "Max Bin Age": "30 sec"})
		live := putAll(r, "a1 b1 b2").Go()
		result := live.Await(atLeast(2, "merged"))
		equal(t, merges(result), "b1+b2 MIN_THRESHOLDS_REACHED, a1 TIMEOUT")
		equal(t, result.Files("merged")[0].Attributes[attrAge]+" "+result.Files("merged")[1].Attributes[attrAge], "10 30000")
	})
}

func TestBinsSurviveAStopAndACrash(t *testing.T) {
	r := merging(t, plus, props{"Correlation Attribute Name": "k", "Minimum Number of Entries": 3, "Maximum Number of Entries": 3})
	// The merge of the last three shows that those before them are in a bin.
	live := putAll(r, "a1 x1 x2 x3").Go()
	live.Await(atLeast(1, "merged")).Want("merged", "x1+x2+x3")
	must(live.Stop()).Want("merged")

	putAll(r, "a2 y1 y2 y3").Go().Await(atLeast(1, "merged"))
	got := merges(putAll(r.Restart(), "a3").Run())
	got = strings.TrimPrefix(got, "y1+y2+y3 MAX_ENTRIES_THRESHOLD_REACHED, ") // what was not yet saved is done again
	equal(t, got, "a1+a2+a3 MAX_ENTRIES_THRESHOLD_REACHED")
}

func TestAMergeIsSavedWholeOrNotAtAll(t *testing.T) {
	for _, crash := range []sdktest.Crash{sdktest.CrashBeforeCommit, sdktest.CrashAfterCommit} {
		r := putAll(merging(t, plus, props{"Minimum Number of Entries": 2, "Maximum Number of Entries": 2}), "a b c")
		r.Run(crash).WantNothing()
		r.Run().Want("merged", "a+b", "c").Want("original", "a", "b", "c")
	}
}

func TestEveryFlowFileLeavesOnceAndInTheOrderOfItsKey(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		most := rapid.IntRange(1, 6).Draw(rt, "most")
		r := merging(t, plus, props{
			"Correlation Attribute Name": "k", "Maximum Number of Entries": most, "Minimum Number of Entries": rapid.IntRange(1, most).Draw(rt, "least"),
			"Maximum Number of Bins": rapid.IntRange(1, 3).Draw(rt, "bins"), "Maximum Group Size": fmt.Sprint(rapid.IntRange(1, 20).Draw(rt, "size"), " B"),
			"Maximum Bin Memory": "3 KB",
		}, sdktest.Limit(3))
		want, got := map[byte]string{}, map[byte]string{}
		for i, key := range rapid.SliceOfN(rapid.ByteRange('a', 'd'), 0, 30).Draw(rt, "keys") {
			word := fmt.Sprintf("%c%d", key, i)
			want[key] += word + "+"
			putAll(r, word)
		}
		for _, f := range r.Run().Files("merged") {
			if got[f.Content[0]] += f.Content + "+"; strings.Count(f.Content, "+") >= most {
				rt.Errorf("%s has more than %d", f.Content, most)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			rt.Errorf("got %v, want %v", got, want)
		}
	})
}

// trickle sends its FlowFiles ten at a time, so that back pressure can stop it.
type trickle struct {
	Success sdk.Rel
	sent    int
}

func (s *trickle) Poll(_ context.Context, tx *sdk.Tx) error {
	for end := min(s.sent+10, 2000); s.sent < end; s.sent++ {
		tx.Receive("", []byte("x")).Route(s.Success)
	}
	return nil
}

type reporter struct {
	To chanSink `prop:"To"`
}

type chanSink interface{ report(string) }

type reports chan string

func (r reports) report(text string) { r <- text }

func (s *reporter) Send(_ context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		s.To.report(f.Get(attrCount) + " " + f.Get(attrReason))
	}
	return nil
}

// The run does not end when idle, so no flush can stand in for progress.
func TestQ1AMergeMayWaitForMoreThanItsQueueHolds(t *testing.T) {
	step := func(id string, c sdk.Component, properties ...decl.Value) plan.Step {
		return plan.Step{Unit: plan.Unit{ID: id, Component: decl.Handle(c).Component(), Config: decl.Config{Properties: properties}, Services: map[string]string{"to": "to"}}}
	}
	merged, disk := make(reports, 2), storetest.NewDisk(1)
	e := must(engine.Open(engine.Options{OpenStore: func() (store.Store, error) { return disk.Open() }}))
	defer func() { _ = e.Close() }()
	err := e.Apply(t.Context(), &plan.Plan{
		Steps: []plan.Step{
			step("in", sdk.Source[trickle]()),
			step("merge", sdk.Processor[MergeContent](), decl.Value{Name: "Minimum Number of Entries", Text: "1000"}),
			step("out", sdk.Sink[reporter](), decl.Value{Name: "To", Text: "to"}),
		},
		Services: []plan.Service{{Unit: plan.Unit{ID: "to"}, Provided: merged}},
		Connections: []plan.Connection{
			{From: "in", Relationship: "success", To: "merge", Limit: 100, Size: 100},
			{From: "merge", Relationship: "merged", To: "out", Limit: 100, Size: 1 << 20},
		},
	}, false)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	ended := make(chan error)
	go func() { ended <- e.Run(ctx, engine.RunOptions{}) }()
	for range 2 {
		select {
		case got := <-merged:
			equal(t, got, "1000 MAX_ENTRIES_THRESHOLD_REACHED")
		case <-ctx.Done():
			t.Error("the merge hangs")
		}
	}
	stop()
	equal(t, <-ended, nil)
}

func TestSettingsThatContradictEachOtherAreRefused(t *testing.T) {
	for want, settings := range map[string]props{
		`"Minimum Number of Entries" is 2000, which is more than "Maximum Number of Entries", 1000`: {"Minimum Number of Entries": 2000},
		`"Minimum Group Size" is 2 MB, which is more than "Maximum Group Size", 1 MB`:               {"Minimum Group Size": "2 MB", "Maximum Group Size": "1 MB"},
		"holds one FlowFile": {"Merge Format": formatPackageV1},
	} {
		_, err := sdktest.Check(sdk.Processor[MergeContent](), settings)
		says(t, err, want)
	}
}
