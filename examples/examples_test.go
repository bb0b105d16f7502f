package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weirflow/weir/examples"
	"github.com/weirflow/weir/internal/advice"
	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
)

// check does as `weir check` does, and takes a warning for a failure too.
func check(t *testing.T, text []byte) (name string) {
	t.Helper()
	components, err := catalog.New(builtin.Components()...)
	if err != nil {
		t.Fatal(err)
	}
	f, problems := flow.Parse(text)
	if len(problems) == 0 {
		_, problems = flow.Compile(f, flow.Options{Catalog: components, Host: true, Advise: advice.For})
	}
	if len(problems) > 0 {
		t.Fatalf("%v in:\n%s", problems, text)
	}
	return f.Name.Value
}

func TestEveryExamplePassesCheck(t *testing.T) {
	entries, _ := examples.Flows.ReadDir(".")
	if len(entries) == 0 {
		t.Fatal("there are no examples")
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			text, _ := examples.Flows.ReadFile(entry.Name())
			if name := check(t, text); name+".yaml" != entry.Name() {
				t.Errorf("the flow is named %q", name)
			}
			if !strings.HasPrefix(string(text), "# ") || !strings.Contains(string(text), "weir run "+entry.Name()) {
				t.Error("its first lines do not say what it does and how to run it")
			}
		})
	}
}

func TestEveryWholeFlowInTheDocsPassesCheck(t *testing.T) {
	t.Setenv("DB_PASSWORD", "unused")
	pages, _ := filepath.Glob("../docs/*.md")
	whole, count := regexp.MustCompile("(?s)```yaml\n(weir: .*?)```"), 0
	for _, page := range append(pages, "../README.md") {
		text, _ := os.ReadFile(page)
		for _, block := range whole.FindAllSubmatch(text, -1) {
			t.Run(filepath.Base(page), func(t *testing.T) { check(t, block[1]) })
			count++
		}
	}
	if count == 0 {
		t.Error("the docs show no whole flow")
	}
}
