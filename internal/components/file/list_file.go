package file

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListFile makes an empty FlowFile for each new or changed file in a folder, oldest first, for FetchFile to read.
//
// It remembers each file's size and modified time for as long as the file exists. So a file is listed once, even if
// it is moved in with an old date, and again when it changes. It waits until a file has stopped changing. Links to
// folders are not followed, and a flow's data folder is left alone. A large folder in which nothing happens is listed
// less often, so that this takes a tenth of the time.
//
// `weir state reset STEP --to POSITION` counts as listed the files that were last changed by then, and no others. It
// takes start, end, a time with its zone, or milliseconds since 1970.
type ListFile struct {
	finder
	// With timestamps or entities, each file is remembered. With none, every file is listed each time, or once in a run
	// that ends when idle.
	Strategy string `prop:"Listing Strategy" was:"listing-strategy" default:"timestamps" values:"timestamps|entities|none"`
	// Writes each listing as one FlowFile, with a record for each file: filename, path, directory, size, lastModified,
	// permissions, owner and group.
	Writer record.WriterService `prop:"Record Writer,optional" was:"record-writer"`
	// Remote says that every node sees the same folder, so they share what has been listed.
	Location string `prop:"Input Directory Location" default:"Local" values:"Local|Remote"`
	// Whether to add each file's owner, group, permissions, and times of creation and last access.
	Details bool `prop:"Include File Attributes" default:"true"`
	// How finely the file system keeps modified times. The Quiet Time is at least that long.
	Precision sdk.Choice[precision] `prop:"Target System Timestamp Precision" was:"target-system-timestamp-precision" default:"auto-detect"`
	// What the first listing takes: all files, or only those changed within the Entity Tracking Time Window.
	Initial string `prop:"Entity Tracking Initial Listing Target" was:"et-initial-listing-target" default:"all" values:"window|all" when:"Listing Strategy=entities"`
	// How far back the first listing reaches. Later ones take a new file of any age.
	Window time.Duration `prop:"Entity Tracking Time Window,env" was:"et-time-window" default:"3 hours" min:"0 sec" when:"Entity Tracking Initial Listing Target=window"`
	// The cache that holds what has been listed.
	Cache sdk.Unsupported `prop:"Entity Tracking State Cache" was:"et-state-cache" why:"Weir keeps what it has listed in its own checkpoint; remove the property"`
	// The name of this node in that cache.
	Node sdk.Unsupported `prop:"Entity Tracking Node Identifier" was:"et-node-identifier" default:"${hostname()}" why:"each node keeps what it has listed in its own data folder"`
	// Whether to keep the timing of each disk operation.
	Track sdk.Unsupported `prop:"Track Performance" was:"track-performance" default:"false" why:"Weir keeps no timings; it warns past the Max Disk Operation Time and the Max Directory Listing Time"`
	// How many files to keep timings of.
	Tracked sdk.Unsupported `prop:"Maximum Number of Files to Track" was:"max-performance-metrics" default:"100000" why:"Weir keeps no timings"`
	// Warn when looking at one file takes longer.
	MaxOperation time.Duration `prop:"Max Disk Operation Time,env" was:"max-operation-time" default:"10 secs" min:"0 sec"`
	// Warn when reading one folder takes longer.
	MaxListing time.Duration `prop:"Max Directory Listing Time,env" was:"max-listing-time" default:"3 mins" min:"0 sec"`

	// The files that have been listed and still exist, by URL.
	Listed sdk.State[listed] `state:"listed"`
	// The same, for a Remote folder.
	ListedRemotely sdk.State[listed] `state:"listed remotely,cluster"`
	// The folders that have had their first listing, by URL.
	Begun sdk.State[bool] `state:"begun"`

	// A FlowFile for each file, or for each listing. Its path is the subfolder with a slash at the end, or else "./".
	Success sdk.Rel
}

// listed is stored, so its JSON must stay readable. It leaves out the inode and its change time, which a chmod or a
// restore from a backup moves for every file.
type listed struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"` // Unix nanoseconds
	// Root is the inode of the Input Directory, which differs while a share is not mounted there.
	Root uint64 `json:"root,omitempty"`
}

type precision time.Duration

func (precision) Options() map[string]precision {
	return map[string]precision{
		"auto-detect": 0, "millis": precision(time.Millisecond), "seconds": precision(time.Second), "minutes": precision(time.Minute),
	}
}

const listPeriod = time.Second

func (p *ListFile) Validate() error {
	p.Quiet = max(p.Quiet, time.Duration(p.Precision.Value))
	return p.finder.Validate()
}

func (p *ListFile) Traits() sdk.Traits { return sdk.Traits{Period: listPeriod, OneWorker: true} }

func (p *ListFile) Poll(ctx context.Context, tx *sdk.Tx) error {
	if !p.due() {
		return nil
	}
	began := time.Now()
	files, err := p.newFiles(ctx, tx)
	p.listing.ready = nil
	if err != nil {
		return err
	}
	if p.Writer == nil {
		for _, file := range files {
			p.announce(tx, file)
		}
	} else if len(files) > 0 {
		if err := p.writeListing(ctx, tx, files); err != nil {
			return err
		}
	}
	if p.Strategy == "none" {
		p.onlyOnceUntilIdle(files)
	}
	if len(files) == 0 {
		p.listing.rest(time.Now(), time.Since(began))
	}
	p.env.SetLag(int64(p.listing.awaited))
	return nil
}

// newFiles lists the folder, and remembers what it returns.
func (p *ListFile) newFiles(ctx context.Context, tx *sdk.Tx) ([]found, error) {
	s := search{interval: listPeriod / 2, filtersTop: true, timed: p.warnIfSlow, isTaken: func(found) bool { return false }}
	if p.Strategy == "none" {
		err := p.list(ctx, s)
		return p.listing.ready, err
	}
	state := p.state()
	info, err := os.Stat(p.root)
	if err != nil {
		return nil, sdk.Transient(err)
	}
	root, known, stillThere := detailsOf(info).inode, state.All(tx), map[string]bool{}
	_, begun := p.Begun.Get(tx, fileURL(p.root))
	s.isTaken = func(file found) bool {
		address := fileURL(file.path)
		entry, ok := known[address]
		stillThere[address] = true
		if !begun && p.Initial == "window" && time.Since(time.Unix(0, file.Modified)) > p.Window {
			state.Set(tx, address, listed{file.Size, file.Modified, root})
			return true
		}
		return ok && entry.Size == file.Size && entry.Modified == file.Modified
	}
	if err := p.list(ctx, s); err != nil {
		return nil, err
	}
	if !begun {
		p.Begun.Set(tx, fileURL(p.root), true)
	}
	if anyGone(known, stillThere) {
		err = forgetGone(tx, state, func(address string, entry listed) bool {
			return stillThere[address] || entry.Root != root && len(stillThere) == 0
		})
	}
	for _, file := range p.listing.ready {
		state.Set(tx, fileURL(file.path), listed{file.Size, file.Modified, root})
	}
	return p.listing.ready, err
}

func (p *ListFile) state() *sdk.State[listed] {
	if p.Location == "Remote" {
		return &p.ListedRemotely
	}
	return &p.Listed
}

func anyGone(known map[string]listed, stillThere map[string]bool) bool {
	for address := range known {
		if !stillThere[address] {
			return true
		}
	}
	return false
}

func (p *ListFile) warnIfSlow(path string, isFolder bool, took time.Duration) {
	if isFolder && took > p.MaxListing {
		p.env.Log().Warn("Reading a folder took longer than the Max Directory Listing Time", "path", path, "took", took)
	} else if !isFolder && took > p.MaxOperation {
		p.env.Log().Warn("Looking at a file took longer than the Max Disk Operation Time", "path", path, "took", took)
	}
}

func (p *ListFile) announce(tx *sdk.Tx, file found) {
	f := tx.Receive(fileURL(file.path), nil)
	if file.subfolder == "" {
		file.name(f, "./")
	} else {
		file.name(f, file.subfolder+"/")
	}
	f.Set("file.size", strconv.FormatInt(file.Size, 10))
	if p.Details {
		p.describe(f, file.path, file.info)
	}
	f.Route(p.Success)
}

var listingSchema = &record.Schema{Name: "file", Fields: []record.Field{
	{Name: "filename", Type: record.Type{Kind: record.KindString}},
	{Name: "path", Type: record.Type{Kind: record.KindString}},
	{Name: "directory", Type: record.Type{Kind: record.KindBool}},
	{Name: "size", Type: record.Type{Kind: record.KindInt, Precision: 64}},
	{Name: "lastModified", Type: record.Type{Kind: record.KindInstant, Precision: 3}},
	{Name: "permissions", Type: record.Type{Kind: record.KindString}, Nullable: true},
	{Name: "owner", Type: record.Type{Kind: record.KindString}, Nullable: true},
	{Name: "group", Type: record.Type{Kind: record.KindString}, Nullable: true},
}}

func (p *ListFile) writeListing(ctx context.Context, tx *sdk.Tx, files []found) error {
	f := tx.Receive(fileURL(p.root), nil)
	f.Route(p.Success)
	schema := func() (*record.Schema, error) { return listingSchema, nil }
	return f.WriteRecords(ctx, p.Writer, schema, func(write func(record.Record) error) error {
		for _, file := range files {
			err := write(p.recordOf(file))
			if _, bad := errors.AsType[*record.BadError](err); bad { // such as a name that is not UTF-8
				refused := tx.Receive(fileURL(file.path), nil)
				file.name(refused, file.subfolder+"/")
				refused.Fail(err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *ListFile) recordOf(file found) record.Record {
	values := make([]record.Value, len(listingSchema.Fields))
	copy(values, []record.Value{
		record.String(filepath.Base(file.path)), record.String(filepath.Dir(file.path)), record.Bool(false),
		record.Int(file.Size), record.Instant(time.Unix(0, file.Modified).Truncate(time.Millisecond)),
	})
	if owner, group, permissions := p.ownership(file.info); p.Details && owner != "" {
		values[5], values[6], values[7] = record.String(permissions), record.String(owner), record.String(group)
	}
	return record.Record{Schema: listingSchema, Values: values}
}
