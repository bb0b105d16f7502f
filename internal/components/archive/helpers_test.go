package archive_test

import (
	"archive/tar"
	"archive/zip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/components/archive"
	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

var (
	unpackContent   = sdk.Transform[archive.UnpackContent]()
	compressContent = sdk.Transform[archive.CompressContent]()

	noon = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type entry struct{ name, content string }

// zipOf lets adjust change each header.
func zipOf(t testing.TB, adjust func(*zip.FileHeader), entries ...entry) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: noon}
		if adjust != nil {
			adjust(header)
		}
		to, err := w.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(to, e.content)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func stored(h *zip.FileHeader) { h.Method = zip.Store }

// tarOf makes a hard link of a content that starts with "=", and a symbolic one of "->".
func tarOf(t testing.TB, entries ...entry) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: 0o640, ModTime: noon, Uname: "app", Gname: "staff", Format: tar.FormatGNU}
		if target, ok := strings.CutPrefix(e.content, "="); ok {
			header.Typeflag, header.Linkname, e.content = tar.TypeLink, target, ""
		} else if target, ok := strings.CutPrefix(e.content, "->"); ok {
			header.Typeflag, header.Linkname, e.content = tar.TypeSymlink, target, ""
		}
		header.Size = int64(len(e.content))
		must(t, w.WriteHeader(header))
		_, err := io.WriteString(w, e.content)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

// packageOf takes attributes as names and values in turn.
func packageOf(t testing.TB, version flowpack.Version, content string, attributes ...string) string {
	e := flowpack.Entry{Size: int64(len(content)), Content: strings.NewReader(content)}
	for i := 0; i < len(attributes); i += 2 {
		e.Attributes = append(e.Attributes, record.Attribute{Name: attributes[i], Value: attributes[i+1]})
	}
	var out strings.Builder
	must(t, version.Write(&out, e))
	return out.String()
}

func wantAttributes(t *testing.T, f sdktest.File, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if f.Attributes[name] != value {
			t.Errorf("%s is %q, want %q", name, f.Attributes[name], value)
		}
	}
}

// wantFailure wants the archive whole in failure, and none of its files.
func wantFailure(t *testing.T, r *sdktest.Runner, content, reason string) {
	t.Helper()
	failed := r.Put(content).Run().Want("success").One("failure")
	if failed.Content != content || !strings.Contains(failed.Reason, reason) {
		t.Errorf("it failed with %d of %d bytes, because %s; want %q", len(failed.Content), len(content), failed.Reason, reason)
	}
}
