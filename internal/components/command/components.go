// Package command has the processors that run other programs.
package command

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[ExecuteStreamCommand](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes(
			"execution.command", "execution.command.args", "execution.status", "execution.error", "mime.type",
		)),
		sdk.Source[ExecuteProcess](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes("command", "command.arguments", "mime.type")),
	}
}
