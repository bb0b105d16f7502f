package house

import (
	"flag"
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var addAPI = flag.Bool("add-api", false, "add what the SDK newly exports to testdata/api.txt")

// api lists what the SDK and the root package export, a line for each name. A constant's line has its place, which iota makes its value.
func api(t *testing.T) (lines []string) {
	for name, file := range sources(t) {
		public := strings.HasPrefix(name, "sdk/") || path.Dir(name) == "."
		if !public || strings.HasSuffix(name, "_test.go") || !ast.FileExports(file) {
			continue
		}
		add := func(format string, args ...any) {
			lines = append(lines, path.Dir(name)+": "+fmt.Sprintf(format, args...))
		}
		for _, declaration := range file.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				if receiver := typesOf(d.Recv); receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*")) {
					add("func (%s) %s[%s]%s", receiver, d.Name, typesOf(d.Type.TypeParams), shape(d.Type))
				}
			case *ast.GenDecl:
				for place, spec := range d.Specs {
					switch s := spec.(type) {
					case *ast.ValueSpec:
						if len(s.Values) > 0 {
							place = 0
						}
						add("%s %s #%d", d.Tok, s.Names, place)
					case *ast.TypeSpec:
						add("type %s[%s] %s", s.Name, typesOf(s.TypeParams), shape(s.Type))
						if fields, ok := s.Type.(*ast.StructType); ok {
							for _, field := range fields.Fields.List {
								for _, fieldName := range field.Names {
									add("field %s.%s %s", s.Name, fieldName, shape(field.Type))
								}
							}
						}
					}
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// shape prints a type without what may change: the names of parameters, and the fields of a struct.
func shape(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.StructType:
		return "struct"
	case *ast.FuncType:
		return "(" + typesOf(e.Params) + ") (" + typesOf(e.Results) + ")"
	}
	return types.ExprString(expression)
}

func typesOf(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var all []string
	for _, field := range fields.List {
		all = append(all, slices.Repeat([]string{shape(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(all, ", ")
}

func TestTheSDKKeepsAllThatItEverExported(t *testing.T) {
	const listing = "testdata/api.txt"
	data, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised, present := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), api(t)
	for _, line := range promised {
		if !slices.Contains(present, line) {
			t.Errorf("programs may rely on this, and it is gone or changed: %s", line)
		}
	}
	for _, line := range present {
		if !*addAPI && !slices.Contains(promised, line) {
			t.Errorf("this can never be taken back; if it is needed, run go test ./internal/house -add-api: %s", line)
		}
	}
	if *addAPI && !t.Failed() {
		if err := os.WriteFile(listing, []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
