// Package xml has the XML record reader and writer, and the processors that work on content as an XML document.
package xml

import (
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's processors and services.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[XMLReader](),
		sdk.Service[XMLRecordSetWriter](),
		sdk.Transform[SplitXml](sdk.Writes(fragment.ID, fragment.Index, fragment.Count, fragment.Filename)),
		sdk.Transform[EvaluateXPath](),
	}
}
