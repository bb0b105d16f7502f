// Package hdfs lists, fetches, gets and puts files in Hadoop's file system.
package hdfs

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[ListHDFS](sdk.Restricted(), sdk.Writes("filename", "path", "hdfs.owner", "hdfs.group", "hdfs.lastModified",
			"hdfs.length", "hdfs.replication", "hdfs.permissions")),
		sdk.Transform[FetchHDFS](sdk.Restricted(), sdk.Writes("filename", "hadoop.file.url", "hdfs.failure.reason")),
		sdk.Source[GetHDFS](sdk.Restricted(), sdk.OutsideEffects(), sdk.Writes("filename", "path")),
		sdk.Sink[PutHDFS](sdk.Restricted(), sdk.Writes("filename", "absolute.hdfs.path", "hadoop.file.url", "target.dir.created")),
	}
}
