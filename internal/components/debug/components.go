// Package debug has the processors that make test data and write to the log.
package debug

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[GenerateFlowFile](sdk.Writes("mime.type")),
		sdk.Transform[LogAttribute](),
		sdk.Transform[LogMessage](),
	}
}
