// Package text has the processors that work on content as plain text.
package text

import (
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[ExtractText](),
		sdk.Transform[ReplaceText](),
		sdk.Transform[RouteText](sdk.Writes(attrRoute, attrGroup)),
		sdk.Transform[SplitText](sdk.Writes(
			attrLineCount, attrFragmentSize, fragment.ID, fragment.Index, fragment.Count, fragment.Filename)),
	}
}
