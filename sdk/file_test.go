package sdk_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

// script is a test's own Transform method.
type script func(p *scripted, f *sdk.File) (sdk.Rel, error)

func (s script) script() script { return s }

type scripted struct {
	Script interface{ script() script } `prop:"Script"`

	Seen             sdk.State[string] `state:"seen"`
	Success, Failure sdk.Rel
	Malformed        sdk.Rel `rel:"malformed,failure"`
}

func (p *scripted) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.Script.script()(p, f)
}

func transform(t *testing.T, s script) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[scripted](), sdktest.Props{"Script": s})
}

func text(f *sdk.File) string {
	data, _ := f.Bytes()
	return string(data)
}

func TestAnErrorOrAPanicUndoesAllThatTheCallDid(t *testing.T) {
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		in := text(f)
		before, _ := p.Seen.Get(f.Tx(), "")
		p.Seen.Set(f.Tx(), "", before+in)
		f.Tx().Count("calls", 1)
		f.Set("edited", "yes")
		f.SetContent([]byte(before + in))
		switch in {
		case "error":
			f.Fork().Route(p.Success)
			return p.Success, errors.New("no")
		case "malformed":
			return p.Malformed, errors.New("no")
		case "panic":
			panic("no")
		}
		return p.Success, nil
	})
	result := r.Put("a").Put("error").Put("malformed").Put("panic").Put("b").Run()
	result.Want("success", "a", "ab").Want("failure", "error", "panic").Want("malformed", "malformed")
	for _, f := range result.Files("failure") {
		if f.Attributes["edited"] != "" || !strings.Contains(f.Reason, "no") {
			t.Errorf("failed as %v", f)
		}
	}
	if calls := r.Counter("calls"); calls != 2 {
		t.Errorf("%d calls were counted, want 2", calls)
	}
}

func TestFailKeepsTheEdits(t *testing.T) {
	r := transform(t, func(_ *scripted, f *sdk.File) (sdk.Rel, error) {
		f.SetContent([]byte("edited"))
		f.Fail(errors.New("no"))
		return sdk.Rel{}, nil
	})
	r.Put("a").Run().Want("failure", "edited")
}

func TestAFlowFileWithoutAFateFails(t *testing.T) {
	r := transform(t, func(_ *scripted, f *sdk.File) (sdk.Rel, error) {
		if text(f) == "dropped" {
			f.Drop()
		}
		return sdk.Rel{}, nil
	})
	r.Put("dropped").Put("forgotten").Run().Want("success").Want("failure", "forgotten")
}

func TestNothingOvertakesATransientFault(t *testing.T) {
	faults := 3
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		if text(f) == "b" && faults > 0 {
			faults--
			return p.Failure, sdk.Transient(errors.New("busy"))
		}
		return p.Success, nil
	})
	r.Put("a").Put("b").Put("c").Run().Want("success", "a", "b", "c").Want("failure")
}

func TestAHaltStopsTheFlowAndKeepsTheFlowFile(t *testing.T) {
	gap := errors.New("there is a gap")
	fault := sdk.Halt(gap)
	r := transform(t, func(p *scripted, _ *sdk.File) (sdk.Rel, error) { return p.Success, fault })
	result, err := r.Put("a").Try()
	if result.WantNothing(); !errors.Is(err, gap) {
		t.Fatalf("the run ended with %v", err)
	}
	fault = nil
	r.Restart().Run().Want("success", "a")
}

func TestNoErrorStaysNoError(t *testing.T) {
	if sdk.Transient(nil) != nil || sdk.Halt(nil) != nil || sdk.IsTransient(nil) {
		t.Error("nil became a fault")
	}
}

func TestForksFollowTheirParentAndKeepItsAttributesOfThatTime(t *testing.T) {
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		f.Set("when", "before")
		for i := range f.Size() {
			letter := f.Fork()
			letter.Slice(i, 1)
			letter.Route(p.Success)
		}
		f.Set("when", "after")
		return p.Success, nil
	})
	files := r.Put("ab").Put("c").Run().Want("success", "ab", "a", "b", "c", "c").Files("success")
	parent, fork := files[0].Attributes, files[1].Attributes
	if parent["when"] != "after" || fork["when"] != "before" || parent["uuid"] == fork["uuid"] || parent["filename"] != fork["filename"] {
		t.Errorf("the parent has %v, and its fork %v", parent, fork)
	}
}

func TestAttributesKeepTheirOrderAndTheCoreOnesStay(t *testing.T) {
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		id := f.Get("uuid")
		f.Set("z", "1")
		f.Set("b", "")
		f.Set("uuid", "mine")
		f.Remove("a", "uuid", "path", "unknown")
		_, hasA := f.Lookup("a")
		_, hasB := f.Lookup("b")
		if names := f.Names(); !slices.Equal(names, []string{"uuid", "filename", "path", "b", "z"}) || hasA || !hasB {
			t.Errorf("names = %q", names)
		}
		if f.Get("uuid") != id || f.Get("path") != "./" || f.Get("fileSize") != "3" {
			t.Errorf("uuid %s, path %s, fileSize %s", f.Get("uuid"), f.Get("path"), f.Get("fileSize"))
		}
		return p.Success, nil
	})
	r.Put("abc", "a", "1", "b", "2", "path", "x/").Run().One("success")
}

func TestSetAllIsASetOfEach(t *testing.T) {
	list := []record.Attribute{{Name: "a", Value: "listed"}, {Name: "uuid", Value: "mine"}, {Name: "b", Value: "listed"}}
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		f.Set("a", "before")
		f.SetAll(list)
		f.Set("b", "after")
		return p.Success, nil
	})
	for _, f := range r.Put("x").Put("y").Run().Want("success", "x", "y").Files("success") {
		if got := f.Attributes; got["a"] != "listed" || got["b"] != "after" || got["uuid"] == "mine" || list[2].Value != "listed" {
			t.Errorf("attributes %v, from the list %v", got, list)
		}
	}
}

func TestWriteStreamsOverTheContentThatItReads(t *testing.T) {
	r := transform(t, func(p *scripted, f *sdk.File) (sdk.Rel, error) {
		_ = f.Write(func(w io.Writer) error {
			_, _ = io.WriteString(w, "discarded")
			return errors.New("no")
		})
		return p.Success, f.Write(func(w io.Writer) error {
			_, err := io.Copy(w, io.MultiReader(f.Content(), f.Content()))
			return err
		})
	})
	large := strings.Repeat("0123456789", 500_000)
	r.Put("ab").Put(large).Run().Want("success", "abab", large+large)
}
