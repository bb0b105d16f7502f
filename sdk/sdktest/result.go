package sdktest

import (
	"slices"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

// File is a FlowFile that a test puts in or gets out.
type File struct {
	Content    string
	Attributes map[string]string
	Origins    []record.Origin

	Relationship string // that it came out by; empty if it failed in a processor without one for that
	Reason       string // why it failed
}

// Result is what came out of the processor. Failures are read from the error queue, so they have a Reason.
type Result struct {
	t     testing.TB
	files []File
}

// Files returns what came out by a relationship, in order.
func (r *Result) Files(relationship string) []File {
	return slices.DeleteFunc(slices.Clone(r.files), func(f File) bool { return f.Relationship != relationship })
}

// One returns the only FlowFile of a relationship, and ends the test if there is not exactly one.
func (r *Result) One(relationship string) File {
	r.t.Helper()
	files := r.Files(relationship)
	if len(files) != 1 {
		r.t.Fatalf("%d FlowFiles came out by %q, want 1; all: %.2000v", len(files), relationship, r.files)
	}
	return files[0]
}

// Want fails the test unless exactly these contents came out by a relationship, in this order.
func (r *Result) Want(relationship string, contents ...string) *Result {
	r.t.Helper()
	var got []string
	for _, f := range r.Files(relationship) {
		got = append(got, f.Content)
	}
	if !slices.Equal(got, contents) {
		r.t.Errorf("by %q came %.500q, want %.500q; all: %.500v", relationship, got, contents, r.files)
	}
	return r
}

// WantNothing fails the test if anything came out.
func (r *Result) WantNothing() {
	r.t.Helper()
	if len(r.files) > 0 {
		r.t.Errorf("want nothing, got %.500v", r.files)
	}
}
