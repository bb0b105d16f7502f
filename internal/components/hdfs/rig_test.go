package hdfs

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func component(name string) sdk.Component {
	return Components()[map[string]int{"list": 0, "fetch": 1, "get": 2, "put": 3}[name]]
}

// rig is a folder of the user "mill" on the real cluster.
type rig struct {
	testserver.HDFSCluster
	t *testing.T
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{testserver.HDFS(t), t}
	check(t, r.as("mill", func(c *hadoop.Client) error { return c.Mkdir(r.Folder, 0o755) }))
	t.Cleanup(func() { r.admin(func(c *hadoop.Client) error { return c.RemoveAll(r.Folder) }) })
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// as has a new client each time, since the cluster may have been restarted.
func (r *rig) as(user string, call func(*hadoop.Client) error) error {
	client, err := hadoop.NewClient(hadoop.ClientOptions{Addresses: r.NameNodes, User: user, NamenodeReadTimeout: time.Minute})
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	return call(client)
}

func (r *rig) admin(call func(*hadoop.Client) error) {
	r.t.Helper()
	check(r.t, r.as("hdfs", call))
}

func (r *rig) at(name string) string { return path.Join(r.Folder, name) }

func (r *rig) settings(name string, more props) props {
	all := props{"Name Nodes": strings.Join(r.NameNodes, ","), "User Name": "mill", "Directory": r.Folder}
	switch name {
	case "fetch":
		all["Directory"], all["HDFS Filename"] = nil, r.at("${filename}")
	case "list", "get":
		all["Quiet Time"] = "0 sec"
	}
	maps.Copy(all, more)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func (r *rig) start(name string, more props, others ...sdktest.Setting) *sdktest.Runner {
	r.t.Helper()
	return sdktest.Start(r.t, component(name), append(others, r.settings(name, more))...)
}

func closeWhole(w *hadoop.FileWriter) error {
	err := w.Close()
	for ; hadoop.IsErrReplicating(err); err = w.Close() {
		time.Sleep(5 * time.Millisecond)
	}
	return err
}

func (r *rig) tryToWrite(name, content string) error {
	return r.as("mill", func(c *hadoop.Client) error {
		if err := c.MkdirAll(path.Dir(r.at(name)), 0o755); err != nil {
			return err
		}
		_ = c.Remove(r.at(name))
		w, err := c.Create(r.at(name))
		if err == nil {
			_, err = w.Write([]byte(content))
		}
		if err == nil {
			err = closeWhole(w)
		}
		return err
	})
}

func (r *rig) write(name, content string) {
	r.t.Helper()
	check(r.t, r.tryToWrite(name, content))
}

func (r *rig) read(name string) (content string) {
	r.t.Helper()
	r.admin(func(c *hadoop.Client) error {
		data, err := c.ReadFile(r.at(name))
		content = string(data)
		return err
	})
	return content
}

func (r *rig) stat(name string) (info *hadoop.FileInfo) {
	r.t.Helper()
	r.admin(func(c *hadoop.Client) error {
		found, err := c.Stat(r.at(name))
		info, _ = found.(*hadoop.FileInfo)
		return err
	})
	return info
}

// names returns those of all files, the hidden ones too.
func (r *rig) names() (all []string) {
	r.t.Helper()
	r.admin(func(c *hadoop.Client) error {
		return c.Walk(r.Folder, func(name string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				all = append(all, strings.TrimPrefix(name, r.Folder+"/"))
			}
			return err
		})
	})
	return all
}

func wantNames(t *testing.T, got []string, want ...string) {
	t.Helper()
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func filenames(result *sdktest.Result) (all []string) {
	for _, f := range result.Files("success") {
		all = append(all, f.Attributes["filename"])
	}
	return all
}

func wantAttributes(t *testing.T, f sdktest.File, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := f.Attributes[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func wantText(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("got %.600v, want %q in it", got, part)
	}
}

// wantHeld runs a step that must end with a reason, and with its FlowFiles still queued.
func wantHeld(t *testing.T, r *sdktest.Runner, reason string) {
	t.Helper()
	result, err := r.Try()
	wantText(t, err, reason)
	result.WantNothing()
}

func briefly() sdktest.Setting { return sdktest.GiveUp(50 * time.Millisecond) }

// prose compresses, though not to nothing.
func prose(size int) string {
	var text strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); text.Len() < size; {
		fmt.Fprintln(&text, "reading", random.IntN(100_000))
	}
	return text.String()[:size]
}

func site(pairs ...string) string {
	text := "<?xml version=\"1.0\"?>\n<?xml-stylesheet type=\"text/xsl\" href=\"configuration.xsl\"?>\n<configuration>\n"
	for pair := range slices.Chunk(pairs, 2) {
		text += fmt.Sprintf("<property>\n <name>%s</name>\n <value>%s</value>\n <description>x</description></property>\n", pair[0], pair[1])
	}
	return text + "</configuration>\n"
}

func saved(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "site.xml")
	check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}
