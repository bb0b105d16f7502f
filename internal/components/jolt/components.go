// Package jolt has the processors that reshape JSON and records by Jolt specs.
package jolt

import (
	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk"
)

const attrMIMEType = "mime.type"

// Components returns the package's processors. They are restricted since Jolt Specification may name a file.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[JoltTransformJSON](sdk.Restricted(), sdk.Writes(attrMIMEType)),
		sdk.Transform[JoltTransformRecord](sdk.Restricted(), sdk.Writes("record.count", attrMIMEType, recordstep.ErrorAttribute)),
	}
}
