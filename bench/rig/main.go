// Command rig is Weir with the synthetic source and sink added.
package main

import (
	"os"

	"github.com/weirflow/weir/bench/synthetic"
	"github.com/weirflow/weir/internal/builtin"
	"github.com/weirflow/weir/internal/cli"
)

func main() { os.Exit(cli.Main(append(builtin.Components(), synthetic.Components()...))) }
