// Package avro holds the processors that work on Avro content without a record reader or writer.
package avro

import (
	format "github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
)

const attrMIMEType = "mime.type"

// Components returns the package's processors.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Transform[SplitAvro](sdk.Writes(fragment.ID, fragment.Index, fragment.Count, fragment.Filename)),
		sdk.Transform[ExtractAvroMetadata](sdk.Writes(attrSchemaType, attrSchemaName, attrFingerprint, attrItemCount)),
		sdk.Transform[ConvertAvroToJSON](sdk.Writes(attrMIMEType)),
		sdk.Transform[ConvertJSONToAvro](sdk.Writes(attrMIMEType, attrRecordCount, attrErrors)),
	}
}

// headerSchemas returns a cache for the schemas of container files, which may be of any type.
func headerSchemas() *format.Cache { return format.NewCache(schemas.CacheSize, format.ParseAny) }
