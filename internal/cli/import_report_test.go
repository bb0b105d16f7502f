package cli

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func TestTheReportRecallsPositionsBeforeItSaysToRun(t *testing.T) {
	for _, positions := range [][]nifi.Position{nil, {{Component: "list"}}} {
		var p page
		(&importation{app: &app{self: "weir"}}).nextSteps(&p, imported{Report: nifi.Report{Positions: positions}, File: "a.yaml"})
		before, _, saysToRun := strings.Cut(p.String(), "weir run a.yaml")
		if !saysToRun || strings.Contains(before, "see to the positions") != (positions != nil) {
			t.Errorf("with %d positions:\n%s", len(positions), p.String())
		}
	}
}
