package attributes_test

import (
	"slices"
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
