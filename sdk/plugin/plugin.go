// Package plugin makes a program whose processors and services a running Weir can load.
//
//	//go:embed *.go
//	var source embed.FS
//
//	func main() {
//		plugin.Main(plugin.Plugin{Name: "shout", Version: "1.0.0", Components: []sdk.Component{sdk.Transform[Shout]()}, Source: source})
//	}
//
// The components are written and tested as those that are compiled in are. They run in this program's process, which Weir
// starts when it needs it, and starts again if it crashes or hangs. What it prints goes to Weir's log.
//
// A property can name a service of Weir or of another plug-in if its interface is one of those in package record, or
// [sdk.Cache]. It can name Weir's own TLS services. Any other service must be in this program.
package plugin

import (
	"io/fs"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/internal/plugin/child"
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
func Main(p Plugin) {
	program := child.Program{Name: p.Name, Version: p.Version, Source: p.Source}
	for _, c := range p.Components {
		program.Components = append(program.Components, decl.Handle(c).Component())
	}
	child.Main(program)
}
