package txn

import (
	"slices"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/sdk/record"
)

// Fate is what a component decided for a File.
type Fate uint8

// The fates.
const (
	Undecided Fate = iota
	Routed
	Failed
	Dropped
	Held
)

// File is the working copy of one FlowFile.
type File struct {
	tx    *Tx
	base  *flowfile.FlowFile // as it stands in its queue; nil if this transaction made it
	entry uint64
	now   flowfile.FlowFile
	edits []flowfile.Attribute // not yet in now.Attributes

	fate         Fate
	newContent   bool
	changed      bool
	penalized    bool
	hold         uint32
	relationship string
	err          error
	address      string

	firstChild, lastChild, sibling *File
	joined                         []flowfile.ID
}

// Tx returns the transaction that f belongs to.
func (f *File) Tx() *Tx { return f.tx }

// Base returns the FlowFile as it stands in its queue, or nil if this transaction made it.
func (f *File) Base() *flowfile.FlowFile { return f.base }

// Entry returns the id of f's place in its queue, or 0 if this transaction made it.
func (f *File) Entry() uint64 { return f.entry }

// ID returns the FlowFile's id.
func (f *File) ID() flowfile.ID { return f.now.ID }

// Lookup returns an attribute.
func (f *File) Lookup(name string) (string, bool) {
	if value, ok := flowfile.Find(f.edits, name); ok {
		return value, true
	}
	return f.now.Lookup(name)
}

// Attributes returns every attribute, in order.
func (f *File) Attributes() []flowfile.Attribute {
	f.seal()
	return f.now.All()
}

// Set sets an attribute. As in NiFi, uuid cannot be set.
func (f *File) Set(name, value string) {
	if name != flowfile.AttrUUID {
		f.edits, f.changed = f.tx.memory.push(f.edits, flowfile.Attribute{Name: name, Value: value}), true
	}
}

// SetAll lays a list over the attributes without copying it.
func (f *File) SetAll(list []flowfile.Attribute) {
	if _, hasUUID := flowfile.Find(list, flowfile.AttrUUID); hasUUID {
		list = slices.DeleteFunc(slices.Clone(list), func(a flowfile.Attribute) bool { return a.Name == flowfile.AttrUUID })
	}
	if len(list) > 0 {
		f.seal()
		f.now.Attributes, f.changed = f.tx.memory.layer(flowfile.NewLayer(f.now.Attributes, list)), true
	}
}

// Remove removes attributes. filename and path go back to their defaults.
func (f *File) Remove(names []string) {
	f.seal()
	if !slices.ContainsFunc(names, func(name string) bool { _, ok := f.now.Attributes.Lookup(name); return ok }) {
		return
	}
	kept := slices.DeleteFunc(f.now.Attributes.Flatten(), func(a flowfile.Attribute) bool {
		return slices.Contains(names, a.Name)
	})
	f.now.Attributes, f.changed = f.tx.memory.layer(flowfile.NewLayer(nil, kept)), true
}

func (f *File) seal() {
	if len(f.edits) > 0 {
		f.now.Attributes, f.edits = f.tx.memory.layer(flowfile.NewLayer(f.now.Attributes, f.edits)), nil
	}
}

// Origins returns the record sidecar.
func (f *File) Origins() []record.Origin { return f.now.Origins }

// SetOrigins replaces the record sidecar.
func (f *File) SetOrigins(origins []record.Origin) { f.now.Origins, f.changed = origins, true }

// Fork makes a child with f's present attributes, content and sidecar.
func (f *File) Fork() *File {
	f.seal()
	child := f.tx.memory.file()
	child.tx, child.now = f.tx, f.now
	child.now.ID, child.now.Entered = f.tx.newID(), f.tx.millis()
	f.addChild(child)
	return child
}

func (f *File) addChild(child *File) {
	if f.lastChild == nil {
		f.firstChild = child
	} else {
		f.lastChild.sibling = child
	}
	f.lastChild = child
}

// FirstChild returns the first fork of f, or nil.
func (f *File) FirstChild() *File { return f.firstChild }

// Sibling returns the next fork of f's parent, or nil.
func (f *File) Sibling() *File { return f.sibling }

// Joined returns the parents of a File made by Join.
func (f *File) Joined() []flowfile.ID { return f.joined }

// Route sends f to a relationship.
func (f *File) Route(relationship string) { f.fate, f.relationship, f.err = Routed, relationship, nil }

// Fail marks f as failed. A relationship chosen before is kept as a hint.
func (f *File) Fail(err error) { f.fate, f.err = Failed, err }

// Drop removes f from the flow.
func (f *File) Drop() { f.fate, f.relationship, f.err = Dropped, "", nil }

// Penalize makes f wait in its next queue.
func (f *File) Penalize() { f.penalized = true }

// Penalized tells whether Penalize was called.
func (f *File) Penalized() bool { return f.penalized }

// SetAddress records where f came from or went to.
func (f *File) SetAddress(address string) { f.address = address }

// Address returns where f came from or went to.
func (f *File) Address() string { return f.address }

// Outcome returns what was decided for f.
func (f *File) Outcome() (fate Fate, relationship string, err error) {
	return f.fate, f.relationship, f.err
}

// Changed tells whether f was edited in any way.
func (f *File) Changed() bool { return f.changed }

// ContentChanged tells whether f's content was replaced.
func (f *File) ContentChanged() bool { return f.newContent }

// Undo takes back everything done to an input, and its forks.
func (f *File) Undo() { *f = File{tx: f.tx, base: f.base, entry: f.entry, now: *f.base} }

// Result returns the FlowFile to queue. An unchanged input is passed on as it is.
func (f *File) Result(penaltyEnd int64) *flowfile.FlowFile {
	if f.base != nil && !f.changed && penaltyEnd == f.base.PenaltyEnd {
		return f.base
	}
	f.seal()
	f.now.PenaltyEnd = penaltyEnd
	return f.tx.memory.flowFile(&f.now)
}
