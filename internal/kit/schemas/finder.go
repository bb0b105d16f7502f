package schemas

import (
	"context"

	"github.com/weirflow/weir/sdk/record"
)

// Finder gives the schema for a FlowFile, or nil if the strategy is neither by name nor by text.
type Finder func(context.Context, record.Attributes) (*record.Schema, error)

// NewFinder checks the settings of a processor that has a Lookup's properties under its own conditions.
func NewFinder(l Lookup, strategy string, registry record.SchemaRegistry) (Finder, error) {
	return l.find, l.prepare(strategy, registry, CacheSize)
}
