// Package email has the processor that sends e-mail.
package email

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component { return []sdk.Component{sdk.Sink[PutEmail]()} }
