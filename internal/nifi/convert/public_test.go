package convert

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/nifi/format"
)

func eachGroup(g *nifi.Group, visit func(*nifi.Group)) {
	visit(g)
	for i := range g.Groups {
		eachGroup(&g.Groups[i], visit)
	}
}

// The public flows lie beside the repository. They are only converted: some would run commands or delete files.
func TestPublicFlows(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/nifi-flows/*--*")
	if len(files) == 0 {
		t.Skip("the public flows are absent")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			from, err := format.Read(data)
			if err != nil {
				t.Fatal(err)
			}
			const secret = "planted-secret"
			plant := func(c *nifi.Component) {
				for i, p := range c.Properties {
					if p.Sensitive && !strings.Contains(p.Value, "#{") {
						c.Properties[i] = nifi.Property{Name: p.Name, Value: secret, Sensitive: true}
					}
				}
			}
			c := convert(t, from)
			parts := flow.Parts(c.Flow)
			eachGroup(&from.Root, func(g *nifi.Group) {
				for _, p := range g.Processors {
					if parts[c.Paths[p.ID]].Kind != flow.KindProcessor {
						t.Errorf("processor %q is lost", p.Name)
					}
				}
				slices.Reverse(g.Processors)
				slices.Reverse(g.Connections)
				slices.Reverse(g.Services)
				slices.Reverse(g.Funnels)
				slices.Reverse(g.Groups)
			})
			if reversed, err := Flow(from, Options{Catalog: builtins()}); err != nil || string(flow.Marshal(reversed.Flow)) != c.yaml {
				t.Errorf("the order of the file's lists changes the result (%v)", err)
			}

			eachGroup(&from.Root, func(g *nifi.Group) {
				for i := range g.Processors {
					plant(&g.Processors[i].Component)
				}
				for i := range g.Services {
					plant(&g.Services[i])
				}
			})
			convert(t, from).lacks(secret)
		})
	}
}
