package migrate

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/nifi"
)

var builtins = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.New(builtin.Components()...)
	if err != nil {
		panic(err)
	}
	return c
})

// component has a class after "org.apache.nifi.", unless that starts with "=". Each property is KEY=VALUE, or a bare key
// for one that is unset.
func component(class, version string, properties ...string) *nifi.Component {
	c := &nifi.Component{Class: apache + class, Bundle: nifi.Bundle{Group: "org.apache.nifi", Version: version}}
	if whole, ok := strings.CutPrefix(class, "="); ok {
		c.Class = whole
	}
	for _, p := range properties {
		name, value, set := strings.Cut(p, "=")
		c.Properties = append(c.Properties, nifi.Property{Name: name, Value: value, Unset: !set})
	}
	return c
}

func migrated(c *nifi.Component) Result {
	parameters := strings.NewReplacer("#{plain}", "PLAINTEXT", "#{groovy}", "Groovy", "#{marks}", "[HH]")
	return Component(c, Source{Catalog: builtins(), Flow: &nifi.Flow{}, HasInput: true, Resolve: parameters.Replace})
}

func pairs(properties []nifi.Property) (all []string) {
	for _, p := range properties {
		all = append(all, p.Name+"="+p.Value)
	}
	return all
}

func propertiesOf(findings []nifi.Finding) string {
	var names []string
	for _, f := range findings {
		if f.Property != "" {
			names = append(names, f.Property)
		}
	}
	return strings.Join(names, ",")
}

func wantProperties(t *testing.T, r Result, want ...string) {
	t.Helper()
	if got := pairs(r.Properties); !slices.Equal(got, want) {
		t.Errorf("properties:\n got %q\nwant %q", got, want)
	}
}

// problems are what Weir says of the result, apart from what is missing and the services, which no test here gives.
func problems(r Result) (all []string) {
	config := decl.Config{Parameters: map[string]string{"plain": "PLAINTEXT"}}
	for _, p := range r.Properties {
		if !p.Service {
			config.Properties = append(config.Properties, decl.Value{Name: p.Name, Text: p.Value})
		}
	}
	_, found := r.Declared.Build(config, nil)
	for _, p := range found {
		if !strings.HasPrefix(p.Message, "is required") {
			all = append(all, p.Error())
		}
	}
	return all
}
