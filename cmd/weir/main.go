// Command weir moves data along flows.
package main

import (
	"os"
	_ "time/tzdata" // flows name time zones, and a container may have no database of them

	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/cli"
)

func main() { os.Exit(cli.Main(builtin.Components())) }
