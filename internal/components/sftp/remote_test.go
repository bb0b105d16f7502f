package sftp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

// tree is the content of files, by their paths.
type tree map[string]string

// remote is a folder on OpenSSH, which the test reaches from behind.
type remote struct {
	testserver.SFTPServer
	t *testing.T
}

func newRemote(t *testing.T, files tree) remote {
	r := remote{testserver.SFTP(t), t}
	for name, content := range files {
		r.must(r.write(name, content))
	}
	return r
}

func (r remote) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r remote) path(name string) string { return filepath.Join(r.Folder, name) }

func (r remote) write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o777); err != nil {
		return err
	}
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		if err := os.Chmod(r.path(folder), 0o777); err != nil {
			return err
		}
	}
	return os.WriteFile(r.path(name), []byte(content), 0o644)
}

func (r remote) date(name string, at time.Time) { r.must(os.Chtimes(r.path(name), at, at)) }

func (r remote) files() tree {
	got := tree{}
	r.must(filepath.WalkDir(r.Folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			got[strings.TrimPrefix(path, r.Folder+"/")] = string(content)
		}
		return err
	}))
	return got
}

// want fails the test unless the folder holds exactly these files, hidden ones included.
func (r remote) want(files tree) {
	r.t.Helper()
	if got := r.files(); !maps.Equal(got, files) {
		r.t.Errorf("the folder holds %.80q, want %.80q", got, files)
	}
}

// settings sign in with a password. A later nil removes a property.
func (r remote) settings(more ...props) props {
	all := props{"Hostname": r.Host, "Port": r.Port, "Username": "by-password", "Password": r.Password, "Host Key": r.HostKey(r.t, "ed25519")}
	for _, each := range more {
		maps.Copy(all, each)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func (r remote) source(more props) props {
	return r.settings(props{"Remote Path": r.Folder, "Quiet Time": "0 sec"}, more)
}

func (r remote) list(more props) *sdktest.Runner {
	return sdktest.Start(r.t, sdk.Source[ListSFTP](), r.source(more), sdktest.Every(50*time.Millisecond))
}

func (r remote) get(more props) *sdktest.Runner {
	return sdktest.Start(r.t, sdk.Source[GetSFTP](), r.source(more))
}

func (r remote) fetch(more props) *sdktest.Runner {
	return sdktest.Start(r.t, sdk.Transform[FetchSFTP](), r.settings(props{"Remote File": r.Folder + "/${filename}"}, more))
}

func (r remote) put(more props) *sdktest.Runner {
	return sdktest.Start(r.t, sdk.Sink[PutSFTP](), r.settings(props{"Remote Path": r.Folder}, more))
}

func (r remote) wantListed(result *sdktest.Result, want string) {
	r.t.Helper()
	var names []string
	for _, f := range result.Files("success") {
		names = append(names, strings.TrimPrefix(f.Attributes["path"]+"/"+f.Attributes["filename"], r.Folder+"/"))
	}
	if got := strings.Join(names, " "); got != want {
		r.t.Errorf("listed %q, want %q", got, want)
	}
}

func wantAttributes(t *testing.T, f sdktest.File, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if f.Attributes[name] != value {
			t.Errorf("%s = %q, want %q", name, f.Attributes[name], value)
		}
	}
}

func wantText(t *testing.T, got any, part string) {
	t.Helper()
	text, _ := got.(string)
	if err, ok := got.(error); ok {
		text = err.Error()
	}
	if !strings.Contains(text, part) {
		t.Errorf("got %v, want it to say %q", got, part)
	}
}
