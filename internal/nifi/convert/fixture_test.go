package convert

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

var builtins = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.New(builtin.Components()...)
	if err != nil {
		panic(err)
	}
	return c
})

var classes = map[string]string{
	"UpdateAttribute":     "org.apache.nifi.processors.attributes.UpdateAttribute",
	"JsonTreeReader":      "org.apache.nifi.json.JsonTreeReader",
	"JsonRecordSetWriter": "org.apache.nifi.json.JsonRecordSetWriter",
	"DBCPConnectionPool":  "org.apache.nifi.dbcp.DBCPConnectionPool",
}

func part(name string) nifi.Part { return nifi.Part{ID: name, Name: name} }

// component has its name as its id. Its properties are names and values by turns.
func component(name, class string, properties ...string) nifi.Component {
	if classes[class] != "" {
		class = classes[class]
	} else if !strings.Contains(class, ".") {
		class = "org.apache.nifi.processors.standard." + class
	}
	return nifi.Component{Part: part(name), Class: class, Properties: entries(properties...)}
}

func entries(pairs ...string) (all []nifi.Property) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, nifi.Property{Name: pair[0], Value: pair[1]})
	}
	return all
}

// processor has the settings that NiFi gives a new one.
func processor(name, class string, properties ...string) nifi.Processor {
	return nifi.Processor{
		Component: component(name, class, properties...), Strategy: "TIMER_DRIVEN", Period: "0 sec", Tasks: 1, Penalty: "30 sec", Yield: "1 sec",
		Retries: 10, Backoff: "PENALIZE_FLOWFILE", MaxBackoff: "10 mins",
	}
}

func ending(p nifi.Processor, relationships ...string) nifi.Processor {
	p.AutoTerminated = relationships
	return p
}

func source(name string) nifi.Processor {
	p := processor(name, "GenerateFlowFile")
	p.Period = "1 min"
	return p
}

// tagger is a step that sets one attribute, and ends there.
func tagger(name, value string) nifi.Processor {
	return ending(processor(name, "UpdateAttribute", "tag", value), "success")
}

func connection(from, to string, relationships ...string) nifi.Connection {
	return nifi.Connection{From: from, To: to, Relationships: relationships, Limit: "10000", Size: "1 GB", Expiry: "0 sec", Balance: "DO_NOT_LOAD_BALANCE"}
}

func definition(root nifi.Group) *nifi.Flow {
	root.Part = part("test")
	return &nifi.Flow{Format: nifi.Definition, Version: nifi.Version{Major: 2, Minor: 4}, Root: root}
}

// fed is a flow in which a source leads to each of the processors.
func fed(processors ...nifi.Processor) *nifi.Flow {
	root := nifi.Group{Processors: append([]nifi.Processor{source("make")}, processors...)}
	for _, p := range processors {
		root.Connections = append(root.Connections, connection("make", p.ID, "success"))
	}
	return definition(root)
}

type converted struct {
	Result
	t    testing.TB
	yaml string
}

// convert also holds a flow to what is promised of all: it reads back the same, and compiles unless the report says why not.
func convert(t testing.TB, from *nifi.Flow) converted {
	t.Helper()
	result, err := Flow(from, Options{Catalog: builtins()})
	if err != nil {
		t.Fatal(err)
	}
	c := converted{result, t, string(flow.Marshal(result.Flow))}
	read, problems := flow.Parse([]byte(c.yaml))
	if len(problems) > 0 {
		t.Fatalf("it does not parse: %v\n%s", problems, c.yaml)
	}
	if again := string(flow.Marshal(read)); again != c.yaml {
		t.Fatalf("it reads back as\n%s\nand was\n%s", again, c.yaml)
	}
	if len(c.Report.Unsupported)+len(c.Report.Needs) == 0 {
		if _, problems = flow.Compile(read, flow.Options{Catalog: builtins(), Host: true, Parameters: c.Secrets}); problems.Errors() > 0 {
			t.Fatalf("nothing is reported, and it does not compile: %v\n%s", problems, c.yaml)
		}
	}
	return c
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// has looks for pieces of the file, however they are indented and broken into lines.
func (c converted) has(pieces ...string) converted {
	c.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(squeezed(c.yaml)+" ", squeezed(piece)+" ") {
			c.t.Errorf("want %q in\n%s", piece, c.yaml)
		}
	}
	return c
}

func (c converted) lacks(pieces ...string) converted {
	c.t.Helper()
	for _, piece := range pieces {
		if strings.Contains(c.yaml+fmt.Sprint(c.Report.Unsupported, c.Report.Needs), piece) {
			c.t.Errorf("want no %q in\n%s%v", piece, c.yaml, c.Report)
		}
	}
	return c
}

// finds holds the report to its findings, each given as "unsupported PATH: a piece of its reason", or with "need".
func (c converted) finds(want ...string) converted {
	c.t.Helper()
	var got []string
	for _, f := range c.Report.Unsupported {
		got = append(got, "unsupported "+f.Component+": "+f.Reason)
	}
	for _, f := range c.Report.Needs {
		got = append(got, "need "+f.Component+": "+f.Reason)
	}
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		start, piece, _ := strings.Cut(want, ": ")
		return strings.HasPrefix(got, start+": ") && strings.Contains(got, piece)
	}) {
		c.t.Errorf("found\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return c
}

func (c converted) notes(pieces ...string) converted {
	c.t.Helper()
	for _, piece := range pieces {
		if !slices.ContainsFunc(c.Report.Notes, func(f nifi.Finding) bool { return strings.Contains(f.Reason, piece) }) {
			c.t.Errorf("want a note with %q in %v", piece, c.Report.Notes)
		}
	}
	return c
}
