// Package lookup has the processors that enrich attributes and records, and the services that answer them from
// properties and files.
package lookup

import (
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[LookupAttribute](),
		sdk.Transform[LookupRecord](sdk.Writes("mime.type", "record.count", recordstep.ErrorAttribute)),
		sdk.Service[SimpleKeyValueLookupService](),
		sdk.Service[SimpleCsvFileLookupService](sdk.Restricted()),
		sdk.Service[CSVRecordLookupService](sdk.Restricted()),
		sdk.Service[IPLookupService](sdk.Restricted()),
	}
}
