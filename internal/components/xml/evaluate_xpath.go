package xml

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/formats/xml/xpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const toContent = "flowfile-content"

// EvaluateXPath reads values out of XML content, into attributes or as the new content.
//
// Paths are XPath 1.0. A name without a prefix also finds elements in a default namespace, a prefix is matched as the
// document writes it, and *:name finds a name in any namespace. The document is held in memory, and may have 64 MB.
type EvaluateXPath struct {
	// Where results go. flowfile-attribute sets one attribute for each path. flowfile-content replaces the content with
	// the result of the only path.
	Destination string `prop:"Destination" values:"flowfile-content|flowfile-attribute" default:"flowfile-content"`
	// string gives the text of the first match, or an empty one. nodeset wants exactly one match, and gives an element as
	// XML. auto-detect is string for attributes, and nodeset for content unless the path gives no nodes, as count() does.
	ReturnType string `prop:"Return Type" values:"auto-detect|nodeset|string" default:"auto-detect"`
	// Accept a DOCTYPE, and expand the text entities that it declares. Nothing outside the document is ever read.
	AllowDTD bool `prop:"Allow DTD" was:"Validate DTD" default:"false"`
	// Each property names an attribute, and its value is the XPath to read.
	Paths sdk.Dynamic[xpath.Path]

	// FlowFiles with their results.
	Matched sdk.Rel
	// FlowFiles, unchanged, in which a path that must give a node finds none.
	Unmatched sdk.Rel
	// FlowFiles that are not well-formed XML, or in which a path that must give one node finds several.
	Failure sdk.Rel
}

func (p *EvaluateXPath) Validate() error {
	switch {
	case p.Destination == toContent && len(p.Paths) != 1:
		return sdk.Invalid("Destination", "is %s, which takes exactly one XPath, not %d; "+
			"to set attributes, use flowfile-attribute", toContent, len(p.Paths))
	case len(p.Paths) == 0:
		return sdk.Warning("Destination", "has no XPath to read, so every FlowFile is unmatched")
	}
	var problems []error
	for _, path := range p.Paths {
		if p.ReturnType == "nodeset" && !path.Value.GivesNodes() {
			problems = append(problems, sdk.Invalid(path.Name, "gives a text, number or boolean, and Return Type is nodeset"))
		} else if path.Name == "uuid" && p.Destination != toContent {
			problems = append(problems, sdk.Warning(path.Name, "has no effect, since a FlowFile's uuid cannot be changed"))
		}
	}
	return errors.Join(problems...)
}

var errNoMatch = errors.New("no match")

func (p *EvaluateXPath) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	doc, err := xpath.Parse(f.Input())
	if err != nil {
		return p.Failure, err
	}
	if doc.HasDoctype && !p.AllowDTD {
		return p.Failure, errors.New("the document has a DOCTYPE; set Allow DTD to read it")
	}
	results := make([]record.Attribute, len(p.Paths))
	for i := range p.Paths {
		name, path := p.Paths[i].Name, &p.Paths[i].Value
		text, err := p.read(ctx, doc, path)
		if errors.Is(err, errNoMatch) {
			return p.Unmatched, nil
		} else if err != nil {
			return p.Failure, fmt.Errorf("evaluate %s for %q: %w", path, name, err)
		}
		results[i] = record.Attribute{Name: name, Value: text}
	}
	switch {
	case len(results) == 0:
		return p.Unmatched, nil
	case p.Destination == toContent:
		f.SetContent([]byte(results[0].Value))
	default:
		f.SetAll(results)
	}
	return p.Matched, nil
}

func (p *EvaluateXPath) read(ctx context.Context, doc *xpath.Document, path *xpath.Path) (string, error) {
	result, err := path.Read(ctx, doc)
	switch {
	case err != nil:
		return "", err
	case !path.GivesNodes(), p.ReturnType == "string", p.ReturnType == "auto-detect" && p.Destination != toContent:
		return result.Text, nil
	case result.Count == 0:
		return "", errNoMatch
	case result.Count > 1:
		return "", fmt.Errorf("it finds %d nodes, and only one can be written; to take the first, write (%s)[1]", result.Count, path)
	}
	var text bytes.Buffer
	err = result.WriteNode(&text)
	return text.String(), err
}
