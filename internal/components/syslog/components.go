// Package syslog receives syslog messages.
package syslog

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[ListenSyslog](sdk.Restricted(), sdk.Writes("syslog.priority", "syslog.severity", "syslog.facility", "syslog.version",
			"syslog.timestamp", "syslog.hostname", "syslog.body", "syslog.valid", "syslog.sender", "syslog.protocol", "syslog.port", "mime.type")),
	}
}
