package query

import (
	"context"

	"github.com/google/uuid"

	"github.com/weirflow/weir/sdk"
)

const (
	groupAttribute = "enrichment.group.id"
	roleAttribute  = "enrichment.role"
	originalRole   = "ORIGINAL"
	enrichmentRole = "ENRICHMENT"
)

// ForkEnrichment makes a pair of each FlowFile: one to keep, and one to turn into the data that enriches it.
//
// Both get the same new enrichment.group.id, by which JoinEnrichment puts them together again.
type ForkEnrichment struct {
	// The FlowFile, with the enrichment.role ORIGINAL. Send it to JoinEnrichment.
	Original sdk.Rel
	// A copy, with the enrichment.role ENRICHMENT.
	Enrichment sdk.Rel
}

// Transform forks one FlowFile.
func (p *ForkEnrichment) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	f.Set(groupAttribute, uuid.NewString())
	enrichment := f.Fork()
	enrichment.Set(roleAttribute, enrichmentRole)
	enrichment.Route(p.Enrichment)
	f.Set(roleAttribute, originalRole)
	return p.Original, nil
}
