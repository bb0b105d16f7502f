// Package project writes the source of a new plug-in. The project holds a copy of the SDK, so that it builds with Go
// alone, wherever it is and whatever Weir was installed from.
package project

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

//go:embed templates
var templates embed.FS

// Refusal is a mistake of the user's. Nothing was written.
type Refusal struct{ message string }

func (r *Refusal) Error() string { return r.message }

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// Kinds lists the kinds of component that a project can start with.
func Kinds() []string { return []string{"transform", "source", "sink", "service"} }

// Project is a plug-in with one component.
type Project struct {
	Name string // of the plug-in, its folder and its program, as in mask-cards
	Type string // of the component, as in MaskCards
	Kind string
}

const longestName = 64

var (
	validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*$`)
	// wordStart finds the word boundaries in MaskCards and in PutS3JSONFile.
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
)

// Named returns the project for a name as a user gives it: mask-cards, mask_cards or MaskCards.
func Named(name, kind string) (Project, error) {
	if !slices.Contains(Kinds(), kind) {
		return Project{}, refuse("there is no kind %.40q; choose from: %s", kind, strings.Join(Kinds(), ", "))
	}
	if !validName.MatchString(name) {
		return Project{}, refuse("%.80q cannot name a plug-in; use words of the letters a-z and digits that start with a letter, such as mask-cards or MaskCards", name)
	}
	words := strings.FieldsFunc(wordStart.ReplaceAllString(name, "$1$3-$2$4"), func(r rune) bool { return r == '-' || r == '_' })
	p := Project{Name: strings.ToLower(strings.Join(words, "-")), Kind: kind}
	for _, word := range words {
		p.Type += strings.ToUpper(word[:1]) + word[1:]
	}
	_, major, _ := module.SplitPathVersion(p.module())
	if len(p.Name) > longestName {
		return Project{}, refuse("the name has %d characters, and the limit is %d", len(p.Name), longestName)
	} else if module.CheckPath(p.module()) != nil || major != "" || p.Name == "vendor" {
		return Project{}, refuse("Go reserves the name %q; choose another", p.Name)
	}
	return p, nil
}

// Noun is what its component is, and names that one's file.
func (p Project) Noun() string {
	if p.Kind == "service" {
		return p.Kind
	}
	return "processor"
}

func (p Project) module() string { return "example.com/" + p.Name }

// Write makes the project's folder within parent, whole or not at all. sdk is the source that Weir carries.
func (p Project) Write(parent string, sdk fs.FS) error {
	dir := filepath.Join(parent, p.Name)
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return refuse("%s exists already; choose another name, or move it away", dir)
	} else if err != nil {
		return err
	}
	if err := p.fill(dir, sdk); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}

func (p Project) fill(dir string, sdk fs.FS) error {
	names := strings.NewReplacer("{{name}}", p.Name, "{{Type}}", p.Type, "{{Kind}}", strings.ToUpper(p.Kind[:1])+p.Kind[1:],
		"{{module}}", p.module(), "{{noun}}", p.Noun())
	for file, template := range map[string]string{
		"main.go": "main.go", p.Noun() + ".go": p.Kind + ".go", p.Noun() + "_test.go": p.Kind + "_test.go",
		"go.mod": "go.mod", "README.md": "README.md", ".gitignore": "gitignore",
	} {
		text, err := templates.ReadFile("templates/" + template + ".tmpl")
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, file), []byte(names.Replace(string(text))), 0o666)
		}
		if err != nil {
			return err
		}
	}
	return Update(dir, sdk)
}
