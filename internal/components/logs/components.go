// Package logs has the record reader and writer for lines of free text.
package logs

import "github.com/weirflow/weir/sdk"

// Components returns the package's services.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[GrokReader](sdk.Restricted()),
		sdk.Service[FreeFormTextRecordSetWriter](),
	}
}
