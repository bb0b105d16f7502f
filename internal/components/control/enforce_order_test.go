package control

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func ordered(t *testing.T, more ...string) *rig {
	return newRig(t, sdk.Processor[EnforceOrder](), "success,overtook,skipped,wait",
		append(more, "Group Identifier", "${group}", "Order Attribute", "n", "Wait Timeout", "1 min", "Inactive Timeout", "5 min")...)
}

// The fake clock moves only while all rest, so a wait that spun would never end.
func TestEarlyFlowFilesWaitTheirTurn(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		length time.Duration
		want   string
	}{
		"until the one before comes":      {"a2 a1 +5s b0 +5s a0", time.Hour, "b0@5s a0@10s a1@10s a2@10s"},
		"or their time is up":             {"a0 +1s a3 +30s a2 +1m a4 +1s a1", time.Hour, "a0@0s a2:overtook@1m1s a3@1m1s a4@1m31s a1:skipped@1m32s"},
		"or no more can come":             {"a0 +1s a3 a2", 0, "a0@0s a2:overtook@1s a3@1s"},
		"an inactive group starts afresh": {"a0 +4m a0 +2m a0", time.Hour, "a0@0s a0:skipped@4m0s a0@6m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { equal(t, inAnyOrder(ordered(t).run(c.script, c.length)), inAnyOrder(c.want)) })
		})
	}
}

// inAnyOrder allows for the sink taking from several queues.
func inAnyOrder(words string) string { return fmt.Sprint(slices.Sorted(strings.FieldsSeq(words))) }

func TestAnyShuffleComesOutInOrder(t *testing.T) {
	for seed, batch := range []string{"1", "7", "1000"} {
		synctest.Test(t, func(t *testing.T) {
			var script []string
			for _, i := range rand.New(rand.NewPCG(uint64(seed), 0)).Perm(300) {
				script = append(script, fmt.Sprintf("%c%d", 'a'+i%3, i/3))
			}
			next := map[byte]int{}
			for got := range strings.FieldsSeq(ordered(t, "Batch Count", batch).run(strings.Join(script, " "), 0)) {
				equal(t, got, fmt.Sprintf("%c%d@0s", got[0], next[got[0]]))
				next[got[0]]++
			}
			equal(t, fmt.Sprint(next), "map[97:100 98:100 99:100]")
		})
	}
}

func TestAGroupsPlaceOutlastsACrash(t *testing.T) {
	r := sdktest.Start(t, sdk.Processor[EnforceOrder](), sdktest.Props{"Group Identifier": "all", "Order Attribute": "n"})
	r.Put("0", "n", "0").Run().Want("success", "0")
	r.Put("2", "n", "2").Put("1", "n", "1").Run(sdktest.CrashBeforeCommit).WantNothing()
	r.Put("again", "n", "0").Run().Want("success", "1", "2").Want("skipped", "again")
}

func TestEachVerdictIsInTheAttributes(t *testing.T) {
	r := sdktest.Start(t, sdk.Processor[EnforceOrder](), sdktest.Props{
		"Group Identifier": "${g}", "Order Attribute": "n", "Initial Order": "${first}", "Maximum Order": "${last}",
	})
	r.Put("first", "g", "a", "n", "5", "first", "5", "last", "9").Put("early", "g", "a", "n", "8").Put("late", "g", "a", "n", "5")
	result := r.Put("", "n", "1").Put("", "g", "a").Put("", "g", "a", "n", "x").Put("", "g", "a", "n", "10").Put("", "g", "b", "n", "1").Run()
	for name, expected := range map[string]string{"success": "", "wait": "6", "skipped": "6"} {
		attributes := result.One(name).Attributes
		equal(t, fmt.Sprint(attributes[attrResult], attributes[attrExpected], attributes[attrStartedAt] != ""), fmt.Sprint(name, expected, true))
	}
	equal(t, result.One("skipped").Attributes[attrDetail], "its order is 5, and the group has reached 6")
	for i, want := range []string{"Group Identifier is empty", "is not set", "not a whole number", "above the maximum, 9", "Initial Order"} {
		if failed := result.Files("failure")[i]; !strings.Contains(failed.Reason, want) || !strings.Contains(failed.Attributes[attrDetail], want) {
			t.Errorf("failure %d is %q, which should say %q", i, failed.Reason, want)
		}
	}
}

func TestSeekSetsTheNumberThatAGroupExpects(t *testing.T) {
	r := sdktest.Start(t, sdk.Processor[EnforceOrder](), sdktest.Props{"Group Identifier": "${group}", "Order Attribute": "n"})
	if _, err := r.Seek("a=b=7"); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Seek("7"); err == nil {
		t.Error("a number without a group was taken")
	}
	r.Restart().Put("six", "group", "a=b", "n", "6").Put("seven", "group", "a=b", "n", "7").Run().Want("skipped", "six").Want("success", "seven")
}
