package archive

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzNamesStayInTheirFolder(f *testing.F) {
	for _, name := range []string{"a/b", "../a", `C:\a\..\..\b`, "/a/./../b", "a/C:/../../b"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if folder, filename, err := placeOf(name); err == nil && (strings.ContainsAny(filename, `/\`) || !filepath.IsLocal(filepath.Join(folder, filename))) {
			t.Errorf("it goes to %q in %q", filename, folder)
		}
		if value, err := confinedAttribute(name); err == nil && value != "/" && value != "" && !filepath.IsLocal(strings.ReplaceAll(value, `\`, "/")) {
			t.Errorf("the attribute is %q", value)
		}
	})
}
