package schemas

import "github.com/weirflow/weir/sdk/record"

// attrCacheKey carries the key of a FlowFile's schema from a writer to the next reader.
const attrCacheKey = "schema.cache.identifier"

// SchemaCache keeps the schemas that writers used, so that readers need not infer them again. It is safe for
// concurrent use.
type SchemaCache interface {
	// CacheSchema returns the same key for equal schemas.
	CacheSchema(schema *record.Schema) (key string)
	// CachedSchema returns nil if the schema is no longer kept.
	CachedSchema(key string) *record.Schema
}

// Inference is embedded by a reader that infers schemas.
type Inference struct {
	// Where to look for the schema that a writer left under the attribute schema.cache.identifier. If it is not there,
	// the schema is inferred.
	InferenceCache SchemaCache `prop:"Schema Inference Cache,optional" was:"schema-inference-cache" when:"Schema Access Strategy=infer-schema"`
}

// Cached returns the schema that an earlier step left in the cache for a FlowFile, or nil if it must be inferred.
func (i *Inference) Cached(attributes record.Attributes) *record.Schema {
	if i.InferenceCache == nil {
		return nil
	}
	return i.InferenceCache.CachedSchema(attribute(attributes, attrCacheKey))
}
