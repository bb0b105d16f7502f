// Command gen copies the built-in components' doc comments into the catalog's help file, and writes their
// reference pages. `go generate ./internal/catalog` runs it.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/catalog"
)

const (
	helpFile = "internal/catalog/help.json"
	pages    = "docs/components"
)

func main() {
	if err := write(filepath.Join("..", "..")); err != nil {
		log.Fatal(err)
	}
}

func write(root string) error {
	files, err := generate(root)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(root, pages)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(root, pages), 0o777); err != nil {
		return err
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// generate returns each generated file by its path from the module's root.
func generate(root string) (map[string][]byte, error) {
	components, err := catalog.New(builtin.Components()...)
	if err != nil {
		return nil, err
	}
	help, err := readComments(root, components.All())
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(help); err != nil {
		return nil, err
	}

	files := map[string][]byte{helpFile: encoded.Bytes()}
	var all []catalog.Description
	for _, component := range components.All() {
		d := components.Describe(component, help)
		all = append(all, d)
		files[pages+"/"+d.Type+".md"] = page(d)
	}
	files[pages+"/README.md"] = index(all)
	return files, nil
}
