// Package lookup has the processors that enrich attributes and records, and the services that answer them from
// properties and files.
package lookup

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[LookupAttribute](),
		sdk.Service[SimpleKeyValueLookupService](),
	}
}
