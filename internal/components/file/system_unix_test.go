//go:build unix

package file

import (
	"os"
	"os/user"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestGetFileWritesNiFisAttributes(t *testing.T) {
	in := newFolder(t, tree{"2024/05/a b.csv": "1", "top": "2"})
	modified, accessed := time.Date(2024, 3, 1, 8, 30, 0, 0, time.Local), time.Date(2024, 3, 2, 9, 0, 0, 0, time.Local)
	in.must(os.Chmod(in.path("2024/05/a b.csv"), 0o640))
	in.must(os.Chtimes(in.path("2024/05/a b.csv"), accessed, modified))
	me, err := user.Current()
	in.must(err)

	files := in.get(nil).Run().Want("success", "1", "2").Files("success")
	got := files[0].Attributes
	for name, want := range map[string]string{
		"filename": "a b.csv", "path": "2024/05/", "absolute.path": in.root + "/2024/05/",
		"file.lastModifiedTime": "2024-03-01T08:30:00" + modified.Format("-0700"),
		"file.lastAccessTime":   "2024-03-02T09:00:00" + accessed.Format("-0700"),
		"file.permissions":      "rw-r-----", "file.owner": me.Username,
	} {
		if got[name] != want {
			t.Errorf("%s = %q, want %q", name, got[name], want)
		}
	}
	if _, err := time.Parse("2006-01-02T15:04:05-0700", got["file.creationTime"]); err != nil || got["file.group"] == "" {
		t.Errorf("attributes = %v", got)
	}
	if path := files[1].Attributes["path"]; path != "/" {
		t.Errorf("at the top, path = %q", path)
	}
}

func TestGetFileWithLinksAndPipes(t *testing.T) {
	elsewhere, in := newFolder(t, tree{"target": "linked"}), newFolder(t, tree{"one": "twice"})
	elsewhere.backdate("target", time.Hour)
	in.must(os.Symlink(elsewhere.path("target"), in.path("link")))
	in.must(os.Symlink(elsewhere.root, in.path("folder")))
	in.must(os.Symlink("nowhere", in.path("dangling")))
	in.must(os.Link(in.path("one"), in.path("two")))
	in.must(syscall.Mkfifo(in.path("pipe"), 0o666))

	r := in.get(nil)
	r.Run().Want("success", "linked", "twice", "twice")
	r.Run().WantNothing()
	in.want(tree{})
	elsewhere.want(tree{"target": "linked"})
}

func TestGetFileDeletesAFileWhoseNameIsNotUTF8(t *testing.T) {
	in := newFolder(t, nil)
	if err := os.WriteFile(in.path("caf\xe9"), []byte("1"), 0o666); err != nil {
		t.Skipf("this file system refuses such a name: %v", err)
	}
	r := in.get(nil)
	r.Run(sdktest.CrashAfterCommit)
	if name := r.Run().One("success").Attributes["filename"]; name != "caf\xe9" {
		t.Errorf("filename = %q", name)
	}
	in.want(tree{})
}

func TestPutFileSetsTimeAndPermissions(t *testing.T) {
	for _, permissions := range []string{"rw-r-----", "640", "0640"} {
		out := newFolder(t, nil)
		r := out.put(sdktest.Props{"Permissions": permissions, "Last Modified Time": "${at}"})
		r.Put("1", "filename", "a", "path", "sub", "at", "2024-03-01T08:30:00+0100").Run().One("success")
		file, parent := out.stat("sub/a"), out.stat("sub")
		if file.Mode() != 0o640 || parent.Mode().Perm() != 0o750 || !file.ModTime().Equal(time.Date(2024, 3, 1, 7, 30, 0, 0, time.UTC)) {
			t.Errorf("with %s the file is %v of %v, in %v", permissions, file.Mode(), file.ModTime(), parent.Mode())
		}
	}
}

func TestPutFileSetsTheOwnerOrWarns(t *testing.T) {
	out := newFolder(t, nil)
	r := out.put(sdktest.Props{"Owner": "${owner}", "Group": "54321"})
	r.Put("1", "filename", "a", "owner", "12345").Put("2", "filename", "b", "owner", "no such user").Run().Want("success", "1", "2")
	if !strings.Contains(r.Log(), `owner="no such user"`) {
		t.Error("there is no warning of the unknown owner")
	}
	got := detailsOf(out.stat("a"))
	if changed := got.owner == "12345" && got.group == "54321"; changed == strings.Contains(r.Log(), "owner=12345") {
		t.Errorf("the file belongs to %s:%s, and the log disagrees", got.owner, got.group)
	}
}

func TestPutFileReplacesALinkAndNotItsTarget(t *testing.T) {
	elsewhere, out := newFolder(t, tree{"target": "kept"}), newFolder(t, nil)
	out.must(os.Symlink(elsewhere.path("target"), out.path("a")))
	out.put(sdktest.Props{"Conflict Resolution Strategy": "replace"}).Put("new", "filename", "a").Run().One("success")
	out.want(tree{"a": "new"})
	elsewhere.want(tree{"target": "kept"})
}
