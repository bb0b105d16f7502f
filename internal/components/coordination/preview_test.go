package coordination

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/engine"
	"github.com/weirflow/weir/internal/plan"
)

func TestEachPreviewHasACacheOfItsOwn(t *testing.T) {
	for want, step := range map[string]plan.Unit{
		"non-duplicate duplicate": unit("d", "DetectDuplicate", "Cache Entry Identifier", "same"),
		"wait wait":               unit("w", "Wait", "Release Signal Identifier", "same", "Wait Mode", "keep"),
	} {
		for range 2 {
			var got []string
			result, err := engine.Preview(t.Context(), &plan.Plan{Steps: []plan.Step{{Unit: step}}}, engine.PreviewOptions{
				Inputs: make([]engine.Sample, 2), Log: slog.New(slog.DiscardHandler),
				Output: func(out engine.PreviewOutput) { got = append(got, out.Relationship) },
			})
			equal(t, err, nil)
			equal(t, result.Fault, nil)
			equal(t, strings.Join(got, " "), want)
		}
	}
}
