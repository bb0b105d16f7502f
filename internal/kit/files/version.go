package files

import "time"

// Version tells one state of a file from any other that had the same name. It is stored, so its JSON must stay readable.
// What a system does not know is zero.
type Version struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // Unix nanoseconds
	Inode    uint64 `json:"inode,omitempty"`
	// Changed is the inode's change time, which no writer can set back. It is 0 for a file with several names, since
	// deleting one of them moves it.
	Changed int64 `json:"changed,omitempty"`
	// Tag is an object's ETag, and its version id if versions are listed.
	Tag string `json:"tag,omitempty"`
}

// ModTime returns Modified as a time.
func (v Version) ModTime() time.Time { return time.Unix(0, v.Modified) }

// matches tells whether a file that was v is still the same now.
func (v Version) matches(now Version) bool {
	if v.Changed == 0 || now.Changed == 0 {
		now.Changed = v.Changed
	}
	return v == now
}

// lastChange goes by both dates, since a copy in progress may already bear the original's modified time.
func (v Version) lastChange() time.Time { return time.Unix(0, max(v.Modified, v.Changed)) }
