package hdfs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestListedFilesAreFetched(t *testing.T) {
	r := newRig(t)
	r.write("2024/é a.csv", "abc")
	list := r.start("list", props{"Directory": "hdfs://elsewhere:9000" + r.Folder + "//"})
	f := list.Run().One("success")
	wantAttributes(t, f, "filename", "é a.csv", "path", r.at("2024"), "hdfs.owner", "mill", "hdfs.group", "supergroup", "hdfs.length", "3",
		"hdfs.replication", "2", "hdfs.permissions", "rw-r--r--", "hdfs.lastModified", fmt.Sprint(r.stat("2024/é a.csv").ModTime().UnixMilli()))
	wantText(t, list.Log(), "names another host")
	fetched := r.start("fetch", props{"HDFS Filename": nil}).PutFile(f).Run().Want("success", "abc")
	wantAttributes(t, fetched.One("success"), "hadoop.file.url", "hdfs://"+r.NameNodes[0]+r.at("2024/é a.csv"))

	writer := sdktest.Service(sdk.Service[records.JsonRecordSetWriter]())
	wantText(t, r.start("list", props{"Record Writer": writer}).Run().One("success").Content,
		`"permissions":"rw-r--r--","owner":"mill","group":"supergroup","replication":2,"symLink":false,"encrypted":false,"erasureCoded":false}]`)

	r.write("old", "x")
	r.admin(func(c *hadoop.Client) error { return c.Chtimes(r.at("old"), time.Unix(1e9, 0), time.Unix(1e9, 0)) })
	wantNames(t, filenames(list.Restart().Run()), "old")
	wantNames(t, filenames(r.start("list", props{"maximum-file-age": "1 day"}).Run()), "é a.csv")
	wantNames(t, filenames(r.start("list", props{"minimum-file-age": "1 day"}).Run()), "old")
	_, err := list.Seek("2020-01-01T00:00:00Z")
	check(t, err)
	wantNames(t, filenames(list.Run()), "é a.csv")
}

func TestAFolderOfSeveralPagesIsListedWhole(t *testing.T) {
	r := newRig(t)
	var want []string
	r.admin(func(c *hadoop.Client) (err error) {
		for i := 0; i < 250 && err == nil; i++ {
			want = append(want, fmt.Sprintf("f%03d", i))
			err = c.CreateEmptyFile(r.at(want[i]))
		}
		return err
	})
	wantNames(t, filenames(r.start("list", nil).Run()), want...)
}

func TestFilters(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a.csv", ".b.csv", "in/c.csv", ".hidden/d.csv", "e.txt", "f.csv._COPYING_"} {
		r.write(name, "x")
	}
	const mode = "File Filter Mode"
	for _, c := range []struct {
		step     string
		settings props
		want     string
	}{
		{"list", nil, "a.csv c.csv e.txt"},
		{"list", props{"Recurse Subdirectories": false}, "a.csv e.txt"},
		{"list", props{"File Filter": `.*\.csv`}, ".b.csv a.csv"},
		{"list", props{"File Filter": `.*\.csv`, mode: "filter-mode-files-only"}, ".b.csv a.csv c.csv d.csv"},
		{"list", props{"File Filter": `/.*/in/.*`, mode: "filter-mode-full-path"}, "c.csv"},
		{"list", props{"File Filter": `hdfs://.*\.txt`, mode: "filter-mode-full-path"}, "e.txt"},
		{"get", nil, "a.csv c.csv d.csv e.txt"},
		{"get", props{"Ignore Dotted Files": false, "File Filter Regex": `.?.\.csv`}, ".b.csv a.csv c.csv d.csv"},
		{"get", props{"Filter Match Name Only": false, "File Filter Regex": `in/.*|e.*`}, "c.csv e.txt"},
	} {
		runner := r.start(c.step, c.settings)
		if c.step == "get" {
			runner = r.start(c.step, c.settings, props{"Keep Source File": true})
		}
		wantNames(t, filenames(runner.Run()), strings.Fields(c.want)...)
	}
}

func TestGetDeletesOnlyWhatIsSaved(t *testing.T) {
	r := newRig(t)
	r.write("a", "1")
	r.write("in/deep/b", "2")
	get := r.start("get", nil)
	get.Run(sdktest.CrashBeforeCommit).WantNothing()
	wantNames(t, r.names(), "a", "in/deep/b")
	get.Run(sdktest.CrashAfterCommit)
	got := get.Run().Want("success", "1", "2").Files("success")
	wantAttributes(t, got[0], "path", ".", "filename", "a")
	wantAttributes(t, got[1], "path", "in/deep", "filename", "b")
	wantNames(t, r.names())
}

// The name node shows neither the size nor the date of what a writer has added, so only the open file tells.
func TestAFileThatIsStillOpenWaits(t *testing.T) {
	r := newRig(t)
	check(t, r.as("mill", func(c *hadoop.Client) error {
		begun, err := c.Create(r.at("begun"))
		check(t, err)
		half, err := c.Create(r.at("half"))
		check(t, err)
		_, err = half.Write([]byte("first "))
		check(t, err)
		check(t, half.Sync())
		r.write("whole", "whole")

		live := r.start("get", nil, sdktest.Every(20*time.Millisecond)).Go()
		live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).Want("success", "whole")
		_, err = half.Write([]byte("second"))
		check(t, err)
		check(t, closeWhole(half))
		live.Await(func(got *sdktest.Result) bool { return len(got.Files("success")) > 0 }).Want("success", "first second")
		rest, err := live.Stop()
		rest.WantNothing()
		check(t, err)
		return closeWhole(begun)
	}))
}

func TestAFileThatCannotBeFetchedFailsAlone(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "secret", "folder/b", "plain.gz"} {
		r.write(name, "1")
	}
	r.admin(func(c *hadoop.Client) error { return c.Chmod(r.at("secret"), 0o600) })
	r.admin(func(c *hadoop.Client) error { return c.Mkdir(r.at("striped"), 0o777) })
	r.Order("erasure?"+r.at("striped"), nil)
	r.admin(func(c *hadoop.Client) error { return c.CreateEmptyFile(r.at("striped/c")) })
	fetch := r.start("fetch", props{"User Name": "other", "Compression Codec": "AUTOMATIC"})
	for name, reason := range map[string]string{
		"gone": "does not exist", "secret": "permission denied", "folder": "is a folder", "folder/../a": `adds ".."`, "a:b": "colon",
		"plain.gz": "decompress as gzip", "striped/c": "erasure-coded", "a/b": "",
	} {
		failed := fetch.Put("old", "filename", name).Put("", "filename", "a").Run().Want("success", "1").Want("failure", "old").One("failure")
		wantText(t, failed.Attributes["hdfs.failure.reason"], reason)
	}
	wantText(t, filenames(r.start("list", props{"User Name": "other"}).Run()), "secret")
	r.write("damaged", prose(100_000))
	r.Order("damage?"+r.at("damaged"), nil)
	fetch.Put("old", "filename", "damaged").Run().Want("comms.failure", "old")
	wantHeld(t, r.start("put", props{"Directory": r.at("striped/new")}).Put("x"), "erasure-coded")
}
