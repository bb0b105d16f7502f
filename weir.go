// Package weir builds a Weir binary that has components of one's own compiled in:
//
//	func main() { weir.Main(sdk.Transform[MaskCards]()) }
//
// Components are written with package [github.com/weirflow/weir/sdk]. To add them to a Weir that is running, see
// [github.com/weirflow/weir/sdk/plugin].
package weir

import (
	"os"
	_ "time/tzdata" // flows name time zones, and a container may have no database of them

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/cli"
	"github.com/weirflow/weir/sdk"
)

// Main runs the command that the process's arguments name, with extra components beside Weir's own, and exits.
// No two components may have the same name.
func Main(extra ...sdk.Component) { os.Exit(cli.Main(append(builtin.Components(), extra...), source)) }
