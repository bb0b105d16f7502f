package files

import (
	"context"
	"errors"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// Search says which files a source takes, and where from. The zero value of a field takes everything.
type Search struct {
	// Root is the folder, or an object store's prefix. It may change between polls, and is read when a listing begins.
	Root string
	// RootName is the property that holds the Root, for messages.
	RootName string
	// Interval is the time from one listing to the next.
	Interval time.Duration
	// Part pauses a listing when it has found this many files, until they are taken, which bounds its memory. Files
	// are then oldest first within each part.
	Part int

	Recurse      bool
	IgnoreHidden bool
	// Names must match a file's whole name.
	Names *java.Regex
	// Paths must match a file's whole subfolder. It then admits no file at the top, unless FiltersTop lets it match "".
	Paths      *java.Regex
	FiltersTop bool
	// Admits is any other rule about names. It is also asked about each folder, before that is entered.
	Admits func(Found) (bool, error)

	Limits
	Settling
	// Writing is asked about a file that seems complete, if the system can tell that a writer still has it open.
	Writing func(context.Context, Found) (bool, error)
	// Now is the time by the clock that dates the files, if that is known and not ours. Ages go by it.
	Now func() time.Time
	// Timed is told how long it took to read each folder, and to look at each file.
	Timed func(path string, isFolder bool, took time.Duration)

	// passedOver is told of each file of a known version that a filter leaves out.
	passedOver func(Found)
}

// Limits are the properties that choose files by age and size.
type Limits struct {
	// Take only files that were last changed at least this long ago.
	MinAge time.Duration `prop:"Minimum File Age" default:"0 sec" min:"0 sec"`
	// Take only files that were last changed at most this long ago.
	MaxAge *time.Duration `prop:"Maximum File Age,optional" min:"100 ms"`
	// Take only files of at least this size.
	MinSize sdk.Size `prop:"Minimum File Size" default:"0 B"`
	// Take only files of at most this size.
	MaxSize *sdk.Size `prop:"Maximum File Size,optional"`
}

// Check refuses limits that no file can meet.
func (l Limits) Check(quiet time.Duration) error {
	var problems []error
	if l.MaxSize != nil && *l.MaxSize < l.MinSize {
		problems = append(problems, sdk.Invalid("Maximum File Size", `is below the "Minimum File Size", so no file would be taken`))
	}
	if l.MaxAge != nil && *l.MaxAge <= max(l.MinAge, quiet) {
		problems = append(problems, sdk.Invalid("Maximum File Age", `must be above the "Minimum File Age" and the "Quiet Time"`))
	}
	return errors.Join(problems...)
}

func (l Limits) exclude(size int64, age time.Duration) bool {
	return size < int64(l.MinSize) || l.MaxSize != nil && size > int64(*l.MaxSize) || l.MaxAge != nil && age > *l.MaxAge
}

// Settling are the properties that keep a source from half-written files. NiFi has neither.
type Settling struct {
	// How long a file must stay unchanged before it counts as complete. Set it above the longest pause of whatever
	// writes the files, or to 0 if they are always moved in whole. NiFi has no such wait.
	Quiet time.Duration `prop:"Quiet Time" default:"3 sec" min:"0 sec"`
	// A file whose whole name matches this regular expression is left until its writer renames it. Set it to "" to take
	// such files too, as NiFi does.
	Unfinished *java.Regex `prop:"Unfinished File Filter" default:"(?i).*\\.(part|partial|filepart|crdownload|tmp|_COPYING_)|~\\$.*"`
}

// Precision is the choice of how finely a file system keeps modified times. The Quiet Time must be at least that long.
type Precision time.Duration

// Options gives NiFi's values.
func (Precision) Options() map[string]Precision {
	return map[string]Precision{
		"auto-detect": 0, "millis": Precision(time.Millisecond), "seconds": Precision(time.Second), "minutes": Precision(time.Minute),
	}
}

// Found is a file that a listing has come upon.
type Found struct {
	Entry
	// Subfolder is the way from the Root to the file's folder, such as "2024/05". It is empty at the top.
	Subfolder string

	quiet time.Duration // for how long it is known to have stayed as it is
}
