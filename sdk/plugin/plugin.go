// Package plugin makes a program whose processors and services a running Weir can load.
package plugin

import (
	"io/fs"

	"github.com/weirflow/weir/sdk"
)

// Plugin describes the program.
type Plugin struct {
	// Name tells the plug-in from others. It has letters, digits, '.', '_' and '-'.
	Name string
	// Version is a semantic version such as 1.2.0.
	Version    string
	Components []sdk.Component
	// Source holds the program's Go files, whose doc comments become its help. It may be nil.
	Source fs.FS
}

// Main serves Weir, and does not return. Run by hand, it says what the program is and where to put it.
func Main(Plugin) { panic("not built yet") }
