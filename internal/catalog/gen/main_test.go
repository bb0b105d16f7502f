package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root, cure = "../../..", "run `go generate ./internal/catalog`"
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, path)); !bytes.Equal(got, want) {
			t.Errorf("%s is stale; %s", path, cure)
		}
	}
	present, err := os.ReadDir(filepath.Join(root, pages))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range present {
		if files[pages+"/"+page.Name()] == nil {
			t.Errorf("%s/%s is of no component; %s", pages, page.Name(), cure)
		}
	}
}

func TestProseStaysText(t *testing.T) {
	if got, want := cell(prose("a <b> | ${x}\nand `*<c>`")), "a \\<b> \\| \\${x} and `*<c>`"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
