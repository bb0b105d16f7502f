// Package provenance records what happened to every FlowFile, cheaply enough to be always on.
package provenance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/flowfile"
)

// Type is what a step did to a FlowFile. The names are NiFi's, except for Fail. The numbers are stored.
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

var typeNames = [...]string{
	Create: "CREATE", Receive: "RECEIVE", Fork: "FORK", Join: "JOIN", Clone: "CLONE", Route: "ROUTE",
	AttributesModified: "ATTRIBUTES_MODIFIED", ContentModified: "CONTENT_MODIFIED", Send: "SEND", Drop: "DROP",
	Expire: "EXPIRE", Fail: "FAIL", Replay: "REPLAY",
}

func (t Type) valid() bool { return t > 0 && int(t) < len(typeNames) }

func (t Type) String() string {
	if !t.valid() {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return typeNames[t]
}

// ParseType returns the Type with the given name, in either case.
func ParseType(name string) (Type, error) {
	if t := slices.Index(typeNames[:], strings.ToUpper(name)); t > 0 {
		return Type(t), nil
	}
	return 0, fmt.Errorf("%q is not a type of event; the types are %s", name, strings.Join(typeNames[1:], ", "))
}

// isBirth tells whether a FlowFile's history starts with this.
func (t Type) isBirth() bool { return t >= Create && t <= Clone }

// Batch is what one committed transaction did.
type Batch struct {
	Step    string
	Time    time.Time
	Events  []Event
	Entries []*flowfile.FlowFile // those that entered the flow here; their search keys are kept
	Details []Detail

	keys []byte // what PackEntries made of Entries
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

// Detail keeps one FlowFile's attributes and content around a step.
type Detail struct{ before, after storedSample }

// NewDetail takes nil for before where the FlowFile was made, and for after where it left the flow.
func NewDetail(before, after *flowfile.FlowFile) Detail {
	return Detail{sampleOf(before), sampleOf(after)}
}

// Compact returns an equal Detail that keeps nothing else of its batch in memory.
func (d Detail) Compact() Detail { return Detail{d.before.compact(), d.after.compact()} }

// Weight estimates the memory that d keeps alive. What came before a step is mostly what came after the one ahead.
func (d Detail) Weight() int64 {
	if d.after.file == nil {
		return 0
	}
	return d.after.file.Weight()
}
