package json

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/lang/jsonpath"
	"github.com/weirflow/weir/sdk"
)

const toContent = "flowfile-content"

// EvaluateJsonPath reads values out of JSON content, into attributes or as the new content.
//
// A string is written without its quotes, a number with exactly the digits it had, and an array or object as compact
// JSON. One step can take both single values ($.id) and the whole document (@). A path that can match several values,
// such as $.lines[*].sku, always gives an array.
type EvaluateJsonPath struct {
	// Where results go. flowfile-attribute sets one attribute for each path. flowfile-content replaces the content with
	// the result of the only path.
	Destination string `prop:"Destination" values:"flowfile-content|flowfile-attribute" default:"flowfile-content"`
	// With scalar, a result that is an array or an object fails the FlowFile. auto-detect and json accept any result.
	ReturnType string `prop:"Return Type" values:"auto-detect|json|scalar" default:"auto-detect"`
	// What to do when a path is not found. ignore sets the attribute to an empty string, warn also logs a warning, and
	// skip leaves the attribute as it is.
	NotFound string `prop:"Path Not Found Behavior" values:"warn|ignore|skip" default:"ignore" when:"Destination=flowfile-attribute"`
	Reading
	// Each property names an attribute, and its value is the JsonPath to read.
	Paths sdk.Dynamic[jsonpath.Path]

	// FlowFiles with their results. When results go to attributes, this includes those in which no path was found.
	Matched sdk.Rel
	// FlowFiles in which the path was not found, unchanged. Used only when the result goes to the content.
	Unmatched sdk.Rel `when:"Destination=flowfile-content"`
	// FlowFiles that are not JSON, or on which a path could not be evaluated.
	Failure sdk.Rel
}

func (p *EvaluateJsonPath) Validate() error {
	if p.Destination == toContent {
		if len(p.Paths) != 1 {
			return sdk.Invalid("Destination", "is %s, which takes exactly one JsonPath, not %d; "+
				"to set attributes, use flowfile-attribute", toContent, len(p.Paths))
		}
		return nil
	}
	for _, path := range p.Paths {
		if path.Name == "uuid" {
			return sdk.Warning(path.Name, "has no effect, since a FlowFile's uuid cannot be changed")
		}
	}
	return nil
}

func (p *EvaluateJsonPath) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	doc, err := p.parse(f)
	if err != nil {
		return p.Failure, err
	}
	defer doc.Release()

	for i := range p.Paths {
		name, path := p.Paths[i].Name, &p.Paths[i].Value
		value, err := path.Read(doc)
		switch {
		case errors.Is(err, jsonpath.ErrNotFound):
			if p.Destination == toContent {
				return p.Unmatched, nil
			}
			p.setMissing(f, name, path)
		case err != nil:
			return p.Failure, fmt.Errorf("evaluate %s for %q: %w", path, name, err)
		case p.ReturnType == "scalar" && !value.Scalar():
			return p.Failure, fmt.Errorf("evaluate %s for %q: the result is %s, and Return Type is scalar", path, name, value.Kind())
		case p.Destination == toContent:
			p.setContent(f, value)
		default:
			p.setAttribute(f, name, value)
		}
	}
	return p.Matched, nil
}

// maxShared is the largest content whose bytes an attribute shares, and so keeps in memory.
const maxShared = 16 << 10

func (p *EvaluateJsonPath) setAttribute(f *sdk.File, name string, value jsonpath.Value) {
	switch {
	case p.blank(value):
		f.Set(name, "")
	case f.Size() > maxShared:
		f.Set(name, strings.Clone(value.Text()))
	default:
		f.Set(name, value.Text())
	}
}

func (p *EvaluateJsonPath) setMissing(f *sdk.File, name string, path *jsonpath.Path) {
	if p.NotFound == "warn" {
		f.Tx().Env().Log().Warn("JsonPath not found", "path", path.String(), "attribute", name, "uuid", f.Get("uuid"))
	}
	if p.NotFound != "skip" {
		f.Set(name, "")
	}
}
