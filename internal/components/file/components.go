// Package file has the processors that read and write files on this machine.
package file

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[GetFile](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes(
			"filename", "path", "absolute.path", "file.creationTime", "file.lastModifiedTime", "file.lastAccessTime",
			"file.owner", "file.group", "file.permissions",
		)),
		sdk.Source[ListFile](sdk.Restricted(), sdk.Writes(
			"filename", "path", "absolute.path", "file.size", "file.creationTime", "file.lastModifiedTime", "file.lastAccessTime",
			"file.owner", "file.group", "file.permissions",
		)),
		sdk.Transform[FetchFile](sdk.Restricted(), sdk.OutsideEffects()),
		sdk.Sink[PutFile](sdk.Restricted()),
	}
}
