// Package tail follows files that grow and are rotated.
//
// Each file that a name has stood for is a generation. A generation is known by its content, since rotation may rename,
// copy or compress it, and give its inode to another.
package tail

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Source[TailFile](sdk.Restricted(), sdk.Writes("filename", "mime.type", "tailfile.original.path"))}
}
