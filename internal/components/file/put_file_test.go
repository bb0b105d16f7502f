package file

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var putFile = sdk.Sink[PutFile]()

func (f folder) put(props sdktest.Props, settings ...sdktest.Setting) *sdktest.Runner {
	all := sdktest.Props{"Directory": f.root + "/${path}"}
	maps.Copy(all, props)
	return sdktest.Start(f.t, putFile, append(settings, all)...)
}

func TestPutFileWritesEachFlowFileInItsFolder(t *testing.T) {
	out, large := newFolder(t, nil), strings.Repeat("0123456789", 600_000)
	long := strings.Repeat("n", 255)
	out.put(nil).Put("1", "filename", "泵 a.csv").Put(large, "filename", "b", "path", "x/y/").Put("", "filename", long).
		Run().Want("success", "1", large, "")
	out.want(tree{"泵 a.csv": "1", "x/y/b": large, long: ""})
}

func TestPutFileOnSeveralWorkers(t *testing.T) {
	out, want := newFolder(t, nil), tree{}
	r := out.put(nil, sdktest.Workers(4, ""))
	for i := range 24 {
		name := fmt.Sprint(i)
		want["new/"+name] = name
		r.Put(name, "filename", name, "path", "new")
	}
	r.Run().Want("failure")
	out.want(want)
}

func TestPutFileConflicts(t *testing.T) {
	for _, c := range []struct{ strategy, content, route, after string }{
		{"replace", "new", "success", "new"},
		{"ignore", "new", "success", "old"},
		{"fail", "new", "failure", "old"},
		{"fail", "old", "success", "old"},
	} {
		out := newFolder(t, tree{"a": "old"})
		r := out.put(sdktest.Props{"Conflict Resolution Strategy": c.strategy})
		r.Put(c.content, "filename", "a").Run().Want(c.route, c.content)
		out.want(tree{"a": c.after})
	}
}

func TestFlowFilesOfOneNameAreWrittenInOrder(t *testing.T) {
	for strategy, want := range map[string]string{"replace": "39", "ignore": "0", "fail": "0"} {
		out := newFolder(t, nil)
		r := out.put(sdktest.Props{"Conflict Resolution Strategy": strategy})
		for i := range 40 {
			r.Put(fmt.Sprint(i), "filename", "a")
		}
		if failed := len(r.Run().Files("failure")); (failed == 39) != (strategy == "fail") {
			t.Errorf("with %s, %d failed", strategy, failed)
		}
		out.want(tree{"a": want})
	}
}

func TestPutFileRepeatsSafelyAfterACrash(t *testing.T) {
	out := newFolder(t, nil)
	r := out.put(nil).Put("1", "filename", "a")
	r.Run(sdktest.CrashBeforeCommit).WantNothing()
	out.want(tree{"a": "1"})
	r.Run().Want("success", "1").Want("failure")
	out.want(tree{"a": "1"})
}

func TestNoFlowFileEscapesTheFolder(t *testing.T) {
	outer := newFolder(t, tree{"kept": "kept"})
	r := outer.put(sdktest.Props{"Directory": outer.root + "/up/../out/${path}", "Conflict Resolution Strategy": "replace"})
	for _, name := range []string{"../kept", outer.path("kept"), "a/b", "a/", "..", ".", ""} {
		wantReason(t, r.Put("x", "filename", name).Run(), "is not a plain name")
	}
	for _, path := range []string{"..", "../", "a/../../"} {
		wantReason(t, r.Put("x", "filename", "kept", "path", path).Run(), `an attribute adds ".."`)
	}
	wantReason(t, r.Put("x", "filename", ".weir-0-0.part").Run(), "unfinished files")
	wantReason(t, r.Put("x", "filename", "a\x00b").Run(), "write")
	r.Put("x", "filename", "..a", "path", "/b../").Run().Want("success", "x")
	outer.want(tree{"kept": "kept", "out/b../..a": "x"})
}

func TestTheTopOfAnArchiveIsNotTheRoot(t *testing.T) {
	out := newFolder(t, nil)
	r := out.put(sdktest.Props{"Directory": "${path}" + out.root})
	wantReason(t, r.Put("x", "filename", "a", "path", "/").Run(), "put a folder before ${path}")
	out.want(tree{})
}

func TestPutFileFailsOneFlowFileAlone(t *testing.T) {
	for reason, c := range map[string]struct {
		props      sdktest.Props
		attributes []string
	}{
		`"Create Missing Directories" is false`: {sdktest.Props{"Create Missing Directories": false}, []string{"path", "new"}},
		"the Maximum File Count is 2":           {sdktest.Props{"Maximum File Count": 2}, []string{"path", "full"}},
		"is not a time":                         {sdktest.Props{"Last Modified Time": "${at}"}, []string{"at", "01/02/2024"}},
		"is not a set of permissions":           {sdktest.Props{"Permissions": "${mode}"}, []string{"mode", "rwz------"}},
		"already exists":                        {nil, []string{"filename", "full"}},
	} {
		out := newFolder(t, tree{"full/1": "", "full/2": ""})
		result := out.put(c.props).Put("bad", c.attributes...).Put("good", "filename", "a").Run().Want("success", "good")
		wantReason(t, result, reason)
		out.want(tree{"full/1": "", "full/2": "", "a": "good"})
	}
}

// watchedPutFile lets a test act where PutFile syncs a file.
type watchedPutFile struct {
	PutFile
	Watcher interface{ sync(*os.File) error } `prop:"Watcher"`
}

type watcher func(*os.File) error

func (w watcher) sync(draft *os.File) error { return w(draft) }

func (p *watchedPutFile) Open(ctx context.Context, env *sdk.Env) error {
	err := p.PutFile.Open(ctx, env)
	p.disk.syncFile = p.Watcher.sync
	return err
}

func TestAFileGetsItsNameOnlyOnceItIsSyncedAndAFullDiskIsWaitedFor(t *testing.T) {
	out := newFolder(t, nil)
	var syncsOfB atomic.Int64
	fillTwice := watcher(func(draft *os.File) error {
		content, _ := os.ReadFile(draft.Name())
		if _, err := os.Stat(out.path(string(content))); err == nil || len(content) != 1 {
			t.Errorf("at its sync the draft holds %q, and the file is there: %v", content, err == nil)
		}
		if _, err := os.Stat(out.path("c")); err == nil {
			t.Error("c overtook b")
		}
		if string(content) == "b" && syncsOfB.Add(1) <= 2 {
			return passingFaults()[0]
		}
		return draft.Sync()
	})
	r := sdktest.Start(t, sdk.Sink[watchedPutFile](), sdktest.Props{"Directory": out.root, "Watcher": fillTwice})
	r.Put("a", "filename", "a").Put("b", "filename", "b").Put("c", "filename", "c").Run().Want("success", "a", "b", "c")
	out.want(tree{"a": "a", "b": "b", "c": "c"})
	if n := syncsOfB.Load(); n != 3 {
		t.Errorf("b was synced %d times, want 3", n)
	}
}

func TestTheDraftsThatACrashLeavesAreClearedAndNoOthers(t *testing.T) {
	out := newFolder(t, tree{".weir-another-1-1.part": "theirs"})
	var draft string
	remember := watcher(func(file *os.File) error {
		draft = filepath.Base(file.Name())
		return nil
	})
	r := sdktest.Start(t, sdk.Sink[watchedPutFile](), sdktest.Props{"Directory": out.root, "Watcher": remember})
	r.Put("1", "filename", "a").Run(sdktest.CrashBeforeCommit)
	out.write(draft, "half")
	r.Run().Want("success", "1")
	out.want(tree{"a": "1", ".weir-another-1-1.part": "theirs"})
}

func TestAFileThatAppearsMeanwhileIsNotOverwritten(t *testing.T) {
	out := newFolder(t, nil)
	intrude := watcher(func(*os.File) error { return os.WriteFile(out.path("a"), []byte("theirs"), 0o666) })
	r := sdktest.Start(t, sdk.Sink[watchedPutFile](), sdktest.Props{"Directory": out.root, "Watcher": intrude})
	wantReason(t, r.Put("ours", "filename", "a").Run(), "already exists")
	out.want(tree{"a": "theirs"})
}

func TestPutFileVerifiesItsDirectoryAndMakesNothing(t *testing.T) {
	out := newFolder(t, tree{"file": ""})
	for _, c := range []struct {
		directory string
		create    bool
		want      string
	}{
		{"new/deeper", true, ""},
		{"new/${type}", true, ""},
		{"file-${type}", false, ""},
		{"new", false, "new"},
		{"new/${type}", false, "new"},
		{"file", true, "is not a folder"},
		{"file/${type}/x", true, "is not a folder"},
	} {
		err := out.put(sdktest.Props{"Directory": out.root + "/" + c.directory, "Create Missing Directories": c.create}).Verify()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	if entries, _ := os.ReadDir(out.root); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
