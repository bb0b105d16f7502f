package merge

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk/sdktest"
)

// putFragments reads each word as an identifier's letter and an index, then perhaps a slash and a count.
func putFragments(r *sdktest.Runner, words string) *sdktest.Runner {
	for word := range strings.FieldsSeq(words) {
		name, count, _ := strings.Cut(word, "/")
		r.Put(name, fragment.ID, strings.Trim(name[:1], "_"), fragment.Index, name[1:], fragment.Count, count)
	}
	return r
}

func TestFragmentsAreJoinedOnlyWhenTheyAreOneWhole(t *testing.T) {
	for words, want := range map[string]struct{ merged, failed, reason string }{
		"a10/3 b1/2 a9/3 b2/2 a2/3": {merged: "b1+b2 a2+a9+a10"},
		"a0 a1 a2/3":                {merged: "a0+a1+a2"},
		"a2/3 a0 a1":                {merged: "a0+a1+a2"},
		"a0/1 a0/1":                 {merged: "a0 a0"},
		"a0/2 a00/2 a1/2":           {"a0+a1", "a00", `fragment 0 of "a" came twice`},
		"a0/3 a2/3":                 {"", "a0 a2", `only 2 of the 3 fragments of "a" came before the input ended`},
		"a0 a1":                     {"", "a0 a1", "has a fragment.count"},
		"a0 a1 a2/2":                {"", "a0 a1 a2", `3 fragments of "a" came, and fragment.count is 2`},
		"a0/3 a1/2":                 {"", "a0 a1", "differ in fragment.count: 3 and 2"},
		"ax/1":                      {"", "ax", `fragment.index is "x"`},
		"a/1":                       {"", "a", "has no fragment.index"},
		"a0/0":                      {"", "a0", `fragment.count is "0"`},
		"_0/1":                      {"", "_0", "has no fragment.identifier"},
	} {
		result := putFragments(merging(t, plus, defragment), words).Run()
		result.Want("merged", strings.Fields(want.merged)...).Want("failure", strings.Fields(want.failed)...)
		for _, f := range result.Files("failure") {
			says(t, f.Reason, want.reason)
		}
	}
}

func TestFragmentsThatMustMakeWayFailWholeAndCanBeRetried(t *testing.T) {
	for setting, value := range map[string]string{"Max Bin Age": "30 sec", "Maximum Number of Bins": "1", "Maximum Bin Memory": "1 KB"} {
		synctest.Test(t, func(t *testing.T) {
			r := merging(t, plus, defragment, props{setting: value})
			live := putFragments(r, "a0/2 b0/2").Go()
			says(t, live.Await(atLeast(1, "failure")).Files("failure")[0].Reason, setting)
			must(live.Stop())
			putFragments(r.RetryFailures(), "a1/2 b1/2").Configure(plus, defragment).Run().Want("merged", "a0+a1", "b0+b1").Want("failure")
		})
	}
}

func TestAFragmentThatCannotBeMergedFailsItsWhole(t *testing.T) {
	r := merging(t, defragment, props{"Merge Format": "ZIP"})
	for _, index := range []string{"0", "1"} {
		r.Put(index, fragment.ID, "a", fragment.Index, index, fragment.Count, "2", "filename", "same")
	}
	says(t, r.Run().Want("merged").Want("failure", "0", "1").Files("failure")[0].Reason, "fragment 1 cannot be merged")
}
