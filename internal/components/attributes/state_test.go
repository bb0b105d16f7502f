package attributes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/attributes"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestACountNeitherSkipsNorRepeatsAcrossCrashesAndFailures(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[attributes.UpdateAttribute](), sdktest.Props{
		"Store State": "Store state locally", "Stateful Variables Initial Value": "0",
		"count": "${getStateValue('count'):plus(1)}", "day": "${day:toDate('yyyy')}",
	})
	r.Put("a").Put("bad", "day", "soon").Put("b").Run(sdktest.CrashBeforeCommit)
	r.Run(sdktest.CrashAfterCommit)

	var counts []string
	for _, f := range r.Put("c").Run().Want("success", "a", "b", "c").Files("success") {
		counts = append(counts, f.Attributes["count"])
	}
	if want := []string{"1", "2", "3"}; !slices.Equal(counts, want) {
		t.Errorf("counts = %q, want %q", counts, want)
	}
}

func TestSeekSetsOneValueBeforeTheFirstFlowFile(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[attributes.UpdateAttribute](), sdktest.Props{
		"Store State": "Store state locally", "Stateful Variables Initial Value": "0", "Advanced Rules Policy": "use-clone",
		"count": "${getStateValue('count'):plus(1)}", "Rule all, set list": "${getStateValue('list')},c",
	})
	for _, to := range []string{"count=41", "list=a=1,b"} {
		if _, err := r.Seek(to); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := r.Seek("counts=1"); err == nil || !strings.HasSuffix(err.Error(), "count, list") {
		t.Errorf("a wrong name gave %v", err)
	}
	if got := r.Restart().Put("a").Run().One("success").Attributes; got["count"] != "42" || got["list"] != "a=1,b,c" {
		t.Errorf("attributes = %q", got)
	}
}

func TestARuleDeletesInPlaceOfTheProcessor(t *testing.T) {
	r := sdktest.Start(t, sdk.Transform[attributes.UpdateAttribute](), sdktest.Props{
		"Advanced Rules Policy": "use-original", "Delete Attributes Expression": "a",
		"Rule some, when": "${doomed:isEmpty():not()}", "Rule some, delete": "${doomed}",
	})
	files := r.Put("", "a", "1", "b", "2").Put("", "a", "1", "b", "2", "doomed", "b").Run().Files("success")
	if got := files[0].Attributes["a"] + files[0].Attributes["b"] + "|" + files[1].Attributes["a"] + files[1].Attributes["b"]; got != "2|1" {
		t.Errorf("left %q, want 2|1", got)
	}
}
