package sftp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func TestFilesOfEverySizeGoThereAndBackOnSeveralWorkers(t *testing.T) {
	t.Parallel()
	r, want := newRemote(t, nil), tree{}
	put := sdktest.Start(t, sdk.Sink[PutSFTP](), r.settings(props{"Remote Path": r.Folder, "Reject Zero-Byte Files": false}), sdktest.Workers(3, ""))
	fetch := sdktest.Start(t, sdk.Transform[FetchSFTP](), r.settings(props{"Remote File": r.Folder + "/${filename}"}), sdktest.Workers(3, ""))
	for _, size := range []int{0, 1, pieceSize - 1, pieceSize, pieceSize + 1, largeFile, largeFile + 1, 2*largeFile + 5} {
		name := fmt.Sprint(size)
		want[name] = noise(size)
		put.Put(want[name], "filename", name)
		fetch.Put("old", "filename", name)
	}
	put.Run()
	r.want(want)
	fetched := fetch.Run().Files("success")
	for _, f := range fetched {
		if f.Content != want[f.Attributes["filename"]] {
			t.Errorf("the file of %s bytes came back otherwise", f.Attributes["filename"])
		}
	}
	if len(fetched) != len(want) {
		t.Errorf("fetched %d files", len(fetched))
	}
}

func TestFetchSFTPRoutesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1", "closed": "2", "folder/b": "3"})
	in.must(os.Chmod(in.path("closed"), 0))
	r := in.fetch(nil)
	wantAttributes(t, r.Put("", "filename", "folder/b").Run().Want("success", "3").One("success"), map[string]string{
		"filename": "b", "path": in.Folder + "/folder", "sftp.remote.filename": in.Folder + "/folder/b", "sftp.remote.host": in.Host, "sftp.remote.port": in.Port,
	})
	for name, relationship := range map[string]string{
		"missing": "not.found", "a/under": "not.found", "closed": "permission.denied", "folder": "comms.failure",
		"folder/../a": "comms.failure", `..\a`: "comms.failure", "a\x00": "comms.failure", strings.Repeat("a/", 200_000): "comms.failure",
	} {
		f := r.Put("kept", "filename", name).Run().Want(relationship, "kept").One(relationship)
		wantAttributes(t, f, map[string]string{"fetch.failure.reason": relationship})
	}
	wantText(t, in.fetch(props{"Hostname": "${host}"}).Put("", "host", "a@b").Run().One("comms.failure").Reason, "no name or address")
}

func TestFetchSFTPMovesAFileAndLosesNone(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a.csv": "1", "b.csv": "2", "c": "3", "done/b.csv": "earlier"})
	move := func(name, folder string, more props) *sdktest.Runner {
		return in.fetch(in.settings(props{"Completion Strategy": "Move File", "Move Destination Directory": in.path(folder)}, more)).Put("", "filename", name)
	}
	for _, blind := range []bool{false, true} {
		r := move("a.csv", "missing", props{"Disable Directory Listing": blind})
		r.Run().Want("success", "1")
		wantText(t, r.Log(), "does not exist")
	}
	move("c", "", nil).Run().One("comms.failure")
	move("a.csv", "new/deeper", props{"Create Directory": true}).Run().Want("success", "1")
	move("c", "blind/deeper", props{"Create Directory": true, "Disable Directory Listing": true}).Run().Want("success", "3")
	move("b.csv", "done", nil).Run().Want("success", "2")
	want := tree{"new/deeper/a.csv": "1", "blind/deeper/c": "3", "done/b.csv": "earlier"}
	for name := range in.files() {
		if strings.HasPrefix(name, "done/b-") && strings.HasSuffix(name, ".csv") {
			want[name] = "2"
		}
	}
	if in.want(want); len(want) != 4 {
		t.Error("b.csv is gone")
	}
}

func TestFetchSFTPLeavesAFileThatChangedSinceItWasListed(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "half"})
	listed := in.list(nil).Run().One("success")
	in.must(in.write("a", "half and more"))
	wantText(t, in.fetch(props{"Completion Strategy": "Delete File"}).PutFile(listed).Run().One("comms.failure").Reason, "has changed since it was listed")
	in.want(tree{"a": "half and more"})
}

func TestPutSFTPSettlesConflicts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		conflict, relationship string
		want                   tree
	}{
		{"NONE", "success", tree{"a": "newest"}},
		{"REPLACE", "success", tree{"a": "newest"}},
		{"IGNORE", "success", tree{"a": "old"}},
		{"RENAME", "success", tree{"a": "old", "1.a": "new", "2.a": "newest"}},
		{"REJECT", "reject", tree{"a": "old"}},
		{"FAIL", "failure", tree{"a": "old"}},
	} {
		ways := []props{{}}
		if c.conflict == "REPLACE" || c.conflict == "RENAME" || c.conflict == "FAIL" {
			ways = append(ways, props{"Dot Rename": false}, props{"Temporary Filename": "upload.tmp"})
		}
		for _, way := range ways {
			out := newRemote(t, nil)
			way["Conflict Resolution"] = c.conflict
			r := out.put(way).Put("old", "filename", "a")
			r.Run().One("success")
			r.Put("new", "filename", "a").Put("newest", "filename", "a").Run(sdktest.CrashBeforeCommit)
			r.Run().Want(c.relationship, "new", "newest")
			out.want(c.want)
		}
	}
}

func TestPutSFTPFailsOnlyWhatCannotBeWritten(t *testing.T) {
	t.Parallel()
	out := newRemote(t, tree{"folder/x": "", "fixed/x": ""})
	out.must(os.Chmod(out.path("fixed"), 0o555))
	t.Cleanup(func() { out.must(os.Chmod(out.path("fixed"), 0o700)) })
	r := out.put(props{"Remote Path": out.Folder + "/${sub}"})
	wantText(t, r.Put("", "filename", "empty").Run().One("reject").Reason, "Reject Zero-Byte Files")
	for _, c := range [][3]string{
		{"", "../a", "not a plain name"}, {"", "/a", "not a plain name"}, {"", `..\a`, "backslash"}, {"", `\a`, "backslash"}, {"", "C:a", "drive"},
		{"", "a\x00", "NUL"}, {"a\x00", "a", "NUL"},
		{"..", "a", `adds ".."`}, {`folder\..`, "a", "backslash"}, {"missing", "a", "Create Directory"}, {"fixed", "a", "permission denied"},
		{"", "folder", "rename"}, {"", strings.Repeat("a", 300), "rename"},
	} {
		result := r.Put("bad", "sub", c[0], "filename", c[1]).Put("good", "filename", "good").Run().Want("success", "good")
		wantText(t, result.One("failure").Reason, c[2])
	}
	out.want(tree{"folder/x": "", "fixed/x": "", "good": "good"})
}

func TestPutSFTPMakesFoldersAndSetsMarks(t *testing.T) {
	t.Parallel()
	for _, blind := range []bool{false, true} {
		out := newRemote(t, nil)
		r := out.put(props{
			"Remote Path": out.Folder + "/${path}", "Create Directory": true, "Disable Directory Listing": blind,
			"Permissions": "rw-r-----", "Last Modified Time": "2024-03-01T08:30:00+0100", "Remote Owner": "54321",
		})
		out.must(r.Verify())
		out.want(tree{})
		r.Put("1", "filename", "a", "path", "x/y").Put("2", "filename", "b", "path", "x").Run().Want("success", "1", "2")
		out.want(tree{"x/y/a": "1", "x/b": "2"})
		if info, err := os.Stat(out.path("x/y/a")); err != nil || info.Mode() != 0o640 || !info.ModTime().Equal(time.Date(2024, 3, 1, 7, 30, 0, 0, time.UTC)) {
			t.Errorf("the file is %v, %v", info, err)
		}
		wantText(t, r.Log(), "Cannot set a file's owner")
	}
}

func TestPutSFTPWritesThroughNoLink(t *testing.T) {
	t.Parallel()
	for _, settings := range []props{nil, {"Dot Rename": false}, {"Temporary Filename": "draft"}} {
		out := newRemote(t, tree{"secret": "kept", "out/x": ""})
		out.must(os.Chmod(out.path("secret"), 0o666))
		out.must(os.Symlink("../secret", out.path("out/a")))
		out.must(os.Symlink("../secret", out.path("out/draft")))
		r := sdktest.Start(t, sdk.Sink[PutSFTP](), out.settings(props{"Remote Path": out.path("out")}, settings))
		r.Put("new", "filename", "a").Run().Want("success", "new")
		out.want(tree{"secret": "kept", "out/x": "", "out/a": "new"})
	}
}

func TestPutSFTPPausesAtAFolderThatNoFlowFileMayWriteTo(t *testing.T) {
	t.Parallel()
	out := newRemote(t, nil)
	out.must(os.Mkdir(out.path("closed"), 0o555))
	for _, folder := range []string{"closed", "closed/${now():format('yyyy')}"} {
		result, err := out.put(props{"Remote Path": out.path(folder), "Create Directory": true}).Put("1").Put("2").Try()
		wantText(t, err, "permission denied")
		result.WantNothing()
	}
}
