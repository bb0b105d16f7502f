// Package query has the processors that run SQL over records, and that join a FlowFile with its enrichment.
package query

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[QueryRecord](sdk.Writes("mime.type", "record.count", routeAttribute, "record.error.message")),
		sdk.Transform[ForkEnrichment](sdk.Writes(groupAttribute, roleAttribute)),
		sdk.Processor[JoinEnrichment](sdk.Writes("mime.type", "record.count", "record.error.message")),
	}
}
