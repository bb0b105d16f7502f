// Package archive has the processors that compress content, decompress it, and take archives apart.
package archive

import (
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/sdk"
)

const (
	attrFilename = "filename"
	attrPath     = "path"
	attrMIMEType = "mime.type"

	// byMIMEType is the value of a format's property that leaves the choice to each FlowFile.
	byMIMEType = "use mime.type attribute"
)

// Components returns the package's processors.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[CompressContent](sdk.Writes(attrMIMEType)),
		sdk.Transform[ModifyCompression](sdk.Writes(attrMIMEType)),
		sdk.Transform[UnpackContent](sdk.Writes(
			attrMIMEType, fragment.ID, fragment.Index, fragment.Count, fragment.Filename, attrSize, attrModified, attrCreated,
			attrChanged, attrAccessed, attrOwner, attrGroup, attrPermissions, attrEncryption,
		)),
	}
}
