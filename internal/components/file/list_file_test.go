package file

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func (f folder) list(props sdktest.Props) *sdktest.Runner {
	all := sdktest.Props{"Input Directory": f.root, "Quiet Time": "0 sec"}
	maps.Copy(all, props)
	return sdktest.Start(f.t, sdk.Source[ListFile](), all)
}

func wantListed(t *testing.T, result *sdktest.Result, want string) {
	t.Helper()
	var names []string
	for _, f := range result.Files("success") {
		names = append(names, f.Attributes["path"]+f.Attributes["filename"])
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("listed %q, want %q", got, want)
	}
}

func TestP2FilesWithTheSameOrAnOlderTimeAreListedOnce(t *testing.T) {
	for _, props := range []sdktest.Props{{}, {"Listing Strategy": "entities"}, {"Input Directory Location": "Remote"}} {
		in := newFolder(t, tree{"a.csv": "a"})
		r := in.list(props)
		wantListed(t, r.Run(), "./a.csv")

		in.write("b.csv", "b")
		in.must(os.Chtimes(in.path("b.csv"), time.Time{}, in.stat("a.csv").ModTime()))
		in.write("old/c.csv", "c")
		in.backdate("old/c.csv", 365*24*time.Hour)
		r.Restart().Run(sdktest.CrashBeforeCommit).WantNothing()
		wantListed(t, r.Run(), "old/c.csv ./b.csv")
		r.Restart().Run().WantNothing()
		in.want(tree{"a.csv": "a", "b.csv": "b", "old/c.csv": "c"})
	}
}

func TestListFileListsAgainWhatChangedOrCameBack(t *testing.T) {
	in, away := newFolder(t, tree{"a": "1"}), newFolder(t, nil)
	r := in.list(nil)
	wantListed(t, r.Run(), "./a")
	in.must(os.Chmod(in.path("a"), 0o600))
	r.Run().WantNothing()

	in.write("a", "12")
	if got := r.Run().One("success").Attributes; got["file.size"] != "2" || got["absolute.path"] != in.root+"/" || got["file.permissions"] != "rw-------" {
		t.Errorf("got %v", got)
	}
	in.must(os.Rename(in.path("a"), away.path("a")))
	r.Run().WantNothing()
	in.must(os.Rename(away.path("a"), in.path("a")))
	wantListed(t, r.Run(), "./a")
}

func TestListFileRemembersAShareThatIsNotMounted(t *testing.T) {
	top := newFolder(t, tree{"share/a": "1"})
	r := top.list(sdktest.Props{"Input Directory": top.path("share")})
	wantListed(t, r.Run(), "./a")
	top.must(os.Rename(top.path("share"), top.path("unmounted")))
	top.must(os.Mkdir(top.path("share"), 0o777))
	r.Run().WantNothing()
	top.must(os.Remove(top.path("share")))
	top.must(os.Rename(top.path("unmounted"), top.path("share")))
	r.Run().WantNothing()
}

func TestListFileSettings(t *testing.T) {
	in := newFolder(t, tree{"new": "", "sub/old": "", "half.part": ""})
	in.backdate("sub/old", 4*time.Hour)

	r := in.list(sdktest.Props{"Listing Strategy": "none", "Include File Attributes": false})
	wantListed(t, r.Run(), "sub/old ./new")
	if got := r.Run().Files("success"); len(got) != 2 || got[0].Attributes["file.owner"] != "" {
		t.Errorf("the second run gave %v", got)
	}
	wantListed(t, in.list(sdktest.Props{"Path Filter": "sub"}).Run(), "sub/old")
	wantListed(t, in.list(sdktest.Props{"Path Filter": "|x"}).Run(), "./new")

	r = in.list(sdktest.Props{"Listing Strategy": "entities", "Entity Tracking Initial Listing Target": "window", "Max Disk Operation Time": "0 sec"})
	wantListed(t, r.Run(), "./new")
	in.write("older", "")
	in.backdate("older", 5*time.Hour)
	wantListed(t, r.Restart().Run(), "./older")
	if !strings.Contains(r.Log(), "Max Disk Operation Time") || strings.Contains(r.Log(), "Max Directory Listing Time") {
		t.Errorf("the log is %s", r.Log())
	}
}

func TestListFileWritesRecords(t *testing.T) {
	in := newFolder(t, tree{"a": "12", "b\xff": ""})
	in.must(os.Chtimes(in.path("a"), time.Time{}, time.Unix(1_700_000_000, 123_456_000)))
	writer := sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())
	r := in.list(sdktest.Props{"Record Writer": writer, "Include File Attributes": false, "File Filter": "(?s).*"})
	result := r.Run().Want("success", `[{"filename":"a","path":"`+in.root+`","directory":false,"size":2,`+
		`"lastModified":"2023-11-14T22:13:20.123Z","permissions":null,"owner":null,"group":null}]`)
	if refused := result.Files(""); len(refused) != 1 || refused[0].Attributes["filename"] != "b\xff" {
		t.Errorf("refused %v", refused)
	}
	r.Run().WantNothing()
}

func TestListFileListsNothingTwiceWhenItsSettingsChange(t *testing.T) {
	in, other := newFolder(t, tree{"a.csv": "", "sub/b.txt": ""}), newFolder(t, tree{"a.csv": ""})
	r := in.list(nil)
	for _, c := range []struct{ folder, filter, want string }{
		{in.root, `.*\.csv`, "./a.csv"}, {in.root, `.*\.txt`, "sub/b.txt"}, {other.root, ".*", "./a.csv"}, {in.path("sub"), ".*", ""}, {in.root, ".*", ""},
	} {
		wantListed(t, r.Configure(sdktest.Props{"Input Directory": c.folder, "File Filter": c.filter, "Quiet Time": "0 sec"}).Run(), c.want)
	}
}

func TestSeekCountsTheFilesUpToATimeAsListed(t *testing.T) {
	in := newFolder(t, tree{"old.csv": "a", "sub/last.csv": "b", "new.csv": "c"})
	last := time.Date(2024, 3, 1, 8, 0, 0, 123_456_789, time.UTC)
	for name, after := range map[string]time.Duration{"old.csv": -time.Hour, "sub/last.csv": 0, "new.csv": time.Millisecond} {
		in.must(os.Chtimes(in.path(name), time.Time{}, last.Add(after)))
	}
	r := in.list(nil)
	for _, c := range [][2]string{
		{"1709280000123", "./new.csv"}, {"2024-03-01T15:30:00+08:00", "sub/last.csv ./new.csv"}, {"start", "./old.csv sub/last.csv ./new.csv"}, {"end", ""},
	} {
		_, err := r.Seek(c[0])
		in.must(err)
		wantListed(t, r.Run(), c[1])
	}
	if _, err := r.Seek("2024-03-01"); err == nil || !strings.Contains(err.Error(), "is not a position") {
		t.Errorf("a day without a zone gave %v", err)
	}
}
