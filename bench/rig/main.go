// Command rig is Weir with the synthetic source and sink added.
package main

import (
	"github.com/weirflow/weir"
	"github.com/weirflow/weir/bench/synthetic"
)

func main() { weir.Main(synthetic.Components()...) }
