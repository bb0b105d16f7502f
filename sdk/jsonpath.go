package sdk

import (
	"errors"

	"github.com/weirflow/weir/internal/lang/jsonpath"
)

// JSONPath is a property that holds a JsonPath, in the dialect of EvaluateJsonPath. It is compiled once, and is safe
// for concurrent use.
type JSONPath struct{ path *jsonpath.Path }

// UnmarshalText compiles a path.
func (p *JSONPath) UnmarshalText(text []byte) (err error) {
	p.path, err = jsonpath.Compile(string(text))
	return err
}

// String returns the path as it was written.
func (p JSONPath) String() string {
	if p.path == nil {
		return ""
	}
	return p.path.String()
}

// Read returns, as compact JSON, what the path selects in a JSON document. A path that can match several values gives
// an array of them, which may be empty. The result is nil if the path is not found or the property is not set.
func (p JSONPath) Read(document []byte) ([]byte, error) {
	if p.path == nil {
		return nil, nil
	}
	parsed, err := jsonpath.Parse(document)
	if err != nil {
		return nil, err
	}
	defer parsed.Release()
	value, err := p.path.Read(parsed)
	if errors.Is(err, jsonpath.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return value.AppendJSON(nil), nil
}
