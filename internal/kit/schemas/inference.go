package schemas

import (
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Inference is embedded by a reader that infers schemas.
type Inference struct {
	// The cache of inferred schemas.
	InferenceCache sdk.Unsupported `prop:"Schema Inference Cache" was:"schema-inference-cache" why:"Weir has no schema cache service; it infers schemas as it reads, and keeps them by itself"`
}

// Cached returns the schema that an earlier step left in the cache for a FlowFile, or nil if it must be inferred.
func (*Inference) Cached(record.Attributes) *record.Schema { return nil }
