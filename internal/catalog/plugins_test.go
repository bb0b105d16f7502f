package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk"
)

type Pool struct{}

// from declares a component of a plug-in, from "PLUGIN VERSION NAME OLDER-NAME...".
func from(spec string) []*decl.Component {
	words := strings.Fields(spec)
	return []*decl.Component{{Plugin: &decl.Origin{Name: words[0], Version: words[1]}, Name: words[2], OlderNames: words[3:], Kind: decl.Transform}}
}

func admitted(t *testing.T, specs ...string) (c *catalog.Catalog, plugins catalog.Plugins) {
	t.Helper()
	c, err := catalog.New(sdk.Service[Pool](sdk.Was("OldPool")))
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range specs {
		if plugins, err = c.Admit(plugins, from(spec)); err != nil {
			t.Fatal(err)
		}
	}
	return c.With(func() catalog.Plugins { return plugins }), plugins
}

func TestANameFindsItsVersion(t *testing.T) {
	c, _ := admitted(t, "acme 1.9.0 Enrich", "acme 1.10.0 Enrich", "acme 1.10.0-rc.1 Enrich", "acme 1.2.0 Enrich",
		"acme 1.2.0 Shred", "acme 1.10.0 Erase Shred", "acme 1.2.0 OurPool com.acme.Pool")
	for written, want := range map[string]string{
		"Enrich":                  "Enrich 1.10.0",
		"Enrich@1.2.0":            "Enrich 1.2.0",
		"Enrich@1.10.0-rc.1":      "Enrich 1.10.0-rc.1",
		"com.acme.nifi.Enrich":    "Enrich 1.10.0",
		"com.acme.Enrich@1.9.0":   "Enrich 1.9.0",
		"Shred":                   "Erase 1.10.0",
		"Shred@1.2.0":             "Shred 1.2.0",
		"com.acme.Pool":           "OurPool 1.2.0",
		"Enrich@1.3.0":            `Enrich has no version "1.3.0"; the plug-in folder has 1.10.0, 1.10.0-rc.1, 1.9.0, 1.2.0`,
		"Enrich@":                 `Enrich has no version ""; the plug-in folder has 1.10.0, 1.10.0-rc.1, 1.9.0, 1.2.0`,
		"Enrih":                   `there is no component "Enrih"; did you mean "Enrich"?`,
		"Absent@1.0.0":            "no plug-in has a component \"Absent\"; `weir plugin list` shows those that load",
		"OldPool@1.0.0":           `Pool is built in, and has no versions; leave out "@1.0.0"`,
		"com.other.services.Pool": `there is no component "com.other.services.Pool"; did you mean "Pool"?`,
	} {
		found, err := c.Find(written)
		got := fmt.Sprint(err)
		if err == nil {
			got = found.Name + " " + found.Plugin.Version
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
	var listed []string
	for _, component := range c.All() {
		listed = append(listed, fmt.Sprint(component.Name, c.Versions(component)))
	}
	if want := []string{"Enrich[1.10.0 1.10.0-rc.1 1.9.0 1.2.0]", "Erase[1.10.0]", "OurPool[1.2.0]", "Pool[]"}; !slices.Equal(listed, want) {
		t.Errorf("listed %s", listed)
	}
	for written, want := range map[string]string{"Shred": "Erase", "com.acme.Enrich@1.9.0": "Enrich@1.9.0", "OldPool": "Pool"} {
		if got := catalog.Spelling(c.Lookup(written), written); got != want {
			t.Errorf("%s is spelt %s", written, got)
		}
	}
}

func TestAPluginTakesNoNameThatIsInUse(t *testing.T) {
	c, present := admitted(t, "acme 1.0.0 Enrich Augment")
	for spec, want := range map[string]string{
		"other 1.0.0 Pool":         "the built-in Pool",
		"other 1.0.0 Pool_2_6":     "the built-in Pool",
		"other 1.0.0 Fine OldPool": "the built-in Pool",
		"other 2.0.0 Enrich":       "the plug-in acme",
		"other 2.0.0 Augment":      "the plug-in acme",
		"acme 1.0.0 Fine Enrich":   "both Enrich and Fine",
	} {
		if _, err := c.Admit(present, from(spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	if c.Lookup("Fine") != nil {
		t.Error("a refused plug-in left a name behind")
	}
}

func TestAViewAsksForPluginsOnceAndOnlyIfItMust(t *testing.T) {
	c, plugins := admitted(t, "acme 1.0.0 Enrich")
	asked := 0
	live := c.With(func() catalog.Plugins { asked++; return plugins })
	now := live.Now()
	if now.Describe(now.Lookup("Pool"), nil); asked != 0 {
		t.Fatal("a built-in component had the plug-ins loaded")
	}
	first := now.Lookup("Enrich")
	plugins, _ = c.Admit(plugins, from("acme 2.0.0 Enrich"))
	if now.Lookup("Enrich") != first || live.Lookup("Enrich").Plugin.Version != "2.0.0" || live.Builtin().Lookup("Enrich") != nil {
		t.Error("the view moved, or the live catalog did not")
	}
}
