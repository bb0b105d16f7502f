package record

import "context"

// LookupService finds the value that belongs to some coordinates. It is safe for concurrent use.
type LookupService interface {
	// RequiredKeys names the coordinates that each lookup must have. It is asked before the service is opened.
	RequiredKeys() []string
	// Lookup returns what it found, which may be null, or a nested record. No coordinate is null, and the list may
	// be used again once the call returns. attributes are those of the FlowFile, and may be nil.
	//
	// A *BadError blames the coordinates, so only their record fails. Any other error fails the FlowFile, or has it
	// tried again if it is transient.
	Lookup(ctx context.Context, coordinates []Entry, attributes Attributes) (value Value, found bool, err error)
}
