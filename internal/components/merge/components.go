// Package merge has the processors that gather FlowFiles in bins and make one of each bin.
package merge

import "github.com/weirflow/weir/sdk"

const (
	attrCount            = "merge.count"
	attrAge              = "merge.bin.age"
	attrUUID             = "merge.uuid"
	attrReason           = "merge.reason"
	attrCompletionReason = "merge.completion.reason"
	attrFilename         = "filename"
	attrMIMEType         = "mime.type"
)

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Processor[MergeContent](sdk.Restricted(), sdk.Writes(attrFilename, attrMIMEType, attrCount, attrAge, attrUUID, attrReason)),
		sdk.Processor[MergeRecord](sdk.Writes("record.count", attrMIMEType, attrCount, attrAge, attrUUID, attrCompletionReason)),
	}
}
