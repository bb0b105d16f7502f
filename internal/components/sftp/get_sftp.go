package sftp

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// GetSFTP makes a FlowFile of each file on an SFTP server, oldest first, and deletes the file once that FlowFile is safe
// on disk. It waits until it has seen a file stay unchanged, whatever the server's clock says. A file that changes
// after all is not deleted, and is picked up again, whole.
type GetSFTP struct {
	finder
	// The folder to take files from. A relative one, or none, starts at the user's home. It is evaluated for each listing,
	// so it may have the date in it.
	Directory sdk.Expr[string] `prop:"Remote Path,optional"`
	// How often to look for new files.
	Interval time.Duration `prop:"Polling Interval" default:"60 sec" min:"0 sec"`
	// Whether to delete the files. Otherwise they are picked up again after each Polling Interval, or once in a run that
	// ends when idle.
	Delete bool `prop:"Delete Original" default:"true"`
	// The most files to take at once.
	Batch int `prop:"Max Selects" default:"100" min:"1"`
	// How many files a listing finds before they are taken. It then goes on where it was.
	Part int `prop:"Remote Poll Batch Size" default:"5000" min:"1"`
	// Whether to find all the files first, whatever the Remote Poll Batch Size, so that they are taken strictly oldest
	// first. Otherwise that holds within each batch.
	Ordered bool `prop:"Use Natural Ordering" default:"false"`

	// The files that have become FlowFiles and are not deleted yet, by URL.
	Taken sdk.State[files.Version] `state:"taken,cluster"`

	// A FlowFile for each file. Its path is the file's folder, from the Remote Path on, with a slash at the end.
	Success sdk.Rel

	env    *sdk.Env
	getter files.Getter
}

func (p *GetSFTP) Validate() error {
	p.directory = p.Directory
	return p.connector.Validate()
}

// Traits asks for a poll each second at most. Poll itself decides when the folder is due to be listed.
func (p *GetSFTP) Traits() sdk.Traits {
	period := time.Second
	if p.Interval > 0 {
		period = min(period, p.Interval)
	}
	return sdk.Traits{Period: period, OneWorker: true}
}

func (p *GetSFTP) Open(_ context.Context, env *sdk.Env) error {
	search, err := p.start(env)
	if search.Interval = p.Interval; !p.Ordered {
		search.Part = p.Part
	}
	p.env, p.getter = env, files.Getter{System: p.server, Search: search, Batch: p.Batch, Keep: !p.Delete, Taken: &p.Taken}
	return err
}

func (p *GetSFTP) Poll(ctx context.Context, tx *sdk.Tx) (err error) {
	if p.getter.Root, err = p.root(); err != nil {
		return err
	}
	return p.getter.Poll(ctx, tx, func(f *sdk.File, file files.Found) {
		describe(f, file)
		f.Set("path", p.folderOf(file)+"/")
		f.Set("absolute.path", strings.TrimSuffix(path.Join(detailsOf(file.Entry).home, files.Dir(file.Path)), "/")+"/")
		f.Set("getsftp.remote.source", p.server.host)
		f.Route(p.Success)
	})
}

// Durable deletes the files whose FlowFiles are on disk.
func (p *GetSFTP) Durable(ctx context.Context, notes []files.Note) error {
	return p.getter.Durable(ctx, p.env, notes)
}
