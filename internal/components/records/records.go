// Package records holds the record readers and writers, the local schema registry, and ConvertRecord.
package records

import (
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
)

// Components returns the package's processors and services.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[JsonTreeReader](),
		sdk.Service[JsonRecordSetWriter](),
		sdk.Service[AvroReader](),
		sdk.Service[AvroRecordSetWriter](),
		sdk.Service[AvroSchemaRegistry](),
		sdk.Service[ReaderLookup](),
		sdk.Transform[ConvertRecord](sdk.Writes("mime.type", "record.count", recordstep.ErrorAttribute)),
	}
}
