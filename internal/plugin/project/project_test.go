package project_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weirflow/weir/internal/plugin/project"
)

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"enrich": "enrich Enrich", "mask-cards": "mask-cards MaskCards", "mask_cards": "mask-cards MaskCards", "MaskCards": "mask-cards MaskCards",
		"PutS3JSONFile": "put-s3-json-file PutS3JSONFile", "to-2": "to-2 To2",
		"": "cannot name", "2fast": "cannot name", "../up": "cannot name", "two words": "cannot name", "end-": "cannot name", "größe": "cannot name",
		"con": "Go reserves", "v2": "Go reserves", "v1": "Go reserves", "vendor": "Go reserves", strings.Repeat("a", 65): "the limit is 64",
	} {
		p, err := project.Named(name, "transform")
		if got := fmt.Sprint(p.Name, " ", p.Type); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %s and %v, want %s", name, got, err, want)
		}
	}
}

func release(goVersion, text, uuid, file string) fstest.MapFS {
	return fstest.MapFS{
		"go.mod": {Data: fmt.Appendf(nil, "module %s\ngo %s\nrequire (\ngolang.org/x/text %s\ngithub.com/google/uuid %s\ngithub.com/spf13/cobra v1.0.0\n)\n",
			weirModule, goVersion, text, uuid)},
		"go.sum": {Data: fmt.Appendf(nil, "golang.org/x/text %s h1:text\ngithub.com/spf13/cobra v1.0.0 h1:cobra\n", text)},
		file:     {Data: []byte("package sdk\n")},
	}
}

func TestAnUpdateKeepsWhatTheUserAdded(t *testing.T) {
	parent := t.TempDir()
	p, _ := project.Named("mine", "transform")
	if err := p.Write(parent, release("1.26.0", "v0.9.0", "v1.0.0", "sdk/old.go")); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(parent, "mine")
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return string(text)
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(strings.Replace(read("go.mod"), "uuid v1.0.0", "uuid v1.5.0", 1)+"require example.org/own v1.0.0\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "go.sum"), []byte("example.org/own v1.0.0 h1:own\r\n"), 0o644),
		project.Update(dir, release("1.27.0", "v0.10.0", "v1.2.0", "sdk/new.go")),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"go 1.27.0", "x/text v0.10.0", "uuid v1.5.0", "example.org/own v1.0.0", "=> ./weir-sdk"} {
		if !strings.Contains(read("go.mod"), want) {
			t.Errorf("go.mod lacks %s:\n%s", want, read("go.mod"))
		}
	}
	if got := read("go.sum"); got != "example.org/own v1.0.0 h1:own\ngolang.org/x/text v0.10.0 h1:text\n" {
		t.Errorf("go.sum is:\n%s", got)
	}
	if read("weir-sdk/sdk/old.go") != "" || read("weir-sdk/sdk/new.go") == "" || strings.Contains(read("go.mod")+read("weir-sdk/go.mod"), "cobra") {
		t.Error("the copy is not the new SDK alone")
	}
}

func TestAProjectThatCannotBeWrittenLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	p, _ := project.Named("mine", "sink")
	err := p.Write(parent, fstest.MapFS{})
	if left, _ := os.ReadDir(parent); err == nil || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}
