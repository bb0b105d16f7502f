package sftp

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestP1AHalfWrittenFileIsTakenOnceAndWhole(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a.csv": "0\n", "b.csv.part": "b\n"})
	in.date("a.csv", time.Now().Add(-time.Hour))
	getting := in.get(props{"Quiet Time": "2 sec", "Polling Interval": "50 ms"}).Go()
	want := in.writeSlowly("a.csv")
	in.must(os.Rename(in.path("b.csv.part"), in.path("b.csv")))
	getting.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) >= 2 }).Want("success", want, "b\n")
	rest, err := getting.Stop()
	in.must(err)
	rest.WantNothing()
	in.want(tree{})
}

func TestP1AHalfWrittenFileIsListedOnceAndFetchedWhole(t *testing.T) {
	testserver.Slow(t)
	t.Parallel()
	in := newRemote(t, tree{"a.csv": "0\n"})
	in.date("a.csv", time.Now().Add(-time.Hour))
	live := in.list(props{"Quiet Time": "2 sec"}).Go()
	want := in.writeSlowly("a.csv")
	listed := live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).One("success")
	in.fetch(props{
		"Hostname": "${sftp.remote.host}", "Port": "${sftp.remote.port}", "Username": "${sftp.listing.user}",
		"Remote File": "${path}/${filename}", "Completion Strategy": "Delete File",
	}).PutFile(listed).Run().Want("success", want)
	rest, err := live.Stop()
	in.must(err)
	rest.WantNothing()
	in.want(tree{})
}

// writeSlowly adds lines for longer than the Quiet Time, dated by a clock that is an hour slow.
func (r remote) writeSlowly(name string) (whole string) {
	file, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_APPEND, 0)
	r.must(err)
	whole = "0\n"
	for i := 1; i <= 10; i++ {
		last := time.Now()
		time.Sleep(250 * time.Millisecond)
		_, err := fmt.Fprintln(file, i)
		r.must(err)
		r.date(name, time.Now().Add(-time.Hour))
		if whole += fmt.Sprintln(i); time.Since(last) > 1800*time.Millisecond {
			r.t.Skip("the machine held the writer up, so the file did look complete")
		}
	}
	r.must(file.Close())
	return whole
}

func TestAFileThatMustBeSeenTwiceDoesNotWaitForTheSchedule(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1"})
	live := sdktest.Start(t, sdk.Source[ListSFTP](), in.source(props{"Quiet Time": "1 sec"}), sdktest.Every(24*time.Hour)).Go()
	in.wantListed(live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }), "a")
}

func TestP2FilesWithTheSameOrAnOlderTimeAreListedOnce(t *testing.T) {
	t.Parallel()
	in, now := newRemote(t, tree{"a.csv": "a"}), time.Now()
	in.date("a.csv", now)
	r := in.list(props{"Search Recursively": true})
	in.wantListed(r.Run(), "a.csv")

	in.must(in.write("b.csv", "b"))
	in.must(in.write("old/c.csv", "c"))
	in.date("b.csv", now)
	in.date("old/c.csv", now.AddDate(-1, 0, 0))
	r.Restart().Run(sdktest.CrashBeforeCommit).WantNothing()
	in.wantListed(r.Run(), "old/c.csv b.csv")
	r.Restart().Run().WantNothing()

	_, err := r.Seek(fmt.Sprint(now.AddDate(0, -1, 0).UnixMilli()))
	in.must(err)
	in.wantListed(r.Run(), "a.csv b.csv")
}

func TestListSFTPChoosesFiles(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a.csv": "1", "big.txt": "12345", ".hidden": "1", "sub/b.csv": "1", "other/c.csv": "1", "closed/d": "1"})
	for name := range in.files() {
		in.date(name, time.Unix(1_700_000_000, 0))
	}
	in.must(os.Symlink("a.csv", in.path("link")))
	in.must(os.Symlink("nowhere", in.path("dangling")))
	in.must(os.Symlink("../other", in.path("sub/there")))
	in.must(os.Symlink("../sub", in.path("other/back")))
	in.must(os.Symlink("/", in.path("top")))
	in.must(os.Chmod(in.path("closed"), 0))
	t.Cleanup(func() { in.must(os.Chmod(in.path("closed"), 0o700)) })
	for _, c := range []struct {
		settings props
		want     string
	}{
		{nil, "a.csv big.txt"},
		{props{"Ignore Dotted Files": false, "Maximum File Size": "1 B"}, ".hidden a.csv"},
		{props{"Search Recursively": true, "Path Filter Regex": "sub", "File Filter Regex": `.*\.csv`}, "a.csv sub/b.csv"},
		{props{"Search Recursively": true, "Follow Symbolic Links": true}, "a.csv big.txt link other/back/b.csv other/c.csv sub/b.csv sub/there/c.csv"},
		{props{"Maximum File Age": "1 day"}, ""},
		{props{"Listing Strategy": "entities", "Entity Tracking Initial Listing Target": "window"}, ""},
	} {
		in.wantListed(in.list(c.settings).Run(), c.want)
	}
}

func TestTheSourcesWriteNiFisAttributes(t *testing.T) {
	t.Parallel()
	in, modified := newRemote(t, tree{"sub/a b.csv": "12"}), time.Unix(1_700_000_000, 0)
	in.date("sub/a b.csv", modified)
	relative := "./" + filepath.Base(in.Folder)
	settings := props{"Remote Path": relative, "Search Recursively": true}
	both := map[string]string{
		"filename": "a b.csv", "file.permissions": "rw-r--r--", "file.owner": fmt.Sprint(os.Getuid()),
		"file.lastModifiedTime": modified.Format("2006-01-02T15:04:05-0700"),
	}
	listed := in.list(settings).Run().One("success")
	wantAttributes(t, listed, both)
	wantAttributes(t, listed, map[string]string{
		"path": relative + "/sub", "file.size": "2", "sftp.remote.host": in.Host, "sftp.remote.port": in.Port, "sftp.listing.user": "by-password",
	})
	in.list(props{"Search Recursively": true, "Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())}).Run().Want("success", fmt.Sprintf(
		`[{"filename":"a b.csv","path":"%s/sub","directory":false,"size":2,"lastModified":"2023-11-14T22:13:20Z","permissions":"rw-r--r--","owner":"%d","group":"%d"}]`,
		in.Folder, os.Getuid(), os.Getgid()))

	got := in.get(settings).Run().Want("success", "12").One("success")
	wantAttributes(t, got, both)
	wantAttributes(t, got, map[string]string{"path": relative + "/sub/", "absolute.path": in.Folder + "/sub/", "getsftp.remote.source": in.Host})
	in.want(tree{})
}

func TestGetSFTPDeletesOnlyWhatIsSavedAndUnchanged(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1", "b": "2", "caf\xe9": "3"})
	for name := range in.files() {
		in.date(name, time.Unix(1_700_000_000, 0))
	}
	in.get(props{"Delete Original": false, "Remote Poll Batch Size": 2, "Max Selects": 1}).Run().Want("success", "1", "2", "3")
	r := in.get(nil)
	r.Run(sdktest.CrashBeforeCommit).WantNothing()
	in.want(tree{"a": "1", "b": "2", "caf\xe9": "3"})
	r.Run(sdktest.CrashAfterCommit)
	in.must(in.write("b", "2 and more"))
	r.Run().Want("success", "1", "2", "3", "2 and more")
	in.want(tree{})
}

func TestGetSFTPGoesPastWhatItMayNotReadOrDelete(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"closed": "1", "fixed/b": "2"})
	in.must(os.Chmod(in.path("closed"), 0))
	in.must(os.Chmod(in.path("fixed"), 0o555))
	t.Cleanup(func() { in.must(os.Chmod(in.path("fixed"), 0o700)) })
	r := in.get(props{"Search Recursively": true})
	r.Run().Want("success", "2")
	r.Restart().Run().WantNothing()
	wantText(t, r.Log(), "Cannot read a file")
	wantText(t, r.Log(), "Cannot delete a file")
}

func TestFetchSFTPFindsWhatAListingOfAFolderAboveNames(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1"})
	above := strings.Repeat("../", 20) + strings.TrimPrefix(in.Folder, "/")
	listed := in.list(props{"Remote Path": above}).Run().One("success")
	r := in.fetch(props{"Remote File": "${path}/${filename}", "Completion Strategy": "Move File", "Move Destination Directory": "${path}/done", "Create Directory": true})
	wantText(t, r.Put("", "path", above, "filename", "../a").Run().One("comms.failure").Reason, `adds ".."`)
	r.PutFile(listed).Run().Want("success", "1")
	in.want(tree{"done/a": "1"})
}

func TestFilesThatWereHiddenFromOneListingAreNotListedAgain(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"in/a": "1", "in/sub/b": "2"})
	deep := props{"Remote Path": in.path("in"), "Search Recursively": true}
	r := in.list(deep)
	r.Run().Want("success", "", "")

	in.must(os.Chmod(in.path("in/sub"), 0))
	r.Run()
	in.must(os.Chmod(in.path("in/sub"), 0o777))
	r.Run().WantNothing()

	in.must(os.Rename(in.path("in"), in.path("unmounted")))
	in.must(os.Mkdir(in.path("in"), 0o755))
	r.Run()
	in.must(os.Remove(in.path("in")))
	in.must(os.Rename(in.path("unmounted"), in.path("in")))
	r.Run().WantNothing()

	r.Configure(in.source(deep), props{"File Filter Regex": "a"}).Run()
	r.Configure(in.source(deep)).Run().WantNothing()
}

func TestGetSFTPDeletesNothingOnAServerThatItHasNotRead(t *testing.T) {
	t.Parallel()
	in := newRemote(t, tree{"a": "1"})
	r := in.get(nil)
	r.Run(sdktest.CrashAfterCommit)
	_, port, _ := net.SplitHostPort(testserver.NewProxy(t, net.JoinHostPort(in.Host, fmt.Sprint(in.Port))).Addr())
	r.Configure(in.source(props{"Port": port, "File Filter Regex": "none"})).Run()
	wantText(t, r.Log(), "another server")
	in.want(tree{"a": "1"})
}
