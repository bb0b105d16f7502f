package file

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

// tree is the content of files, by their paths.
type tree map[string]string

type folder struct {
	t    *testing.T
	root string
}

func newFolder(t *testing.T, files tree) folder {
	f := folder{t, t.TempDir()}
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.root, name) }

func (f folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) write(name, content string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	f.must(os.WriteFile(f.path(name), []byte(content), 0o666))
}

func (f folder) stat(name string) fs.FileInfo {
	f.t.Helper()
	info, err := os.Stat(f.path(name))
	f.must(err)
	return info
}

// want fails the test unless the folder holds exactly these files, hidden ones included.
func (f folder) want(files tree) {
	f.t.Helper()
	got := tree{}
	f.must(fs.WalkDir(os.DirFS(f.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(f.path(name))
			got[name] = string(content)
		}
		return err
	}))
	if !maps.Equal(got, files) {
		f.t.Errorf("the folder holds %.80q, want %.80q", got, files)
	}
}

func wantReason(t *testing.T, result *sdktest.Result, part string) {
	t.Helper()
	if reason := result.One("failure").Reason; !strings.Contains(reason, part) {
		t.Errorf("reason = %q, want it to say %q", reason, part)
	}
}
