// Package weir builds a Weir binary that has components of one's own compiled in:
//
//	func main() { weir.Main(sdk.Transform[MaskCards]()) }
//
// Components are written with package [github.com/weirflow/weir/sdk]. To add them to a Weir that is running, see
// [github.com/weirflow/weir/sdk/plugin].
package weir

import (
	"fmt"
	"io/fs"
	"os"
	_ "time/tzdata" // flows name time zones, and a container may have no database of them

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/cli"
	"github.com/weirflow/weir/internal/decl/comments"
	"github.com/weirflow/weir/sdk"
)

// Main runs the command that the process's arguments name, with extra components beside Weir's own, and exits.
// One that has the name of a built-in component stands in for it.
func Main(extra ...sdk.Component) { run(extra, nil) }

// MainWithHelp is [Main], and takes the extra components' help from the doc comments in their embedded *.go files.
func MainWithHelp(files fs.FS, extra ...sdk.Component) {
	names, _ := fs.Glob(files, "*.go") // only a malformed pattern fails
	help, err := comments.Read(files, names)
	if err != nil {
		fmt.Fprintln(os.Stderr, "weir: read the components' help:", err)
		os.Exit(1)
	}
	run(extra, help)
}

func run(extra []sdk.Component, help map[string]string) {
	os.Exit(cli.Main(cli.Binary{Builtin: builtin.Components(), SDKSource: source, Own: extra, OwnHelp: help}))
}
