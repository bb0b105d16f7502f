package support_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/flowtest"
)

const scriptFlow = `weir: 1
name: port
services:
  in: {type: JsonTreeReader}
  out: {type: JsonRecordSetWriter}
processors:
  script:
    type: %s
    properties: {Script Engine: ECMAScript, Script Body: %q, %s}
    routes: {success: keep}
  keep: {type: PutFile, properties: {Directory: out}}
`

const scriptTest = `tests:
  it does as the manual says:
    given: {script: {content: %q}}
    expect: {keep: [%s]}
`

func TestThePortedScriptsDoAsTheManualSays(t *testing.T) {
	page, err := os.ReadFile("../../../docs/nifi.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("```js\n([^`]*)```\n\nIn (\\w+), `(.*?)` becomes `(.*)`\\.").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 || len(examples) != strings.Count(string(page), "```js\n") {
		t.Fatalf("only %d of the scripts say what they do", len(examples))
	}
	for _, example := range examples {
		script, component, given := example[1], example[2], example[3]
		var services string
		if component != "ExecuteScript" {
			services = "Record Reader: in, Record Writer: out"
		}
		var want []string
		for content := range strings.SplitSeq(example[4], "` and `") {
			want = append(want, fmt.Sprintf("{content: %q}", content))
		}
		folder := t.TempDir()
		for name, text := range map[string]string{
			"port.yaml": fmt.Sprintf(scriptFlow, component, script, services), "port.test.yaml": fmt.Sprintf(scriptTest, given, strings.Join(want, ", ")),
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tests, problems := flowtest.Load(filepath.Join(folder, "port.test.yaml"), flow.Options{Catalog: builtins(t), Host: true})
		if len(tests) != 1 {
			t.Fatal(given, problems)
		}
		if result, err := tests[0].Run(t.Context(), time.Minute, slog.New(slog.DiscardHandler)); err != nil || !result.Passed {
			t.Errorf("%s: %v %+v", given, err, result.Failures)
		}
	}
}
