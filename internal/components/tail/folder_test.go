package tail

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

// A folder is where a test plays both the program that logs and logrotate.
type folder struct {
	t    *testing.T
	path string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (d folder) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d folder) at(name string) string { return filepath.Join(d.path, name) }

func (d folder) has(name string) bool {
	_, err := os.Stat(d.at(name))
	return err == nil
}

func (d folder) tail(settings ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(d.t, sdk.Source[TailFile](), append(settings, props{"Files to Tail": d.at("app.log")}, sdktest.Every(5*time.Millisecond))...)
}

func (d folder) tailAll(pattern string, settings ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(d.t, sdk.Source[TailFile](), append(settings, props{"Tailing Mode": "Multiple files", "Base Directory": d.path, "Files to Tail": pattern})...)
}

func (d folder) add(name, text string) {
	d.t.Helper()
	d.must(os.MkdirAll(filepath.Dir(d.at(name)), 0o700))
	f, err := os.OpenFile(d.at(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	d.must(err)
	_, err = f.WriteString(text)
	d.must(err)
	d.must(f.Close())
}

func (d folder) put(name, text string) { d.must(os.WriteFile(d.at(name), []byte(text), 0o600)) }

func (d folder) text(name string) string {
	content, err := os.ReadFile(d.at(name))
	d.must(err)
	return string(content)
}

func (d folder) rename(from, to string) { d.must(os.Rename(d.at(from), d.at(to))) }
func (d folder) remove(name string)     { d.must(os.Remove(d.at(name))) }

func (d folder) age(name string, by time.Duration) {
	d.must(os.Chtimes(d.at(name), time.Time{}, time.Now().Add(-by)))
}

func (d folder) copyTruncate(to string) {
	d.put(to, d.text("app.log"))
	d.put("app.log", "")
}

func (d folder) gzip(name string) { d.compress(name, ".gz") }

// compress keeps the modified time, as the programs do.
func (d folder) compress(name, extension string) {
	var packed bytes.Buffer
	d.must(codecOf(extension).Compress(&packed, 0, func(w io.Writer) error {
		_, err := io.WriteString(w, d.text(name))
		return err
	}))
	info, err := os.Stat(d.at(name))
	d.must(err)
	d.put(name+extension, packed.String())
	d.must(os.Chtimes(d.at(name+extension), time.Time{}, info.ModTime()))
	d.remove(name)
}

func joined(r *sdktest.Result) string {
	var all strings.Builder
	for _, f := range r.Files("success") {
		all.WriteString(f.Content)
	}
	return all.String()
}

func (d folder) want(r *sdktest.Runner, text string) {
	d.t.Helper()
	if got := joined(r.Run()); got != text {
		d.t.Fatalf("got %.300q (%d bytes), want %.300q (%d bytes)", got, len(got), text, len(text))
	}
}

func (d folder) await(live *sdktest.Live, text string) {
	d.t.Helper()
	if got := joined(live.Await(func(r *sdktest.Result) bool { return len(joined(r)) >= len(text) })); got != text {
		d.t.Fatalf("got %.300q, want %.300q", got, text)
	}
}

func mentions(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}
