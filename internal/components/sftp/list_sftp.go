package sftp

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListSFTP makes an empty FlowFile for each new or changed file on an SFTP server, oldest first, for FetchSFTP to read.
// Without a schedule it looks every 10 seconds.
//
// It remembers each file's size and modified time for as long as it sees the file. So a file is listed once, even if it
// is moved in with an old date, and again when it changes. It waits until it has seen a file stay unchanged, whatever
// the server's clock says.
//
// `weir state reset STEP --to POSITION` counts as listed the files that were last changed by then, and no others. It
// takes start, end, a time with its zone, or milliseconds since 1970.
type ListSFTP struct {
	finder
	// The folder to take files from. A relative one starts at the user's home. It is evaluated for each listing, so it
	// may have the date in it.
	Directory sdk.Expr[string] `prop:"Remote Path" default:"."`
	files.Limits
	// With none, every file is listed each time, or once in a run that ends when idle. With any other, each file is
	// remembered.
	Strategy string `prop:"Listing Strategy" was:"listing-strategy" default:"timestamps" values:"timestamps|entities|none|time-window"`
	// Writes each listing as one FlowFile, with a record for each file: filename, path, directory, size, lastModified,
	// permissions, owner and group.
	Writer record.WriterService `prop:"Record Writer,optional" was:"record-writer"`
	// How finely the server keeps modified times. The Quiet Time is at least that long.
	Precision sdk.Choice[files.Precision] `prop:"Target System Timestamp Precision" was:"target-system-timestamp-precision" default:"auto-detect"`
	// What the first listing takes: all files, or only those changed within the Entity Tracking Time Window.
	Initial string `prop:"Entity Tracking Initial Listing Target" was:"et-initial-listing-target" default:"all" values:"window|all" when:"Listing Strategy=entities"`
	// How far back the first listing reaches. Later ones take a new file of any age.
	Window time.Duration `prop:"Entity Tracking Time Window,env" was:"et-time-window" default:"3 hours" min:"0 sec" when:"Entity Tracking Initial Listing Target=window"`
	// The cache that holds what has been listed.
	Cache sdk.Unsupported `prop:"Entity Tracking State Cache" was:"et-state-cache" why:"Weir keeps what it has listed in its own checkpoint; remove the property"`

	// Fingerprints of the files that have been listed and are still there.
	Listed sdk.State[[]byte] `state:"listed,cluster"`

	// A FlowFile for each file, or for each listing. Its path is the file's folder, from the Remote Path on.
	Success sdk.Rel

	lister files.Lister
}

// listingPart bounds the FlowFiles of one transaction, and the records of one FlowFile.
const listingPart = 100_000

func (p *ListSFTP) Validate() error {
	p.directory = p.Directory
	p.Quiet = max(p.Quiet, time.Duration(p.Precision.Value))
	return errors.Join(p.connector.Validate(), p.Check(p.Quiet))
}

func (p *ListSFTP) Traits() sdk.Traits { return sdk.Traits{Period: 10 * time.Second, OneWorker: true} }

func (p *ListSFTP) Open(_ context.Context, env *sdk.Env) error {
	search, err := p.start(env)
	search.Limits, search.Part = p.Limits, listingPart
	p.lister = files.Lister{Tree: p.server, Search: search}
	if p.Initial == "window" {
		p.lister.Window = &p.Window
	}
	if p.Strategy != "none" {
		p.lister.Memory = files.Fingerprints(p.server, &p.Listed)
	}
	return err
}

// Seek counts as listed the files that were last changed by a time, and no others.
func (p *ListSFTP) Seek(ctx context.Context, tx *sdk.Tx, to string) (consequence string, err error) {
	if err := p.Open(ctx, tx.Env()); err != nil {
		return "", err
	}
	defer p.pool.close()
	if p.lister.Root, err = p.root(); err != nil {
		return "", err
	}
	return p.lister.Seek(ctx, tx, to)
}

func (p *ListSFTP) Poll(ctx context.Context, tx *sdk.Tx) (err error) {
	if p.lister.Root, err = p.root(); err != nil {
		return err
	}
	announce := func(file files.Found) *sdk.File { return p.announce(tx, file) }
	return p.lister.Poll(ctx, tx, func(found []files.Found) error {
		if p.Writer != nil {
			f := tx.Receive(p.server.URL(p.lister.Root), nil)
			f.Route(p.Success)
			return files.WriteRecords(ctx, f, p.Writer, files.Schema(), found, p.values, announce)
		}
		for _, file := range found {
			announce(file).Route(p.Success)
		}
		return nil
	})
}

func (p *ListSFTP) announce(tx *sdk.Tx, file files.Found) *sdk.File {
	f := tx.Receive(p.server.URL(file.Path), nil)
	describe(f, file)
	f.Set("path", p.pathOf(file))
	f.Set("file.size", strconv.FormatInt(file.Size, 10))
	f.Set("sftp.remote.host", p.server.host)
	f.Set("sftp.remote.port", p.server.port)
	f.Set("sftp.listing.user", p.server.user)
	return f
}

// pathOf is such that ${path}/${filename} finds the file, even with an empty Remote Path.
func (p *ListSFTP) pathOf(file files.Found) string {
	if p.written == "" {
		return files.Dir(file.Path)
	}
	return p.folderOf(file)
}

func (p *ListSFTP) values(file files.Found) []record.Value {
	return files.Values(file, cmp.Or(p.pathOf(file), "/"), detailsOf(file.Entry).Ownership)
}
