// Package csv holds the services that read and write records as separated values.
package csv

import "github.com/weirflow/weir/sdk"

// Components returns the package's services.
func Components() []sdk.Component {
	return []sdk.Component{sdk.Service[CSVReader](), sdk.Service[CSVRecordSetWriter]()}
}
