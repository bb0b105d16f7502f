package judge

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
)

var update = flag.Bool("update", false, "record the differences of the cases that say `intended`; read the diff")

const (
	arrow         = "->"
	databasesEach = 4
)

// court holds what all cases share.
type court struct {
	catalog   *catalog.Catalog
	releases  map[string]*release
	databases map[string]chan *database // those that no case is using
}

func TestWeirDoesWhatNiFiDoes(t *testing.T) {
	jars := os.Getenv("WEIR_JUDGE_JARS")
	if jars == "" {
		t.Skip("scripts/judge runs this")
	}
	known, err := catalog.New(builtin.Components()...)
	must(t, err)
	c := court{known, map[string]*release{}, map[string]chan *database{}}
	for line := range strings.Lines(jars) {
		version, classPath, _ := strings.Cut(strings.TrimSpace(line), "=")
		c.releases[version] = startRelease(t, classPath)
	}
	for name, open := range databaseServers {
		c.databases[name] = make(chan *database, databasesEach)
		for range databasesEach {
			c.databases[name] <- open(t)
		}
	}
	for _, file := range readCases(t) {
		t.Run(file.typeName, func(t *testing.T) {
			for _, tc := range file.cases {
				t.Run(tc.name, func(t *testing.T) {
					t.Parallel()
					c.judge(t, tc)
				})
			}
			if *update {
				t.Cleanup(func() { must(t, file.write()) })
			}
		})
	}
}

// judge tries a case on each release and each of its databases, and holds the differences to those that it records.
func (c court) judge(t *testing.T, tc *testCase) {
	s, err := tc.read(stage{}.names())
	must(t, err)
	databases := s.databases
	if databases == nil {
		databases = []string{""}
	}
	var trials, log []string
	seenIn := map[string][]string{}
	for _, version := range slices.Sorted(maps.Keys(c.releases)) {
		major, _, _ := strings.Cut(version, ".")
		if s.only != "" && s.only != major {
			continue
		}
		for _, name := range databases {
			label := strings.TrimSpace(major + " " + name)
			theirs, ours, held := c.try(t, tc, c.releases[version], name)
			if !held {
				continue
			}
			trials = append(trials, label)
			for _, line := range differences(theirs.facets, ours.facets) {
				seenIn[line] = append(seenIn[line], label)
			}
			log = slices.Concat(log, prefixed("NiFi "+label+" says: ", theirs.log), prefixed("Weir says: ", ours.log))
		}
	}
	if len(trials) == 0 {
		t.Fatal("no release has all the types of this case")
	}
	var found []string
	for _, line := range slices.Sorted(maps.Keys(seenIn)) {
		if labels := seenIn[line]; len(labels) < len(trials) {
			line = "(" + strings.Join(labels, ", ") + ") " + line
		}
		found = append(found, line)
	}
	verdict(t, tc, s, found, log)
}

func verdict(t *testing.T, tc *testCase, s *script, found, log []string) {
	switch {
	case len(found) == 0 && len(s.intended) > 0:
		t.Errorf("nothing differs any more, so remove `intended %s`", strings.Join(s.intended, " "))
	case slices.Equal(found, s.recorded):
	case *update && len(s.intended) > 0:
		tc.record(found)
	default:
		fresh := slices.DeleteFunc(slices.Clone(found), func(line string) bool { return slices.Contains(s.recorded, line) })
		gone := slices.DeleteFunc(slices.Clone(s.recorded), func(line string) bool { return slices.Contains(found, line) })
		t.Errorf("\n%s", strings.Join(slices.Concat(prefixed("differs: ", fresh), prefixed("no longer: ", gone), log), "\n"))
	}
}

// try runs NiFi, and then Weir on what NiFi would export. It is not held if the release lacks one of the types.
func (c court) try(t *testing.T, tc *testCase, r *release, server string) (theirs, ours observation, held bool) {
	on := stage{folder: filepath.Join(t.TempDir(), "stage")}
	if server != "" {
		on.db = <-c.databases[server]
		defer func() { c.databases[server] <- on.db }()
	}
	s, err := tc.read(on.names())
	must(t, err)
	tr := trial{s, on, r}
	tr.prepare(t)
	opened := r.ask(t, request{Do: "open", Processor: &s.processor, HasInput: s.hasInput()})
	if opened.Absent != "" {
		return theirs, ours, false
	}
	// Otherwise a slip in a case would have both sides refuse it, and so agree.
	if refused := len(opened.Problems) > 0; refused != s.invalid {
		t.Fatalf("the case says invalid: %t, and NiFi's problems are %q", s.invalid, opened.Problems)
	}
	if !s.invalid {
		theirs = tr.observe(t, r)
	}
	r.ask(t, request{Do: "close"})

	opened.Components[len(opened.Components)-1].Annotation = s.processor.Annotation
	tr.prepare(t)
	w := importComponents(c.catalog, opened.Components, s.hasInput())
	if s.invalid || len(w.problems) > 0 {
		return validity(opened.Problems), validity(w.problems), true
	}
	return theirs, tr.observe(t, w), true
}

func validity(problems []string) observation {
	if len(problems) > 0 {
		return observation{map[string]string{"settings": "refused"}, problems}
	}
	return observation{facets: map[string]string{"settings": "valid"}}
}

func prefixed(prefix string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, prefix+line)
	}
	return all
}

// record replaces the differences that the case's text ends with.
func (tc *testCase) record(found []string) {
	body := strings.TrimRight(tc.text, "\n")
	lines := slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool { return strings.HasPrefix(line, arrow) })
	tc.text = strings.Join(append(lines, prefixed(arrow+" ", found)...), "\n") + tc.text[len(body):]
}
