package engine

import (
	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/store"
)

// No id is given twice. Each opening of the store has a share of them, above those of earlier ones. A run that outlasts
// its share goes on into the next, and its checkpoints say where a later opening must start.

// idLease is more FlowFiles than can be made between two checkpoints. Their ids show outside, as uuids and delivery
// ids, so those that a crash forgets must not come again either.
const idLease = 1 << 32

func firstSegment(boot uint64) store.SegmentID {
	return store.SegmentID(flowfile.FirstID(boot) / store.MaxSlots)
}

func (f *flow) firstID() flowfile.ID { return max(flowfile.FirstID(f.boot), f.saved.nextID) }

func (f *flow) firstSegment() store.SegmentID { return max(firstSegment(f.boot), f.saved.nextSegment) }

// reserveIDs is part of each checkpoint, the first of which comes before any step runs.
func (f *flow) reserveIDs() {
	if next := flowfile.ID(f.shared.LastID.Load()) + idLease; next >= flowfile.FirstID(f.boot+1) {
		f.saved.putJSON(keyNextID, "", next)
	}
	if next := f.queues.NextSegment() + idLease/store.MaxSlots; next >= firstSegment(f.boot+1) {
		f.saved.putJSON(keyNextSegment, "", next)
	}
}
