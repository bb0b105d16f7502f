// Package recordsteps has the processors that change, sort out and check records by RecordPath or by schema.
package recordsteps

import (
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	attrRecordCount = "record.count"
	attrMIMEType    = "mime.type"
)

// isoTimes converts values, with dates and times as ISO 8601.
var isoTimes convert.Formats

// declared tells a schema that someone wrote from one that was inferred.
func declared(schema *record.Schema) bool { return schema.Name != "" }

// Components returns the package's processors.
func Components() []sdk.Component {
	whole := sdk.Writes(attrRecordCount, attrMIMEType, recordstep.ErrorAttribute)
	parts := sdk.Writes(attrRecordCount, attrMIMEType, recordstep.ErrorAttribute,
		fragment.ID, fragment.Index, fragment.Count, fragment.Filename)
	return []sdk.Component{
		sdk.Transform[PartitionRecord](parts),
		sdk.Transform[SplitRecord](parts),
		sdk.Transform[UpdateRecord](whole),
		sdk.Transform[ValidateRecord](whole),
	}
}
