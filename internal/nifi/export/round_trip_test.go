package export_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/examples"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi/export"
	"github.com/weirflow/weir/internal/nifi/migrate"
	"github.com/weirflow/weir/internal/plan"
	"github.com/weirflow/weir/internal/synctask"
	"github.com/weirflow/weir/internal/testserver"
)

// written returns the examples, the flows of some tasks and, where they are at hand, the flows of the acceptance tests.
func written(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, name := range examples.Names() {
		all[name] = string(examples.Flow(name))
	}
	for name, flags := range map[string]map[string]string{
		"topic task":  {"from": "kafka://localhost:9092/orders", "to": "mysql://app@localhost/shop", "table": "orders", "key": "id"},
		"tables task": {"from": "postgres://app:hunter2@localhost/shop", "to": "sqlite:copy.db", "table": "a,b", "cursor": "id"},
		"binlog task": {"from": "mysql://app@localhost/shop", "to": "postgres://app@localhost/shop", "table": "*", "follow": "binlog"},
		"file task":   {"from": filepath.Join(t.TempDir(), "*.csv"), "to": "sqlite:copy.db", "table": "people"},
	} {
		var task synctask.Task
		for flag, value := range flags {
			task.SetFlag(flag, []string{value})
		}
		compiled, problems := task.Compile(flow.Options{Catalog: components(), Host: true})
		if compiled == nil {
			t.Fatal(name, problems)
		}
		all[name] = compiled.Flow
	}
	files, _ := filepath.Glob(shared + "accept/flows/*.yaml")
	for _, file := range files {
		if data, err := os.ReadFile(file); err == nil && !synctask.IsFile(file) {
			all["accept "+filepath.Base(file)] = string(data)
		}
	}
	return all
}

func isValid(f *flow.Flow) bool {
	compiled, _ := flow.Compile(f, flow.Options{Catalog: components(), Host: true})
	return compiled != nil
}

func TestImportOfAnExportGivesTheSameFile(t *testing.T) {
	for name, text := range written(t) {
		t.Run(name, func(t *testing.T) {
			f := parse(t, text)
			definition, _ := write(t, f)
			result := imported(t, definition)
			same(t, string(flow.Marshal(result.Flow)), string(flow.Marshal(f)))
			wantFindings(t, result.Report.Unsupported)
			for _, need := range result.Report.Needs {
				if need.Parameter == "" && isValid(f) {
					t.Errorf("it needs %+v", need)
				}
			}
			again, _ := write(t, result.Flow)
			same(t, string(again), string(definition))
		})
	}
}

// outline is the steps of a flow, and where each relationship leads. What waits at a dead end counts as an error.
func outline(t *testing.T, f *flow.Flow) string {
	t.Helper()
	supply := func(_, name string) (flow.Supplied, bool) {
		return flow.Supplied{Value: "x"}, strings.Contains(name, "password")
	}
	compiled, problems := flow.Compile(f, flow.Options{Catalog: components(), Host: true, Supply: supply})
	if compiled == nil {
		t.Fatalf("%v in:\n%s", problems, flow.Marshal(f))
	}
	var lines []string
	ends := map[string]string{}
	for _, s := range compiled.Steps {
		if s.Role == plan.Funnel && s.Disabled {
			ends[s.ID] = plan.Errors
		} else if s.Role == plan.Funnel {
			ends[s.ID] = "a funnel" // NiFi keeps no name for one
		} else if s.Component != nil {
			lines = append(lines, s.ID+" is "+strings.Replace(s.Component.Name, "KafkaRecord", "Kafka", 1))
		}
	}
	for _, c := range compiled.Connections {
		if to := cmp.Or(ends[c.To], c.To); !flow.IsEnd(to) {
			lines = append(lines, fmt.Sprint(cmp.Or(ends[c.From], c.From), " ", c.Relationship, " ", to, " ", cmp.Or(c.Limit, 10000), " ", c.Expire))
		} else if to == plan.Drop && strings.Contains(c.Relationship, "failure") {
			lines = append(lines, c.From+" drops "+c.Relationship)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestAnExportThatNiFiHasSavedImportsToAValidFlowOfTheSameShape(t *testing.T) {
	for name, text := range written(t) {
		f := parse(t, text)
		if !isValid(f) {
			continue // its parameters lack values
		}
		t.Run(name, func(t *testing.T) {
			result := imported(t, asNiFiSavesIt(t, f))
			wantFindings(t, result.Report.Unsupported)
			same(t, outline(t, result.Flow), outline(t, f))
		})
	}
}

func TestPublicFlowsSurviveAnExport(t *testing.T) {
	testserver.Slow(t)
	files, _ := filepath.Glob(shared + "nifi-flows/*--*")
	if len(files) == 0 {
		t.Skip("the public flows are not at hand")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			first := imported(t, data)
			f := parse(t, string(flow.Marshal(first.Flow)))
			definition, _ := write(t, f)
			second := imported(t, definition)
			same(t, string(flow.Marshal(second.Flow)), string(flow.Marshal(f)))
			if got, want := len(second.Report.Unsupported) > 0, len(first.Report.Unsupported) > 0; got != want {
				t.Errorf("unsupported at first: %.600s\nand then: %.600s", fmt.Sprint(first.Report.Unsupported), fmt.Sprint(second.Report.Unsupported))
			}
		})
	}
}

// What came from NiFi 2 can go back there, whatever the import has added to make Weir do as NiFi does.
func TestWhatAnImportAddsIsNoLackOfNiFis(t *testing.T) {
	for _, c := range components().All() {
		if row, _ := export.TypeOf(c.Name); row.Class == "" {
			continue
		}
		component := flow.Service{Identity: flow.Identity{Name: flow.Text{Value: "it"}}, Type: flow.Text{Value: c.Name}}
		for _, p := range migrate.Implied(c, nil, false) {
			component.Properties = append(component.Properties, flow.Entry{Name: flow.Text{Value: p.Name}, Value: p.Value})
		}
		_, report := export.Flow(&flow.Flow{Group: flow.Group{Services: []flow.Service{component}}}, components())
		for _, f := range slices.Concat(report.Unsupported, report.Notes) {
			if f.Property != "Script Engine" { // it has to be chosen
				t.Errorf("%s: %+v", c.Name, f)
			}
		}
	}
}
