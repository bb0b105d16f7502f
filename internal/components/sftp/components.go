// Package sftp has the processors that list, fetch, get and put files on an SFTP server.
package sftp

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[ListSFTP](sdk.Restricted(), sdk.Writes(
			"filename", "path", "sftp.remote.host", "sftp.remote.port", "sftp.listing.user",
			"file.size", "file.lastModifiedTime", "file.owner", "file.group", "file.permissions",
		)),
		sdk.Transform[FetchSFTP](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes(
			"filename", "path", "sftp.remote.host", "sftp.remote.port", "sftp.remote.filename", "fetch.failure.reason",
		)),
		sdk.Source[GetSFTP](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes(
			"filename", "path", "absolute.path", "getsftp.remote.source",
			"file.lastModifiedTime", "file.owner", "file.group", "file.permissions",
		)),
		sdk.Sink[PutSFTP](sdk.Restricted()),
	}
}
