package file

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func (f folder) fetch(name string, props sdktest.Props) *sdktest.Runner {
	return sdktest.Start(f.t, sdk.Transform[FetchFile](), props).Put("", "absolute.path", f.root, "filename", name)
}

func moveTo(folder, conflict string) sdktest.Props {
	return sdktest.Props{"Completion Strategy": "Move File", "Move Destination Directory": folder, "Move Conflict Strategy": conflict}
}

func TestFetchFileRoutes(t *testing.T) {
	in := newFolder(t, tree{"a": "text", "sub/b": ""})
	in.fetch("a", nil).Run().Want("success", "text")
	wantReason(t, in.fetch("sub", nil).Run(), "not a regular file")
	for _, name := range []string{"missing", "a/below"} {
		r := in.fetch(name, sdktest.Props{"File not Found Log Level": "INFO"})
		if got := r.Run().One("not.found"); !strings.Contains(got.Reason, name) || !strings.Contains(r.Log(), `level=INFO msg="Cannot fetch`) {
			t.Errorf("got %q, and the log %s", got.Reason, r.Log())
		}
	}
	in.want(tree{"a": "text", "sub/b": ""})
}

func TestFetchFileDeletesOnlyWhatIsSavedAndUnchanged(t *testing.T) {
	in := newFolder(t, tree{"a": "text", "b": "first"})
	r := in.fetch("a", sdktest.Props{"Completion Strategy": "Delete File"}).Put("", "absolute.path", in.root, "filename", "b")
	r.Run(sdktest.CrashBeforeCommit)
	r.Run(sdktest.CrashAfterCommit)
	in.want(tree{"a": "text", "b": "first"})
	in.write("b", "second")
	r.Run().Want("success", "text", "first")
	in.want(tree{"b": "second"})
}

func TestFetchFileMoves(t *testing.T) {
	places := map[string]string{"the same disk": t.TempDir()}
	if other, err := os.MkdirTemp("/dev/shm", "weir"); err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(other) })
		places["another disk"] = other
	}
	for place, root := range places {
		for conflict, want := range map[string]string{"Replace File": "new", "Keep Existing": "old", "Rename": "new old", "Fail": "old"} {
			in, out := newFolder(t, tree{"a.csv": "new"}), folder{t, filepath.Join(root, conflict)}
			out.write("a.csv", "old")
			result := in.fetch("a.csv", moveTo(out.root, conflict)).Run()
			if conflict == "Fail" {
				wantReason(t, result, "Move Conflict Strategy is Fail")
				in.want(tree{"a.csv": "new"})
			} else {
				result.Want("success", "new")
				in.want(tree{})
			}
			var got []string
			entries, _ := os.ReadDir(out.root)
			for _, entry := range entries {
				content, _ := os.ReadFile(out.path(entry.Name()))
				if got = append(got, string(content)); filepath.Ext(entry.Name()) != ".csv" {
					t.Errorf("%s on %s left %s", conflict, place, entry.Name())
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s on %s left %q, want %q", conflict, place, got, want)
			}
		}
	}
}

func TestFetchFileKeepsAFileThatItCannotMove(t *testing.T) {
	in := newFolder(t, tree{"a": "text"})
	wantReason(t, in.fetch("a", moveTo(in.root, "Keep Existing")).Run(), "already")
	wantReason(t, in.fetch("a", moveTo(in.path("a"), "Rename")).Run(), "Move Destination Directory")

	r := in.fetch("a", moveTo(in.path("done"), "Rename"))
	r.Run(sdktest.CrashAfterCommit)
	in.must(os.Remove(in.path("done")))
	in.write("done", "in the way")
	r.Run().Want("success", "text")
	in.want(tree{"a": "text", "done": "in the way"})
}

func TestP1AFileThatChangesAfterItIsListedIsNotTakenAsDone(t *testing.T) {
	for name, change := range map[string]func(folder){
		"grown":     func(in folder) { in.write("a", "half and half") },
		"rewritten": func(in folder) { in.write("a", "HALF") },
	} {
		for _, props := range []sdktest.Props{{"Completion Strategy": "Delete File"}, moveTo(t.TempDir(), "Rename")} {
			in := newFolder(t, tree{"a": "half"})
			in.backdate("a", time.Hour)
			lister, fetcher := in.list(nil), sdktest.Start(t, sdk.Transform[FetchFile](), props)
			listed := lister.Run().One("success")
			change(in)
			wantReason(t, fetcher.PutFile(listed).Run(), "has changed since it was listed")
			if got := fetcher.PutFile(lister.Run().One("success")).Run().One("success"); got.Content == "half" {
				t.Errorf("a file that was %s is fetched as it was", name)
			}
			in.want(tree{})
		}
	}
}

func TestNoAttributeLeadsFetchFileOutOfItsFolders(t *testing.T) {
	top := newFolder(t, tree{"secret": "1", "in/a": "2"})
	r := sdktest.Start(t, sdk.Transform[FetchFile](), sdktest.Props{
		"File to Fetch": top.root + "/in/../in/${filename}", "Completion Strategy": "Move File", "Move Destination Directory": top.root + "/done/${to}",
	})
	wantReason(t, r.Put("", "filename", "../secret").Run(), `adds ".." to the File to Fetch`)
	wantReason(t, r.Put("", "filename", "a", "to", "..").Run(), `adds ".." to the Move Destination Directory`)
	r.Put("", "filename", "a").Run().Want("success", "2")
	top.want(tree{"secret": "1", "done/a": "2"})
}

func TestFetchFileTakesStepsUpThatLeaveNoFolderOfTheFlows(t *testing.T) {
	top := newFolder(t, tree{"secret": "1", "in/a": "2", "in/b": "3", "work/x": ""})
	t.Chdir(top.root + "/work")
	listed := sdktest.Start(t, sdk.Source[ListFile](), sdktest.Props{"Input Directory": "../in", "Quiet Time": "0 sec", "File Filter": "a"}).Run().One("success")
	sdktest.Start(t, sdk.Transform[FetchFile]()).PutFile(listed).Run().Want("success", "2")

	for _, c := range []struct{ property, folder, filename, want string }{
		{"${folder}/${filename}", "../in", "a", "2"},
		{"${folder:trim()}/../in/${filename}", "../in", "a", "2"},
		{"../in/${folder}/${filename}", "x/..", "a", "2"},
		{"${folder}/${filename}", "../in", "../secret", ""},
		{"${folder}/${filename:urlDecode()}", "../in", "%2E%2E%2Fsecret", ""},
		{"../in/${folder}/${filename}", "..", "secret", ""},
		{"../in/${folder}/${filename}", "/..", "secret", ""},
		{"../in/${folder}/${filename}", "x/../..", "secret", ""},
		{"${top:replaceNull('../in')}/${folder}/${filename}", "..", "secret", ""},
		{"${filename}", "", "../secret", ""},
		{"${folder:replaceNull('./../in')}/${filename}", top.root + "/in", "../secret", ""},
	} {
		result := sdktest.Start(t, sdk.Transform[FetchFile](), sdktest.Props{"File to Fetch": c.property}).Put("", "folder", c.folder, "filename", c.filename).Run()
		if c.want == "" {
			wantReason(t, result, `adds ".."`)
		} else {
			result.Want("success", c.want)
		}
	}
	move := sdktest.Props{"Completion Strategy": "Move File", "Move Destination Directory": "${to}"}
	sdktest.Start(t, sdk.Transform[FetchFile](), move).Put("", "absolute.path", "../in", "filename", "b", "to", "../done").Run().Want("success", "3")
	top.want(tree{"secret": "1", "in/a": "2", "done/b": "3", "work/x": ""})
}
