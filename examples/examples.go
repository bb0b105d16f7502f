// Package examples holds the flows that `weir init` writes.
package examples

import "embed"

// Flows has a file NAME.yaml for each example. Its first line is a comment that says what it does.
//
//go:embed *.yaml
var Flows embed.FS
