// Package flowfile holds the immutable unit of data that moves through a flow.
package flowfile

import (
	"strconv"
	"time"
	"unsafe"

	"github.com/weirflow/weir/sdk/record"
)

// FlowFile is attributes and content. It never changes once it is in a queue.
type FlowFile struct {
	Store StoreID
	ID    ID // kept from hop to hop; a fork or clone gets its own
	Root  ID // the ancestor that entered the flow

	Entered      int64 // Unix milliseconds at which this FlowFile was made
	LineageStart int64 // Unix milliseconds at which Root was made
	PenaltyEnd   int64 // Unix milliseconds before which no step takes it; 0 for none

	Attributes *Layer
	Content    Content
	Origins    []record.Origin
	Failure    *Failure // set only in the error queue
}

// Content is either bytes in memory, which FlowFiles may share, or part of a content file.
type Content struct {
	Data   []byte
	Extent *Extent
	Parsed *Parsed // only beside Data
}

// ContentID names a content file in the store.
type ContentID uint64

// Extent is a part of a content file.
type Extent struct {
	File         ContentID
	Offset, Size int64
}

// Size is the content's length in bytes.
func (c Content) Size() int64 {
	if c.Extent != nil {
		return c.Extent.Size
	}
	return int64(len(c.Data))
}

// Slice returns a part of c that shares its storage.
func (c Content) Slice(offset, size int64) Content {
	if c.Extent != nil {
		return Content{Extent: &Extent{File: c.Extent.File, Offset: c.Extent.Offset + offset, Size: size}}
	}
	return Content{Data: c.Data[offset : offset+size : offset+size]}
}

// Failure says why a FlowFile is in the error queue.
type Failure struct {
	Step         string // the id of the step that failed it
	Relationship string
	Reason       string
	Time         time.Time
}

// The attributes that every FlowFile has. They cost nothing until they are read or set.
const (
	AttrUUID     = "uuid"
	AttrFilename = "filename"
	AttrPath     = "path"

	defaultPath = "./"
)

// Lookup returns an attribute, or one of the properties that expressions can read like one.
func (f *FlowFile) Lookup(name string) (string, bool) {
	if value, ok := f.Attributes.Lookup(name); ok {
		return value, true
	}
	switch name {
	case AttrUUID:
		return f.Store.UUID(f.ID), true
	case AttrFilename:
		return f.Store.UUID(f.Root), true
	case AttrPath:
		return defaultPath, true
	case "fileSize":
		return strconv.FormatInt(f.Content.Size(), 10), true
	case "flowFileId":
		return strconv.FormatUint(uint64(f.ID), 10), true
	case "entryDate":
		return strconv.FormatInt(f.Entered, 10), true
	case "lineageStartDate":
		return strconv.FormatInt(f.LineageStart, 10), true
	}
	return "", false
}

// All returns every attribute: uuid, filename and path, then the others in the order they were first set.
func (f *FlowFile) All() []Attribute {
	core := []Attribute{
		{Name: AttrUUID, Value: f.Store.UUID(f.ID)}, {Name: AttrFilename, Value: f.Store.UUID(f.Root)}, {Name: AttrPath, Value: defaultPath},
	}
	return f.Attributes.over(core)
}

// Weight estimates the memory that f keeps alive. What FlowFiles share is counted for each of them.
func (f *FlowFile) Weight() int64 {
	const perOrigin = int(unsafe.Sizeof(record.Origin{})) + 16 // with a typical key
	return int64(int(unsafe.Sizeof(*f)) + len(f.Content.Data) + f.Attributes.weight() + len(f.Origins)*perOrigin)
}
