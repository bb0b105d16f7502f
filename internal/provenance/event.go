// Package provenance records what happened to every FlowFile, cheaply enough to be always on.
package provenance

import (
	"time"

	"github.com/weirflow/weir/internal/flowfile"
)

// Type is what a step did to a FlowFile. The names are NiFi's. The numbers are stored.
type Type uint8

// The types of event.
const (
	Create             Type = iota + 1 // made by a step, from nothing
	Receive                            // brought in from outside
	Fork                               // made from one parent
	Join                               // made from several parents
	Clone                              // copied for a second route
	Route                              // passed on unchanged
	AttributesModified                 // passed on with other attributes
	ContentModified                    // passed on with other content
	Send                               // delivered by a sink
	Drop                               // left the flow
	Expire                             // left the flow for its age
	Fail                               // failed, and went to a failure route or the error queue
	Replay                             // retried from the error queue
)

// Batch is what one committed transaction did.
type Batch struct {
	Step    string
	Time    time.Time
	Events  []Event
	Entries []*flowfile.FlowFile // those that entered the flow here; their search keys are kept
	Details []Detail
}

// Event is one thing that happened to many FlowFiles.
type Event struct {
	Type         Type
	Relationship string // where they went, if anywhere
	Note         string // the outside address, or the reason
	IDs          IDs
	Parents      IDs // of a Fork, Join or Clone
	// Pairwise says that the nth of IDs comes from the nth of Parents. Otherwise each comes from all of them.
	Pairwise bool
}

// Detail keeps one FlowFile's attributes and content around a step. Before is nil where it was made, and After
// where it left the flow.
type Detail struct {
	Before, After *flowfile.FlowFile
}

// IDs is a list of FlowFile ids, in the order added, held as runs.
type IDs []Run

// Run is Count ids that rise by one from First.
type Run struct {
	First flowfile.ID
	Count uint32
}

// Add appends id.
func (s *IDs) Add(id flowfile.ID) {
	if n := len(*s); n > 0 && (*s)[n-1].First+flowfile.ID((*s)[n-1].Count) == id {
		(*s)[n-1].Count++
		return
	}
	*s = append(*s, Run{First: id, Count: 1})
}
