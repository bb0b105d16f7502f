package httpserver

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return nil
}
