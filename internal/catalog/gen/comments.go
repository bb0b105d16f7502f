package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
)

const module = "github.com/weirflow/weir/"

// readComments finds the doc comment of each component, property and relationship in the source under root.
func readComments(root string, components []*decl.Component) (catalog.Help, error) {
	found, read, help := map[string]string{}, map[string]bool{}, catalog.Help{}
	for _, component := range components {
		for _, place := range placesOf(component) {
			if path := place.Owner.PkgPath(); !read[path] {
				read[path] = true
				if err := readPackage(root, path, found); err != nil {
					return nil, err
				}
			}
			if key := catalog.HelpKey(place.Owner, place.Name); found[key] != "" {
				help[key] = found[key]
			}
		}
	}
	return help, nil
}

type place struct {
	Owner reflect.Type
	Name  string
}

func placesOf(c *decl.Component) []place {
	places := []place{{Owner: c.Type}}
	for _, p := range c.Properties {
		places = append(places, place{p.Field.Owner, p.Field.Name})
	}
	if c.Dynamic != nil {
		places = append(places, place{c.Dynamic.Field.Owner, c.Dynamic.Field.Name})
	}
	for _, r := range c.Relationships {
		places = append(places, place{r.Field.Owner, r.Field.Name})
	}
	return places
}

func readPackage(root, importPath string, into map[string]string) error {
	sources, err := filepath.Glob(filepath.Join(root, strings.TrimPrefix(importPath, module), "*.go"))
	if err != nil {
		return err
	}
	for _, source := range sources {
		if strings.HasSuffix(source, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				readTypes(group, importPath, into)
			}
		}
	}
	return nil
}

func readTypes(group *ast.GenDecl, importPath string, into map[string]string) {
	for _, spec := range group.Specs {
		t := spec.(*ast.TypeSpec)
		key := importPath + "." + t.Name.Name
		into[key] = unwrap(cmp.Or(t.Doc, group.Doc).Text())
		if body, ok := t.Type.(*ast.StructType); ok {
			for _, field := range body.Fields.List {
				for _, name := range field.Names {
					into[key+"."+name.Name] = unwrap(cmp.Or(field.Doc, field.Comment).Text())
				}
			}
		}
	}
}

// unwrap puts each paragraph of a comment on one line. Indented lines, which are lists and examples, keep theirs.
func unwrap(comment string) string {
	var out strings.Builder
	flowing := false
	for line := range strings.Lines(strings.TrimSpace(comment)) {
		line = strings.TrimRight(line, "\n")
		prose := line != "" && line[0] != ' ' && line[0] != '\t'
		if prose && flowing {
			out.WriteByte(' ')
		} else if out.Len() > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(line)
		flowing = prose
	}
	return out.String()
}
