package cli

import "github.com/spf13/cobra"

func (a *app) pluginCommand() *cobra.Command {
	return parent("plugin", "Write a plug-in with processors of your own, or list those that load", a.pluginNewCommand(), a.pluginUpdateCommand())
}
