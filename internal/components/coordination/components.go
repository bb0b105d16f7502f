// Package coordination has the processors that work through a cache: signals, duplicates, and values by key.
package coordination

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[DetectDuplicate](sdk.Writes(attrOriginal)),
		sdk.Transform[FetchDistributedMapCache](),
		sdk.Processor[Notify](sdk.Writes(attrNotified)),
		sdk.Processor[PutDistributedMapCache](sdk.Writes(attrCached)),
		sdk.Processor[Wait](sdk.Writes(attrWaitStart, attrCounter+"NAME", attrCounter+"total")),
	}
}
