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
		if plugins, err = plugins.Admit(from(spec)); err != nil {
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
		"OldPool@1.0.0":           `Pool is built in, and no plug-in has that name; leave out "@1.0.0"`,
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

func TestAPluginTakesNoNameOfAnothers(t *testing.T) {
	c, present := admitted(t, "acme 1.0.0 Enrich Augment")
	for spec, want := range map[string]string{
		"other 2.0.0 Enrich":     "the plug-in acme",
		"other 2.0.0 Augment":    "the plug-in acme",
		"acme 1.0.0 Fine Enrich": "both Enrich and Fine",
	} {
		if _, err := present.Admit(from(spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	if c.Lookup("Fine") != nil {
		t.Error("a refused plug-in left a name behind")
	}
}

func TestAViewHoldsThePluginsStill(t *testing.T) {
	c, plugins := admitted(t, "acme 1.0.0 Enrich")
	live := c.With(func() catalog.Plugins { return plugins })
	now := live.Now()
	first := now.Lookup("Enrich")
	plugins, _ = plugins.Admit(from("acme 2.0.0 Enrich"))
	if now.Lookup("Enrich") != first || live.Lookup("Enrich").Plugin.Version != "2.0.0" || live.Builtin().Lookup("Enrich") != nil {
		t.Error("the view moved, or the live catalog did not")
	}
}

func TestAPluginKeepsANameThatIsBuiltIn(t *testing.T) {
	c, _ := admitted(t, "acme 1.0.0 Pool", "acme 1.1.0 Pool", "acme 1.0.0 Enrich")
	for written, want := range map[string]string{
		"Pool": "1.1.0", "Pool@1.0.0": "1.0.0", "com.acme.Pool": "1.1.0",
		"Pool@builtin": "builtin", "OldPool": "builtin", "OldPool@builtin": "builtin", "Pool_2_6": "builtin",
		"Pool@2.0.0":     `Pool has no version "2.0.0"; the plug-in folder has 1.1.0, 1.0.0, builtin`,
		"Enrich@builtin": `Enrich has no version "builtin"; the plug-in folder has 1.0.0`,
	} {
		found, err := c.Find(written)
		got := fmt.Sprint(err)
		if err == nil {
			got = catalog.VersionOf(found)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
	builtin, standIn := c.Builtin().Lookup("Pool"), c.Lookup("Pool")
	if all := c.All(); len(all) != 2 || all[1] != standIn || builtin.Plugin != nil || c.Builtin().Lookup("Pool@builtin") != builtin {
		t.Errorf("listed %v", all)
	}
	for component, want := range map[*decl.Component]string{
		standIn: "[1.1.0 1.0.0 builtin] Stands in for the built-in Pool.", builtin: "[1.1.0 1.0.0 builtin] ",
	} {
		if d := c.Describe(component, nil); fmt.Sprint(d.Versions, " ", d.Summary) != want {
			t.Errorf("described as %+v", d)
		}
	}
	if got := catalog.Spelling(builtin, "OldPool@builtin"); got != "Pool@builtin" {
		t.Errorf("it is spelt %s", got)
	}
}

func TestACompiledInComponentKeepsItsNameAndHasHelp(t *testing.T) {
	type Pool struct {
		Size int `prop:"Size"`
	}
	builtin, _ := admitted(t)
	c, err := builtin.WithOwn([]sdk.Component{sdk.Service[Pool]()}, catalog.Help{"Pool": "Pool is ours.", "Pool.Size": "How many."})
	if err != nil {
		t.Fatal(err)
	}
	own := c.Lookup("Pool")
	if d := c.Describe(own, nil); d.Summary != "Stands in for the built-in Pool. Is ours." || d.Properties[0].Help != "How many." {
		t.Errorf("described as %+v", d)
	}
	if theirs := builtin.Lookup("Pool"); c.Lookup("com.acme.Pool") != own || c.Lookup("Pool@builtin") != theirs || c.Builtin().Lookup("Pool") != theirs {
		t.Error("a name finds the wrong one")
	}
}
