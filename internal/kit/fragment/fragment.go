// Package fragment names the attributes by which a split marks its parts, and a merge finds them again.
package fragment

const (
	ID       = "fragment.identifier"
	Index    = "fragment.index"
	Count    = "fragment.count"
	Filename = "segment.original.filename"
)
