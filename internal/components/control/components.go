// Package control has the processors that decide when a FlowFile goes on: at a rate, in order, or for another try. Others
// copy, share out, count and watch them.
package control

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Processor[ControlRate](),
		sdk.Processor[DistributeLoad](sdk.Writes(attrDistributed)),
		sdk.Transform[DuplicateFlowFile](sdk.Writes(attrCopyIndex)),
		sdk.Processor[EnforceOrder](sdk.Writes(attrStartedAt, attrResult, attrDetail, attrExpected)),
		sdk.Processor[MonitorActivity](sdk.Writes(attrInactiveSince, attrInactiveFor)),
		sdk.Transform[UpdateCounter](),
		sdk.Transform[RetryFlowFile](sdk.Writes("flowfile.retries", "flowfile.retries.uuid")),
	}
}
