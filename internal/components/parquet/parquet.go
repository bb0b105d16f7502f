// Package parquet holds the services that read and write Parquet files.
package parquet

import "github.com/weirflow/weir/sdk"

// Components returns the package's services.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Service[ParquetReader](), sdk.Service[ParquetRecordSetWriter]()}
}
