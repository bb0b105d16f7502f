// Command simplerig is the rig with the simple transforms compiled in.
package main

import (
	"github.com/weirflow/weir"
	"github.com/weirflow/weir/bench/simple"
	"github.com/weirflow/weir/bench/synthetic"
)

func main() { weir.Main(append(synthetic.Components(), simple.Components()...)...) }
