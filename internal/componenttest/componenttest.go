// Package componenttest runs processors in the real engine, from cases that are written as text.
//
// The cases of a type stand in its package's testdata/TYPE.txt:
//
//	# A comment.
//	== The name of a case
//	Search Value = a(b+)             a property
//	service Reader = JsonTreeReader  a service; its own properties follow, indented
//	variable region = eu             a variable
//	in: abb                          an input; its attributes follow, indented
//	  filename = a.txt
//	-> success: bb                   what came out; "same" stands for the input's content
//	->   mime.type = text/plain      an attribute that was set or changed
//
// A line "poll" runs a source once. A value in double quotes is a Go string. The lines that start with "->" are
// results: routes, reasons, log entries and problems with the settings. `go test -update` writes them; read the diff.
package componenttest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk"
)

var update = flag.Bool("update", false, "rewrite the results in testdata/*.txt")

// Run runs each case in testdata/*.txt. The components are the processors and services that the files name.
func Run(t *testing.T, components []sdk.Component) {
	known := catalog{}
	for _, c := range components {
		known[decl.Handle(c).Component().Name] = c
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.txt")) // the pattern is valid
	if len(paths) == 0 {
		t.Fatal("there is no testdata/*.txt")
	}
	for _, path := range paths {
		typeName := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(typeName, func(t *testing.T) { known.runFile(t, path, typeName) })
	}
}

type catalog map[string]sdk.Component

func (c catalog) find(t *testing.T, typeName string) sdk.Component {
	component, ok := c[typeName]
	if !ok {
		t.Fatalf("%s is not among the components", typeName)
	}
	return component
}

func (c catalog) runFile(t *testing.T, path, typeName string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const heading = "\n== "
	sections := strings.Split("\n"+string(data), heading)
	if len(sections) == 1 {
		t.Fatalf("%s has no case", path)
	}
	for i := 1; i < len(sections); i++ {
		name, written, _ := strings.Cut(sections[i], "\n")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.runCase(t, typeName, written)
			if *update {
				sections[i] = name + "\n" + got
			} else if got != written {
				t.Errorf("%s has:\n%s\nThe run gives:\n%s", path, written, got)
			}
		})
	}
	t.Cleanup(func() {
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(sections, heading)[1:]), 0o666); err != nil {
				t.Error(err)
			}
		}
	})
}
