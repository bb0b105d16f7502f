package file

import (
	"io/fs"
	"time"
)

// version tells one state of a file from any other that had the same name. It is stored, so its JSON must stay readable.
type version struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // Unix nanoseconds
	Inode    uint64 `json:"inode,omitempty"`
	// Changed is the inode's change time, which no writer can set back. It is 0 for a file with several names, since
	// deleting one of them moves it.
	Changed int64 `json:"changed,omitempty"`
}

func versionOf(info fs.FileInfo) version {
	details := detailsOf(info)
	v := version{Size: info.Size(), Modified: info.ModTime().UnixNano(), Inode: details.inode}
	if details.hasOneName {
		v.Changed = details.changed.UnixNano()
	}
	return v
}

// matches tells whether a file that was v is still the same now.
func (v version) matches(now version) bool {
	if v.Changed == 0 || now.Changed == 0 {
		now.Changed = v.Changed
	}
	return v == now
}

// details is what only some systems tell about a file. The rest is zero.
type details struct {
	inode             uint64
	hasOneName        bool
	changed, accessed time.Time
	owner, group      string // numeric ids
}
