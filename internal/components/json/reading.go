package json

import (
	"fmt"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/lang/jsonpath"
	"github.com/weirflow/weir/sdk"
)

// Reading holds the properties of the processors that read content with a JsonPath.
type Reading struct {
	// The text that stands for a JSON null.
	Null string `prop:"Null Value Representation" values:"empty string|the string 'null'" default:"empty string"`
	// The longest string or name that the document may hold, counting a character as one byte.
	MaxString sdk.Size `prop:"Max String Length" default:"20 MB"`
}

// parse indexes f's content. The caller releases the document.
func (r *Reading) parse(f *sdk.File) (*jsonpath.Document, error) {
	content, err := f.Bytes()
	if err != nil {
		return nil, err
	}
	if content, err = (charset.Charset{}).DecodeFile(content); err != nil {
		return nil, err
	}
	doc, err := jsonpath.Parse(content)
	if err != nil {
		return nil, err
	}
	if doc.HasStringOver(int(min(r.MaxString, jsonpath.MaxDocumentSize))) {
		doc.Release()
		return nil, fmt.Errorf("the JSON has a string longer than the Max String Length of %s", r.MaxString)
	}
	return doc, nil
}

// blank tells whether v is a null that is written as nothing.
func (r *Reading) blank(v jsonpath.Value) bool {
	return v.Kind() == jsonpath.Null && r.Null == "empty string"
}

// setContent makes v the content of f: a string without its quotes, and anything else as JSON.
func (r *Reading) setContent(f *sdk.File, v jsonpath.Value) {
	if r.blank(v) {
		f.SetContent(nil)
	} else {
		f.SetContent(v.Bytes())
	}
}
