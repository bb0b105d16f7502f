package project_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the lists of what the SDK needs")

const (
	root       = "../../.."
	weirModule = "github.com/weirflow/weir"
)

// needs returns the files of this module, and the other modules, that the SDK needs on any of the systems.
func needs(t *testing.T) (files, modules []string) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-json=ImportPath,Module,GoFiles,SFiles,EmbedFiles,IgnoredGoFiles", "./sdk/...")
		list.Dir, list.Env, list.Stderr = root, append(os.Environ(), "GOOS="+system), os.Stderr
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
			var p struct {
				ImportPath                                  string
				Module                                      struct{ Path string }
				GoFiles, SFiles, EmbedFiles, IgnoredGoFiles []string
			}
			if err := packages.Decode(&p); err != nil {
				t.Fatal(err)
			} else if p.Module.Path != weirModule {
				modules = append(modules, p.Module.Path)
				continue
			}
			for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.EmbedFiles, p.IgnoredGoFiles) {
				if !strings.HasSuffix(name, "_test.go") {
					files = append(files, path.Join(strings.TrimPrefix(p.ImportPath, weirModule+"/"), name))
				}
			}
		}
	}
	return set(files), set(slices.DeleteFunc(modules, func(path string) bool { return path == "" }))
}

func set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// directives returns a line for each folder. A pattern cannot exclude, so these spell out "does not end in _test.go".
func directives(files []string) (lines string) {
	byFolder := map[string][]string{}
	for _, file := range files {
		dir, pattern := path.Split(file)
		for _, ending := range []string{"*[^t].go", "*[^s]t.go", "*[^e]st.go", "*[^t]est.go", "*[^_]test.go"} {
			if matches, _ := path.Match(ending, path.Base(file)); matches {
				pattern = ending
			}
		}
		byFolder[dir] = append(byFolder[dir], dir+pattern)
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		lines += "//go:embed " + strings.Join(set(byFolder[dir]), " ") + "\n"
	}
	return lines
}

func TestTheBinaryCarriesAllThatTheSDKNeedsAndNoMore(t *testing.T) {
	const mend = "run: go test ./internal/plugin/project -run Carries -update"
	files, modules := needs(t)
	source, err := os.ReadFile(root + "/source.go")
	if err != nil {
		t.Fatal(err)
	}
	embeds := regexp.MustCompile(`(?m)(^//go:embed (internal|sdk)/.*\n)+`)
	if *update {
		source = embeds.ReplaceAllLiteral(source, []byte(directives(files)))
		for name, text := range map[string]string{root + "/source.go": string(source), "modules.txt": strings.Join(modules, "\n") + "\n"} {
			if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	var carried []string
	for pattern := range strings.FieldsSeq(strings.ReplaceAll(string(embeds.Find(source)), "//go:embed", "")) {
		matches, _ := fs.Glob(os.DirFS(root), pattern)
		if carried = append(carried, matches...); len(matches) == 0 {
			t.Errorf("%s matches nothing; %s", pattern, mend)
		}
	}
	for _, file := range set(slices.Concat(files, carried)) {
		if needed := slices.Contains(files, file); needed != slices.Contains(carried, file) {
			t.Errorf("%s: needed is %t, and carried is not; %s", file, needed, mend)
		}
	}
	if listed, _ := os.ReadFile("modules.txt"); !slices.Equal(strings.Fields(string(listed)), modules) {
		t.Errorf("modules.txt should list %s; %s", modules, mend)
	}
}
