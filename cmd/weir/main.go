// Command weir moves data along flows.
package main

import "github.com/weirflow/weir"

func main() { weir.Main() }
