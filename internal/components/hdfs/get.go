package hdfs

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// GetHDFS makes a FlowFile of each file in a folder of HDFS, oldest first, and deletes the file once that FlowFile is
// safe on disk.
//
// A file that a writer still has open waits until it is closed. One that changes before it is deleted is kept, and taken
// again. Deleted files do not go to Hadoop's trash.
type GetHDFS struct {
	Source
	// Leaves the files, which are then taken again at each listing, or once in a run that ends when idle.
	Keep bool `prop:"Keep Source File" default:"false"`
	// The regular expression that a file's whole name must match.
	Filter *java.Regex `prop:"File Filter Regex,optional"`
	// If false, the filter may also match the file's way from the Directory, such as 2024/a.csv.
	NameOnly bool `prop:"Filter Match Name Only" default:"true"`
	// Leaves the files whose names start with a dot.
	IgnoreDotted bool `prop:"Ignore Dotted Files" default:"true"`
	// The least time from one listing to the next.
	Interval time.Duration `prop:"Polling Interval" default:"0 sec" min:"0 sec"`
	// The most files to take at once.
	Batch int `prop:"Batch Size" default:"100" min:"1"`
	// The size of Java's buffer.
	Buffer sdk.Unsupported `prop:"IO Buffer Size" why:"Weir chooses its own buffers; remove the property"`
	Compression

	// The files that have become FlowFiles and are not deleted yet, by URL.
	Taken sdk.State[files.Version] `state:"taken,cluster"`

	// A FlowFile for each file. Its path is the subfolder, or else ".".
	Success sdk.Rel

	env    *sdk.Env
	getter files.Getter
}

func (p *GetHDFS) Validate() error { return errors.Join(p.checkSource(), p.checkCodec()) }

func (p *GetHDFS) Traits() sdk.Traits { return sdk.Traits{Period: pollPeriod, OneWorker: true} }

func (p *GetHDFS) Open(_ context.Context, env *sdk.Env) error {
	env.SetLag(-1)
	search, err := p.open(env.Log())
	search.Interval, search.Admits = p.Interval, p.admits
	p.env, p.getter = env, files.Getter{
		System: &destination{cluster: p.hdfs}, Search: search, Batch: p.Batch, Keep: p.Keep, Taken: &p.Taken, Decode: p.decoder(),
	}
	return err
}

func (p *GetHDFS) admits(found files.Found) (bool, error) {
	switch name := found.Name(); {
	case found.Kind == files.Folder:
		return true, nil
	case p.IgnoreDotted && strings.HasPrefix(name, "."):
		return false, nil
	case p.Filter == nil:
		return true, nil
	}
	// NiFi matches the name alone, whatever the setting says, so flows that set it rely on that too.
	if matches, err := p.Filter.Matches(found.Name()); matches || err != nil || p.NameOnly {
		return matches, err
	}
	return p.Filter.Matches(files.Join(found.Subfolder, found.Name()))
}

func (p *GetHDFS) Poll(ctx context.Context, tx *sdk.Tx) (err error) {
	if p.getter.Root, err = p.root(); err != nil {
		return err
	}
	return p.getter.Poll(ctx, tx, func(f *sdk.File, found files.Found) {
		f.Set("filename", p.plainName(found.Name()))
		f.Set("path", cmp.Or(found.Subfolder, "."))
		f.Route(p.Success)
	})
}

// Durable deletes the files whose FlowFiles are on disk.
func (p *GetHDFS) Durable(ctx context.Context, notes []files.Note) error {
	return p.getter.Durable(ctx, p.env, notes)
}
