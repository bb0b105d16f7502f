// Command simpleplugin is the simple transforms as a plug-in.
package main

import (
	"github.com/weirflow/weir/bench/simple"
	"github.com/weirflow/weir/sdk/plugin"
)

func main() {
	plugin.Main(plugin.Plugin{Name: "simple", Version: "1.0.0", Components: simple.Components()})
}
