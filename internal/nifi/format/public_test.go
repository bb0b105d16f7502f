package format

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func eachGroup(g *nifi.Group, visit func(*nifi.Group)) {
	visit(g)
	for i := range g.Groups {
		eachGroup(&g.Groups[i], visit)
	}
}

// The public flows lie beside the repository, with the number of processors in each.
func TestPublicFlowsAreReadWhole(t *testing.T) {
	const folder = "../../../../shared/nifi-flows"
	sources, err := os.ReadFile(filepath.Join(folder, "SOURCES.tsv"))
	if err != nil {
		t.Skip("the public flows are absent")
	}
	rows := strings.Split(strings.TrimSpace(string(sources)), "\n")
	column := slices.Index(strings.Split(rows[0], "\t"), "processors")
	for _, row := range rows[1:] {
		cells := strings.Split(row, "\t")
		data, err := os.ReadFile(filepath.Join(folder, cells[0]))
		if err != nil {
			t.Fatal(err)
		}
		f, err := Read(data)
		if err != nil || !Is(data) {
			t.Errorf("%s: Is = %v, error %v", cells[0], Is(data), err)
			continue
		}
		processors, ends := 0, map[string]bool{}
		eachGroup(&f.Root, func(g *nifi.Group) {
			processors += len(g.Processors)
			for _, p := range g.Processors {
				ends[p.ID] = true
			}
			for _, p := range g.Funnels {
				ends[p.ID] = true
			}
			ports := slices.Concat(g.Inputs, g.Outputs)
			for _, r := range g.Remotes {
				ports = slices.Concat(ports, r.Inputs, r.Outputs)
			}
			for _, p := range ports {
				ends[p.ID] = true
			}
		})
		if strconv.Itoa(processors) != cells[column] {
			t.Errorf("%s: %d processors, want %s", cells[0], processors, cells[column])
		}
		eachGroup(&f.Root, func(g *nifi.Group) {
			for _, c := range g.Connections {
				if !ends[c.From] || !ends[c.To] {
					t.Errorf("%s: connection %s has an end that is not in the flow", cells[0], c.ID)
				}
			}
		})
		t.Logf("%s: %s of %s, extras %v", cells[0], f.Format, f.Version, f.Extras)
	}
}
