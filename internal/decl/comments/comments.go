// Package comments reads the doc comments that are a component's help.
package comments

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"
)

// Read returns the doc comments of the types in some Go files, under "Type", and of their fields, under "Type.Field".
// It passes over tests, and a later file's comment takes the place of an earlier one's.
func Read(files fs.FS, names []string) (map[string]string, error) {
	found := map[string]string{}
	for _, name := range names {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				readTypes(group, found)
			}
		}
	}
	return found, nil
}

func readTypes(group *ast.GenDecl, into map[string]string) {
	for _, spec := range group.Specs {
		t := spec.(*ast.TypeSpec)
		into[t.Name.Name] = unwrap(cmp.Or(t.Doc, group.Doc).Text())
		if body, ok := t.Type.(*ast.StructType); ok {
			for _, field := range body.Fields.List {
				for _, name := range field.Names {
					into[t.Name.Name+"."+name.Name] = unwrap(cmp.Or(field.Doc, field.Comment).Text())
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
