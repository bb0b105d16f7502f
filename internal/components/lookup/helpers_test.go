package lookup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func use[T any](settings ...sdktest.Setting) any {
	return sdktest.Service(sdk.Service[T](), settings...)
}

func fileOf(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "table")
	save(t, path, content)
	return path
}

func save(t testing.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// asking runs a step that puts the result for the attribute k in the attribute v.
func asking(t *testing.T, service any) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[LookupAttribute](), props{"Lookup Service": service, "v": "${k}"})
}

func ask(r *sdktest.Runner, key string) string {
	return r.Put("", "k", key).Run().One("matched").Attributes["v"]
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func says(t testing.TB, text any, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(text), words) {
		t.Errorf("want %q in: %v", words, text)
	}
}
