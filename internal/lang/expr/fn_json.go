package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/jsonpath"
)

var jsonFunctions = map[string]function{
	"isJson":   testSubject(isJSON),
	"jsonPath": on(textKind, textKind).gives(textKind, onDocument(readPath)),

	"jsonPathDelete": on(textKind, textKind).gives(textKind, editing(
		func(p *jsonpath.Path, d *jsonpath.Document, _, _ value) ([]byte, error) { return p.Delete(d) })),
	"jsonPathSet": on(textKind, textKind, anyKind).gives(textKind, editing(
		func(p *jsonpath.Path, d *jsonpath.Document, v, _ value) ([]byte, error) { return p.Set(d, toJSON(v)) })),
	"jsonPathAdd": on(textKind, textKind, anyKind).gives(textKind, editing(
		func(p *jsonpath.Path, d *jsonpath.Document, v, _ value) ([]byte, error) { return p.Add(d, toJSON(v)) })),
	"jsonPathPut": on(textKind, textKind, textKind, anyKind).gives(textKind, editing(put)),
}

func isJSON(v value) bool {
	s := java.Trim(v.text)
	if s == "" || s[0] != '{' && s[0] != '[' {
		return false
	}
	d, err := jsonpath.ParseString(s)
	if err == nil {
		d.Release()
	}
	return err == nil
}

// onDocument compiles a function of a JSON subject, a path and up to two more arguments.
func onDocument(op func(p *jsonpath.Path, d *jsonpath.Document, a, b value) (value, error)) builder {
	return func(c *call) (evaluator, error) {
		paths, err := newMemo(c.args[0], jsonpath.Compile)
		nodes := append([]node{c.subject}, c.args...)
		return func(s scope) (value, error) {
			var values [4]value
			if err := evalAll(s, nodes, values[:]); err != nil {
				return null, err
			}
			path, err := paths.get(values[1])
			if err != nil {
				return null, err
			}
			if values[0].text == "" {
				return null, errors.New("the subject is empty; is an attribute missing?")
			}
			document, err := jsonpath.ParseString(values[0].text)
			if err != nil {
				return null, fmt.Errorf("subject: %w", err)
			}
			defer document.Release()
			return op(path, document, values[2], values[3])
		}, err
	}
}

// readPath gives "" when the path fails, and the element of a list of one, as NiFi does.
func readPath(p *jsonpath.Path, d *jsonpath.Document, _, _ value) (value, error) {
	v, err := p.Read(d)
	if err != nil {
		return emptyText, nil
	}
	for v.Kind() == jsonpath.Array && v.Len() == 1 {
		v = v.Index(0)
	}
	switch written := v.Text(); {
	case v.Kind() == jsonpath.Null:
		return emptyText, nil
	case v.Kind() == jsonpath.Number && strings.ContainsAny(written, ".eE"):
		f, err := java.ParseDouble(written)
		return text(java.FormatDouble(f)), err
	default:
		return text(written), nil
	}
}

// editing gives the document as it was when the path is not found, and "" when
// the edit does not suit what is there, as NiFi does.
func editing(edit func(p *jsonpath.Path, d *jsonpath.Document, a, b value) ([]byte, error)) builder {
	build := onDocument(func(p *jsonpath.Path, d *jsonpath.Document, a, b value) (value, error) {
		switch edited, err := edit(p, d, a, b); {
		case errors.Is(err, jsonpath.ErrNotFound):
			return text(d.Root().JSON()), nil
		case errors.Is(err, errNullArgument):
			return null, err
		case err != nil:
			return emptyText, nil
		default:
			return text(string(edited)), nil
		}
	})
	return func(c *call) (evaluator, error) {
		if k := c.args[len(c.args)-1].kind; k == dateKind || k == instantKind {
			return nil, fmt.Errorf("%v has no JSON form; format it first", k)
		}
		return build(c)
	}
}

func put(p *jsonpath.Path, d *jsonpath.Document, name, v value) ([]byte, error) {
	if name.isNull() {
		return nil, errNullArgument
	}
	edited, err := p.Put(d, name.text, toJSON(v))
	if errors.Is(err, jsonpath.ErrNotFound) { // Unlike the other edits, this gives "".
		return nil, nil
	}
	return edited, err
}

func toJSON(v value) []byte {
	if v.kind != textKind && !math.IsNaN(v.float()) && !math.IsInf(v.float(), 0) {
		return []byte(v.String())
	}
	quoted, _ := jsontext.AppendQuote(nil, v.String()) // It only reports bytes that it has replaced with U+FFFD.
	return quoted
}
