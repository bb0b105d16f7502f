package hdfs

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/sdktest"
)

func reached(paths ...string) string {
	c, err := (&Connection{Resources: strings.Join(paths, ","), User: "mill"}).cluster(slog.Default())
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(c.Site, c.options.Addresses)
}

func TestConfigurationFiles(t *testing.T) {
	t.Setenv("WEIR_TEST_NODE", "from-env")
	const fs, nodes = "fs.defaultFS", "dfs.ha.namenodes.ns"
	plain := site(fs, "hdfs://node:9000/")
	for text, want := range map[string]string{
		plain: "hdfs://node:9000[node:9000]",
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"):                                     "[node:9000]",
		"\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00":                   "[node:9000]",
		strings.Replace(plain, `"?>`, "\" encoding=\"ISO-8859-1\"?><!-- Zo\xeb -->", 1):        "[node:9000]",
		`<configuration><property name="fs.default.name" value="hdfs://old"/></configuration>`: "hdfs://old[old:8020]",
		site(fs, "\n hdfs://${host}:1\n", "host", "${env.WEIR_TEST_NODE:-x}"):                  "[from-env:1]",
		site(fs, "hdfs://ns", nodes, "a", "dfs.namenode.rpc-address.ns.a", "one:1"):            "hdfs://ns[one:1]",
		site(fs, "hdfs://ns", nodes, "a"):                                                      "none of them sets dfs.namenode.rpc-address.ns.a",
		site(fs, "${fs.defaultFS}"):                                                            "speaks only to hdfs://",
		site(fs, "s3a://bucket"):                                                               "speaks only to hdfs://",
		site(fs, "hdfs://node", "hadoop.security.authentication", "Kerberos"):                  "Weir has no Kerberos",
		site("dfs.replication", "1"):                                                           "none of them sets fs.defaultFS",
		plain[:len(plain)-9]:                                                                   "site.xml",
		"<html/>":                                                                              "starts with <html>",
		"":                                                                                     "it is empty",
		`<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="site.xml"/></configuration>`: "included more than 8 deep",
	} {
		wantText(t, reached(saved(t, text)), want)
	}
	first, later := saved(t, plain), saved(t, site(fs, "hdfs://later:1"))
	wantText(t, reached(first, later), "[later:1]")
	wantText(t, reached(saved(t, strings.Replace(plain, "</value>", "</value><final>true</final>", 1)), later), "[node:9000]")
	wantText(t, reached(saved(t, `<configuration xmlns:xi="x"><xi:include href="`+later+`"/></configuration>`)), "[later:1]")
	wantText(t, reached(filepath.Join(t.TempDir(), "gone.xml")), "gone.xml")
}

func FuzzConfiguration(f *testing.F) {
	f.Add([]byte(site("fs.defaultFS", "hdfs://${a}", "a", "ns", "dfs.ha.namenodes.ns", "x", "dfs.blocksize", "1g")))
	f.Fuzz(func(t *testing.T, data []byte) {
		conf := configuration{}
		_ = conf.parse(data, func(string) error { return nil })
		if _, nodes, err := conf.nameNodes(); err == nil && len(nodes) == 0 {
			t.Error("no nodes, and no error")
		}
		if replication, blockSize, _, _ := conf.fileDefaults(); replication < 0 || blockSize < 0 {
			t.Errorf("%d copies of %d bytes", replication, blockSize)
		}
	})
}

func TestPaths(t *testing.T) {
	c, err := (&Connection{NameNodes: "hdfs://node:1", User: "mill"}).cluster(slog.Default())
	check(t, err)
	for written, want := range map[string]string{
		"/a//b/": "/a/b", "in": "/user/mill/in", "./in": "/user/mill/in", "hdfs://node:1/a": "/a", "hdfs:///a": "/a", "hdfs://node:1": "/", "s3a://b/a": "", "/a/12:30": "",
	} {
		if got, err := c.absolute(written); got != want || (err != nil) != (want == "") {
			t.Errorf("%q is %q, %v", written, got, err)
		}
	}
}

func TestWrongSettingsAreRefusedByName(t *testing.T) {
	r := &rig{t: t, HDFSCluster: testserver.HDFSCluster{NameNodes: []string{"127.0.0.1:1"}, Folder: "/in"}}
	for property, value := range map[string]any{
		"Kerberos Principal": "a@B", "kerberos-user-service": "x", "Compression codec": "LZO", "Block Size": "1000 B", "Permissions Umask": "089",
		"Name Nodes": nil, "Additional Classpath Resources": "/lib", "Ignore Locality": true,
	} {
		_, err := sdktest.Check(component("put"), r.settings("put", props{property: value}))
		wantText(t, err, property)
	}
}

func TestEveryStepWaitsForAClusterThatIsDownOrSilent(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	silent := testserver.NewProxy(t, other.Listener.Addr().String())
	silent.Stall()
	for node, reason := range map[string]string{testserver.FreeAddress(t): "no available namenodes", silent.Addr(): ""} {
		r := &rig{t: t, HDFSCluster: testserver.HDFSCluster{NameNodes: []string{node}, Folder: "/in"}}
		for _, name := range []string{"list", "fetch", "get", "put"} {
			runner := r.start(name, props{"Communications Timeout": "30 ms"}, briefly())
			if name == "fetch" || name == "put" {
				runner.Put("x")
			}
			result, err := runner.Try()
			if result.WantNothing(); err == nil || !strings.Contains(err.Error(), reason) || runner.Verify() == nil {
				t.Errorf("%s gave %v", name, err)
			}
		}
	}

	c, err := (&Connection{NameNodes: silent.Addr(), User: "mill", Timeout: time.Hour}).cluster(slog.Default())
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := c.Stat(ctx, "/"); err == nil {
		t.Error("a stop did not end the call")
	}
}

// A name node's web port is often taken for its RPC port. Its "HTTP" reads as a length of 1.2 GB.
func TestAWebPortIsNoNameNode(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	r := &rig{t: t, HDFSCluster: testserver.HDFSCluster{NameNodes: []string{web.Listener.Addr().String()}, Folder: "/in"}}
	wantText(t, r.start("list", nil).Verify(), "not its RPC port")
}
