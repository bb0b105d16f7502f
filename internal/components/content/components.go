// Package content has the processors that look at content, cut it or recode it, whatever its format.
package content

import (
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's processors.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[ConvertCharacterSet](),
		sdk.Transform[CountText](sdk.Writes(attrLines, attrFilledLines, attrWords, attrCharacters)),
		sdk.Transform[CryptographicHashContent](sdk.Writes("content_<algorithm>")),
		sdk.Transform[EncodeContent](),
		sdk.Transform[IdentifyMimeType](sdk.Writes(attrMIMEType, attrExtension, attrCharset)),
		sdk.Transform[ModifyBytes](),
		sdk.Transform[RouteOnContent](sdk.Writes(attrRoute)),
		sdk.Transform[SplitContent](sdk.Writes(fragment.ID, fragment.Index, fragment.Count, fragment.Filename)),
	}
}
