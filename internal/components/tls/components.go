// Package tls has the services that give certificates and trust to clients and servers.
package tls

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[StandardSSLContextService](sdk.Restricted()),
		sdk.Service[StandardRestrictedSSLContextService](sdk.Restricted()),
	}
}
