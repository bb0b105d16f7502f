// Package json has the processors that work on a FlowFile's content as one JSON document, and JsonPathReader.
package json

import (
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's processors and services.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[AttributesToJSON](sdk.Writes(attrJSON, attrMIMEType)),
		sdk.Transform[EvaluateJsonPath](),
		sdk.Transform[FlattenJson](),
		sdk.Service[JsonPathReader](),
		sdk.Transform[SplitJson](sdk.Writes(fragment.ID, fragment.Index, fragment.Count, fragment.Filename)),
	}
}
