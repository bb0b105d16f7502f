package cli

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/control"
	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flowtest"
	"github.com/weirflow/weir/internal/progress"
)

// Users' scripts read these fields. A list may grow, and must never shrink.
func TestJSONKeepsItsFields(t *testing.T) {
	for kind, want := range map[reflect.Type]string{
		reflect.TypeFor[control.Status](): "flow revision time running started paused trouble bottleneck steps queues errors " +
			"memory diskUsed diskFree checkpoints pid",
		reflect.TypeFor[engine.StepStatus](): "id name type source condition detail lag queued in out bytesIn bytesOut failed " +
			"busyNanos lastError lastErrorTime counters",
		reflect.TypeFor[engine.QueueStatus]():   "from relationship to count bytes limit size full",
		reflect.TypeFor[engine.StateValue]():    "step name key version value",
		reflect.TypeFor[progress.Summary]():     "flow outcome seconds steps queued errors",
		reflect.TypeFor[progress.StepSummary](): "id type in out records failed queued counters",
		reflect.TypeFor[control.Entry]():        "id time step relationship reason origin records size attributes",
		reflect.TypeFor[control.Origin]():       "stream partition offset key keyBase64",
		reflect.TypeFor[verdict]():              "file valid problems connections",
		reflect.TypeFor[flow.Problem]():         "file line part message warning",
		reflect.TypeFor[flowtest.Result]():      "file line name passed failures",
		reflect.TypeFor[flowtest.Failure]():     "line message diff",
		reflect.TypeFor[connection]():           "part ok error",
	} {
		var has []string
		for _, field := range reflect.VisibleFields(kind) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			has = append(has, name)
		}
		for name := range strings.FieldsSeq(want) {
			if !slices.Contains(has, name) {
				t.Errorf("%s has lost %q", kind, name)
			}
		}
	}
}
