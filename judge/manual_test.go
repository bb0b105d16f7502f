package judge

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
)

const manual = "../docs/nifi-differences.md"

// These tests need no NiFi.

func TestEachCaseCanBeTried(t *testing.T) {
	known, err := catalog.New(builtin.Components()...)
	must(t, err)
	for _, file := range readCases(t) {
		if _, err := known.Find(file.typeName); err != nil {
			t.Errorf("%s: %v", file.path, err)
		}
		for _, tc := range file.cases {
			s, err := tc.read(stage{}.names())
			if err != nil {
				t.Errorf("%s, %s: %v", file.path, tc.name, err)
			}
			for _, fault := range s.faults() {
				t.Errorf("%s, %s: %s", file.path, tc.name, fault)
			}
		}
	}
}

func (s *script) faults() (faults []string) {
	does := func(actions ...string) bool {
		return slices.ContainsFunc(s.steps, func(next step) bool { return slices.Contains(actions, next.action) })
	}
	for fault, has := range map[string]bool{
		"it must either run or say invalid":                                does("in", "avro", "poll") == s.invalid,
		"it cannot both poll and have input":                               does("poll") && s.hasInput(),
		"it has SQL, and names no databases":                               does("sql", "rows") && s.databases == nil,
		"it names an unknown database":                                     slices.ContainsFunc(s.databases, func(name string) bool { return databaseServers[name] == nil }),
		"it must both say intended and record the differences, or neither": (s.intended == nil) != (s.recorded == nil),
	} {
		if has {
			faults = append(faults, fault)
		}
	}
	return faults
}

var reasonRow = regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|")

func TestTheManualHasEachTypeAndReason(t *testing.T) {
	text, err := os.ReadFile(manual)
	must(t, err)
	covered, reasons, _ := strings.Cut(string(text), "\n## Intended differences\n")
	unused := map[string]bool{}
	for _, row := range reasonRow.FindAllStringSubmatch(reasons, -1) {
		unused[row[1]] = true
	}
	for _, file := range readCases(t) {
		if !strings.Contains(covered, "`"+file.typeName+"`") {
			t.Errorf("%s does not list %s", manual, file.typeName)
		}
		for _, tc := range file.cases {
			s, _ := tc.read(stage{}.names()) // TestEachCaseCanBeTried reports mistakes
			for _, reason := range s.intended {
				if _, explained := unused[reason]; !explained {
					t.Errorf("%s, %s: %s has no row for %s", file.path, tc.name, manual, reason)
				}
				unused[reason] = false
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(unused)) {
		if unused[reason] {
			t.Errorf("no case shows the difference %s", reason)
		}
	}
}
