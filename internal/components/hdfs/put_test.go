package hdfs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

const onConflict = "Conflict Resolution Strategy"

func TestPutWritesFilesAsTheyAreAskedFor(t *testing.T) {
	r, content := newRig(t), prose(3<<20+17)
	put := r.start("put", props{"Directory": r.at("${day}/in"), "User Name": "hdfs", "Block Size": "1 MB", "Replication": 1,
		"Permissions umask": "027", "Remote Owner": "${who}", "Remote Group": "staff"})
	result := put.Put(content, "filename", "a", "day", "1", "who", "zoe").Put("", "filename", "b", "day", "1").Run().Want("success", content, "")
	wantAttributes(t, result.Files("success")[0], "absolute.hdfs.path", r.at("1/in"), "target.dir.created", "true",
		"hadoop.file.url", "hdfs://"+r.NameNodes[0]+r.at("1/in/a"))
	wantAttributes(t, result.Files("success")[1], "target.dir.created", "false")
	wantNames(t, r.names(), "1/in/a", "1/in/b")
	file, folder := r.stat("1/in/a"), r.stat("1/in")
	wantText(t, fmt.Sprintln(file.Mode(), file.Owner(), file.OwnerGroup(), file.Replication(), file.BlockSize(), folder.Mode(), folder.Owner()),
		"-rw-r----- zoe staff 1 1048576 drwxr-x--- zoe")
	r.start("fetch", props{"User Name": "zoe"}).Put("", "filename", "1/in/a").Run().Want("success", content)

	refused := r.start("put", props{"Remote Owner": "zoe"})
	refused.Put("x").Run().Want("success", "x")
	wantText(t, refused.Log(), "Cannot set the owner")
}

func TestConflicts(t *testing.T) {
	for _, strategy := range []string{"writeAndRename", "simpleWrite"} {
		r := newRig(t)
		for conflict, want := range map[string]string{"fail": "1", "ignore": "1", "replace": "3", "append": "123"} {
			put := r.start("put", props{onConflict: conflict, "Writing Strategy": strategy})
			result := put.Put("1", "filename", conflict).Put("2", "filename", conflict).Put("3", "filename", conflict).Run()
			if conflict == "fail" {
				result.Want("failure", "2", "3")
			} else {
				result.Want("success", "1", "2", "3")
			}
			if got := r.read(conflict); got != want {
				t.Errorf("%s with %s left %q", conflict, strategy, got)
			}
		}
		r.write("folder/kept", "x")
		for _, conflict := range []string{"replace", "append"} {
			r.start("put", props{onConflict: conflict, "Writing Strategy": strategy}).Put("1", "filename", "folder").Run().Want("failure", "1")
		}
		wantNames(t, r.names(), "append", "fail", "folder/kept", "ignore", "replace")
	}
}

func TestBadNamesFailAlone(t *testing.T) {
	r := newRig(t)
	r.write("file", "x")
	put := r.start("put", props{"Directory": r.at("${folder}")})
	for _, attributes := range [][]string{
		{"filename", "a/b"}, {"filename", "12:30"}, {"filename", strings.Repeat("n", 300)}, {"folder", "../x"}, {"folder", "file"}, {"folder", "file/in"},
		{"filename", ".snapshot"},
	} {
		put.Put("bad", attributes...).Run().Want("failure", "bad")
	}
	wantNames(t, r.names(), "file")
}

func TestAFolderThatMayNotBeWrittenTo(t *testing.T) {
	r := newRig(t)
	wantHeld(t, r.start("put", props{"User Name": "other"}).Put("x"), "permission denied")
	r.start("put", props{"User Name": "other", "Directory": "${folder}"}).Put("x", "folder", r.Folder).Run().Want("failure", "x")
	r.Order("quota?"+r.Folder, nil)
	wantHeld(t, r.start("put", nil, briefly()).Put("x"), "NSQuotaExceededException")
}

func TestSafeModeIsWaitedOut(t *testing.T) {
	r := newRig(t)
	r.Order("safemode?ENTER", nil)
	t.Cleanup(func() { r.Order("safemode?LEAVE", nil) })
	put := r.start("put", nil, briefly()).Put("1", "filename", "a")
	wantHeld(t, put, "safe mode")
	r.Order("safemode?LEAVE", nil)
	put.Configure(r.settings("put", nil)).Run().Want("success", "1")
}

func TestAnotherWritersLeaseIsWaitedOut(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	appending := props{onConflict: "append"}
	put := r.start("put", appending, briefly()).Put("3", "filename", "a")
	r.admin(func(c *hadoop.Client) error {
		w, err := c.Append(r.at("a"))
		check(t, err)
		_, err = w.Write([]byte("2"))
		check(t, err)
		wantHeld(t, put, "AlreadyBeingCreatedException")
		return closeWhole(w)
	})
	put.Configure(r.settings("put", appending)).Run().Want("success", "3")
	wantText(t, r.read("a"), "123")
}

func TestATornAppendAddsNoPartTwice(t *testing.T) {
	r, content := newRig(t), prose(300_000)
	hdfs, err := (&Connection{NameNodes: strings.Join(r.NameNodes, ","), User: "mill", Timeout: time.Minute}).cluster(slog.Default())
	check(t, err)
	defer hdfs.close()
	to := &destination{cluster: hdfs}
	appendAll := func(ctx context.Context, name, text string) error {
		w, err := to.Append(ctx, r.at(name))
		if err != nil {
			return err
		}
		_, err = io.Copy(w, io.LimitReader(strings.NewReader(text), 1<<30)) // in several writes
		check(t, err)
		return w.Commit()
	}
	other := content[:100_000] + "other"
	for name, c := range map[string]struct{ torn, want string }{
		"same": {content[:200_000], content}, "whole": {content, content}, "other": {other, other + content},
	} {
		r.write(name, "start")
		w, err := to.Append(t.Context(), r.at(name))
		check(t, err)
		_, err = io.WriteString(w, c.torn)
		check(t, err)
		check(t, w.(*writer).file.Sync())
		w.Abort()
		deadline := time.Now().Add(time.Minute)
		for err = appendAll(t.Context(), name, content); sdk.IsTransient(err) && time.Now().Before(deadline); err = appendAll(t.Context(), name, content) {
			time.Sleep(2 * time.Second) // each request starts the recovery anew
		}
		check(t, err)
		check(t, appendAll(t.Context(), name, content[:5]))
		if got, want := r.read(name), "start"+c.want+content[:5]; got != want {
			t.Errorf("%s has %d bytes, want %d", name, len(got), len(want))
		}
	}
}

func TestANameServiceFailsOver(t *testing.T) {
	r := newRig(t)
	core := saved(t, site("fs.defaultFS", "hdfs://weir", "fs.permissions.umask-mode", "077"))
	own := saved(t, site("dfs.nameservices", "weir", "dfs.ha.namenodes.weir", "a, b", "dfs.replication", "1", "dfs.blocksize", "2m",
		"dfs.namenode.rpc-address.weir.a", r.NameNodes[0], "dfs.namenode.rpc-address.weir.b", r.NameNodes[1]))
	t.Setenv("HADOOP_USER_NAME", "mill")
	put := r.start("put", props{"Name Nodes": nil, "User Name": nil, "Hadoop Configuration Resources": core + ", " + own})
	check(t, put.Verify())
	live := put.Go()
	for _, name := range []string{"a", "b", "c"} {
		put.Put(name, "filename", name)
		f := live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).One("success")
		if wantAttributes(t, f, "hadoop.file.url", "hdfs://weir"+r.at(name)); name != "c" {
			r.Order("failover", nil)
		}
	}
	_, err := live.Stop()
	check(t, err)
	file := r.stat("b")
	wantText(t, fmt.Sprintln(file.Mode(), file.Owner(), file.Replication(), file.BlockSize()), "-rw------- mill 1 2097152")
}

func TestASilentNameNodeIsLeftForTheNext(t *testing.T) {
	r := newRig(t)
	silent := testserver.NewProxy(t, r.NameNodes[0])
	silent.Stall()
	nodes := strings.Join(append([]string{silent.Addr()}, r.NameNodes...), ",")
	r.start("put", props{"Name Nodes": nodes, "Communications Timeout": "2 sec"}, sdktest.GiveUp(time.Minute)).Put("1").Run().Want("success", "1")
}
