package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/decl/comments"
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
	files := os.DirFS(filepath.Join(root, strings.TrimPrefix(importPath, module)))
	names, err := fs.Glob(files, "*.go")
	if err != nil {
		return err
	}
	found, err := comments.Read(files, names)
	for key, text := range found {
		into[importPath+"."+key] = text
	}
	return err
}
