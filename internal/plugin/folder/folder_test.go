//go:build unix

package folder

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/plugin/folder/foldertest"
	"github.com/weirflow/weir/sdk"
)

func TestMain(m *testing.M) {
	foldertest.Serve()
	os.Exit(m.Run())
}

type UpdateAttribute struct{}

type rig struct {
	*Folder
	t    *testing.T
	hold atomic.Bool // as if a flow could not let go of an old plug-in
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	builtin, err := catalog.New(sdk.Service[UpdateAttribute]())
	check(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	r := &rig{t: t, Folder: New(context.Background(), Options{Path: t.TempDir(), Copies: t.TempDir(), Builtin: builtin, Log: log})}
	t.Cleanup(func() {
		check(t, r.Close())
		if left, _ := os.ReadDir(r.options.Copies); len(left) > 0 {
			t.Errorf("%s was left behind", left[0].Name())
		}
	})
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.Path(), name) }
func (r *rig) put(name, spec string)   { foldertest.Write(r.t, r.path(name), spec) }

func (r *rig) write(name string, content []byte, mode os.FileMode) {
	check(r.t, os.WriteFile(r.path(name), content, mode))
	check(r.t, os.Chmod(r.path(name), mode))
}

func (r *rig) watch() {
	r.Load()
	var watching sync.WaitGroup
	watching.Go(func() { r.Watch(r.t.Context(), func() bool { return !r.hold.Load() }) })
	r.t.Cleanup(watching.Wait)
}

// shown has a line for each file, and then the version that Stamp finds.
func (r *rig) shown() string {
	listing := r.List()
	text := listing.Problem + "\n"
	for _, f := range listing.Files {
		text += strings.Join(strings.Fields(fmt.Sprintln(f.File, f.State, f.Version, f.Problem)), " ") + "\n"
	}
	if c := r.Catalog().Lookup("Stamp"); c != nil {
		return text + "Stamp=" + c.Plugin.Version + "\n"
	}
	return text + "no Stamp\n"
}

func (r *rig) until(what string, is func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !is(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s in:%s", what, r.shown())
		}
	}
}

// await waits until some lines start as given.
func (r *rig) await(lines ...string) {
	r.t.Helper()
	r.until(fmt.Sprintf("%q", lines), func() bool {
		shown := "\n" + r.shown()
		for _, line := range lines {
			if !strings.Contains(shown, "\n"+line) {
				return false
			}
		}
		return true
	})
}

func (r *rig) copyCount() int {
	found, _ := filepath.Glob(filepath.Join(r.options.Copies, "*", "*", "*"))
	return len(found)
}

func TestEachBadFileIsRefusedByNameAndTheRestLoad(t *testing.T) {
	r := newRig(t)
	for _, file := range [][2]string{
		{"a", "stamps 1.9.0 plain"}, {"b", "stamps 1.10.0 plain"}, {"again", "stamps 1.9.0 plain"}, {"rival", "rival 9.0.0 plain"},
		{"builtin", "mine 1.0.0 builtin"}, {"open", "stamps 3.0.0 plain"}, {".hidden", "stamps 4.0.0 plain"},
	} {
		r.put(file[0], file[1])
	}
	check(t, os.Chtimes(r.path("a"), time.Time{}, time.Now().Add(-time.Hour)))
	check(t, os.Chmod(r.path("open"), 0o757))
	check(t, os.Mkdir(r.path("project"), 0o755))
	check(t, os.Symlink("nowhere", r.path("link")))
	check(t, syscall.Mkfifo(r.path("pipe"), 0o755))
	r.write("README.md", []byte("notes"), 0o644)
	r.write("custom.nar", []byte("PK"), 0o644)
	r.write("tool", []byte("#!/bin/sh\necho hello\n"), 0o755)
	r.write("huge", nil, 0o755)
	check(t, os.Truncate(r.path("huge"), largestFile+1))

	r.await("a ready 1.9.0\n", "b ready 1.10.0\n", "Stamp=1.10.0\n",
		"again refused stamps 1.9.0 is loaded already, from a;",
		"rival refused the name Stamp belongs to the plug-in stamps",
		"builtin ready 1.0.0\n",
		"open refused anyone may write to it", "project refused it is a folder", "link refused it cannot be read",
		"pipe refused it is not an ordinary file", "README.md refused it is not executable", "custom.nar refused it is a Java archive",
		"huge refused it is larger than the limit", "tool refused ")
	if shown := r.shown(); strings.Contains(shown, "hidden") || strings.Contains(shown, r.options.Copies) {
		t.Errorf("a hidden file, or the path of a copy, is shown:%s", shown)
	}
	d := r.Catalog().Describe(r.Catalog().Lookup("Stamp@1.9.0"), nil)
	if got := fmt.Sprint(d.Summary, d.Properties[0].Help, d.Routes[0].Help, d.Versions); got !=
		"Adds its version and a count to the content.What goes between the parts.The stamped FlowFiles.[1.10.0 1.9.0]" {
		t.Errorf("the help is %q", got)
	}
}

func TestFilesComeChangeAndGo(t *testing.T) {
	r := newRig(t)
	r.watch()
	r.put("a", "stamps 1.0.0 plain")
	r.await("Stamp=1.0.0\n")
	r.put("a", "stamps 1.1.0 plain")
	r.put("rival", "rival 5.0.0 plain")
	r.await("Stamp=1.1.0\n", "rival refused")
	r.until("the first build to be deleted", func() bool { return r.copyCount() == 2 })
	check(t, os.Remove(r.path("a")))
	r.await("rival ready", "Stamp=5.0.0\n")
	check(t, os.RemoveAll(r.Path()))
	r.await("no Stamp")
}

func TestABadBuildLeavesTheEarlierOneInUse(t *testing.T) {
	r := newRig(t)
	r.put("a", "stamps 1.0.0 plain")
	r.watch()
	loaded := r.Catalog().Lookup("Stamp")
	r.write("a", []byte("#!/bin/sh\nexit 1\n"), 0o755)
	r.await("a refused 1.0.0 ")
	r.put("b", "rival 1.0.0 other")
	r.await("b ready")
	r.put("a", "stamps 2.0.0 other")
	r.await("a refused 1.0.0 the name Pass")
	r.put("a", "stamps 1.0.0 plain")
	r.await("a ready 1.0.0\n")
	if r.Catalog().Lookup("Stamp") != loaded {
		t.Error("the same program was loaded again, which would restart its steps")
	}
}

func TestAnOldBuildStaysWhileSomethingHoldsIt(t *testing.T) {
	r := newRig(t)
	r.put("a", "stamps 1.0.0 plain")
	r.hold.Store(true)
	r.watch()
	r.put("a", "stamps 2.0.0 plain")
	r.await("Stamp=2.0.0\n")
	r.write("notes", nil, 0o644)
	if r.await("notes refused"); r.copyCount() != 2 {
		t.Fatalf("there are %d copies", r.copyCount())
	}
	r.hold.Store(false)
	check(t, os.Remove(r.path("notes")))
	r.until("the old build to be deleted", func() bool { return r.copyCount() == 1 })
}

func TestOneThatHangsHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.options.Patience = time.Millisecond
	r.write("a", []byte("#!/bin/sh\nexec sleep 600\n"), 0o755)
	r.put("b", "stamps 1.0.0 plain")
	r.watch()
	r.await("a loading\n", "Stamp=1.0.0\n")
	r.put("b", "stamps 2.0.0 plain")
	r.await("a loading\n", "Stamp=2.0.0\n")
}

func TestAFolderThatAnyoneMayWriteToIsNotRead(t *testing.T) {
	r := newRig(t)
	r.put("a", "stamps 1.0.0 plain")
	check(t, os.Chmod(r.Path(), 0o777))
	r.watch()
	r.await("anyone may write to it", "no Stamp")
	check(t, os.Chmod(r.Path(), 0o755))
	r.await("Stamp=1.0.0\n")
}

func TestAFolderWithTooManyFilesIsNotRead(t *testing.T) {
	r := newRig(t)
	for i := range mostFiles + 1 {
		r.write(fmt.Sprint(i), nil, 0o755)
	}
	r.await("it has 201 files, and the limit is 200")
}

func TestACopyThatStallsIsWaitedFor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs a program in ELF")
	}
	r := newRig(t)
	program, err := os.ReadFile("/proc/self/exe")
	check(t, err)
	for _, size := range []int{0, 2, 100, len(program) / 2, len(program) - 1, len(program)} {
		if got := cutShort(bytes.NewReader(program[:size]), int64(size)); got != (size < len(program)) {
			t.Errorf("%d of %d bytes: cut short is %t", size, len(program), got)
		}
	}
	r.write("a", program[:1<<20], 0o755)
	r.watch()
	r.await("a loading it is incomplete")
	r.put("a", "stamps 1.0.0 plain")
	r.await("a ready 1.0.0\n")
}

func TestNothingIsRunUntilAComponentMayBeAPlugins(t *testing.T) {
	r := newRig(t)
	r.write("a", []byte("#!/bin/sh\ntouch '"+r.path(".ran")+"'\n"), 0o755)
	for _, step := range []struct {
		name string
		runs bool
	}{{"UpdateAttribute@builtin", false}, {"UpdateAttribute", true}} {
		r.Catalog().Lookup(step.name)
		if _, err := os.Stat(r.path(".ran")); (err == nil) != step.runs {
			t.Errorf("after looking for %s: %v", step.name, err)
		}
	}
}

func TestTheCopiesOfAKilledProcessAreSweptAndThoseOfALiveOneAreNot(t *testing.T) {
	parent := t.TempDir()
	live, killed := &copies{parent: parent}, &copies{parent: parent}
	for _, c := range []*copies{live, killed} {
		_, _, err := c.add("a", strings.NewReader("program"))
		check(t, err)
		check(t, os.Chtimes(c.dir, time.Time{}, time.Now().Add(-time.Hour)))
	}
	check(t, killed.lock.Unlock())
	sweep(parent)
	if left, _ := filepath.Glob(filepath.Join(parent, "*")); len(left) != 1 || left[0] != live.dir {
		t.Errorf("left %s, want only %s", left, live.dir)
	}
	check(t, live.close())
}
