package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/weirflow/weir/sdk"
)

// GetFile makes a FlowFile of each file in a folder, oldest first, and deletes the file once that FlowFile is safe on
// disk. It waits until a file has stopped changing. A file that changes after all is not deleted, and is picked up
// again, whole. A link to a file is read, and only the link is deleted. Links to folders are not followed,
// and a flow's data folder is left alone.
//
// A run that ends when idle waits for files that are still changing, or will reach the Minimum File Age within a minute.
type GetFile struct {
	finder
	// The most files to take at once.
	Batch int `prop:"Batch Size" default:"10" min:"1"`
	// Whether to leave files where they are. They are then picked up again after each Polling Interval, or once in a
	// run that ends when idle.
	Keep bool `prop:"Keep Source File" default:"false"`
	// How often to look for new files.
	Interval time.Duration `prop:"Polling Interval" default:"30 sec" min:"0 sec"`

	// The files that have become FlowFiles and are not deleted yet, by URL.
	Taken sdk.State[version] `state:"taken"`

	// A FlowFile for each file. Its path is the subfolder with a slash at the end, such as "2024/05/", or else "/".
	Success sdk.Rel
}

// maxBatchBytes ends a batch early, since small files are held in memory.
const maxBatchBytes = 32 << 20

// Traits asks for a poll each second at most. Poll itself decides when the folder is due to be listed.
func (p *GetFile) Traits() sdk.Traits {
	period := time.Second
	if p.Interval > 0 {
		period = min(period, p.Interval)
	}
	return sdk.Traits{Period: period, OneWorker: true}
}

func (p *GetFile) Poll(ctx context.Context, tx *sdk.Tx) error {
	if p.due() {
		if err := p.look(ctx, tx); err != nil {
			return err
		}
	}
	var taken []found
	var bytes int64
	for len(p.listing.ready) > 0 && len(taken) < p.Batch && bytes < maxBatchBytes {
		file := p.listing.ready[0]
		p.listing.ready = p.listing.ready[1:]
		err := p.take(ctx, tx, file)
		fault, isFault := errors.AsType[*fs.PathError](err)
		switch {
		case err == nil:
			taken, bytes = append(taken, file), bytes+file.Size
		case errors.Is(err, errChanged):
			p.listing.await(time.Now().Add(p.Quiet))
		case !isFault || fault.Path != file.path:
			return err
		case !errors.Is(err, fs.ErrNotExist):
			p.mention(file.path, "Cannot read a file, so it stays where it is", err)
		}
	}
	if p.Keep {
		p.onlyOnceUntilIdle(taken)
	}
	p.env.SetLag(int64(len(p.listing.ready) + p.listing.awaited))
	return nil
}

func (p *GetFile) look(ctx context.Context, tx *sdk.Tx) error {
	stillThere := map[string]bool{}
	err := p.list(ctx, search{interval: p.Interval, isTaken: func(file found) bool {
		if p.Keep {
			return false
		}
		address := fileURL(file.path)
		taken, ok := p.Taken.Get(tx, address)
		if ok {
			stillThere[address] = true
		}
		return ok && taken.matches(file.version)
	}})
	if err != nil || len(stillThere) == 0 && len(p.listing.seen) == 0 {
		return err // a share that is not mounted looks empty, and its files will be back
	}
	return forgetGone(tx, &p.Taken, func(address string, _ version) bool { return stillThere[address] })
}

var errChanged = errors.New("the file changed meanwhile")

func (p *GetFile) take(ctx context.Context, tx *sdk.Tx, file found) error {
	source, err := os.Open(file.path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it was only read
	info, err := unchanged(source, file.version)
	if err != nil {
		return err
	}
	address := fileURL(file.path)
	f := tx.Receive(address, nil)
	if err := load(ctx, f, source, file.version); err != nil {
		f.Drop()
		return err
	}
	file.name(f, file.subfolder+"/")
	p.describe(f, file.path, info)
	f.Route(p.Success)
	if !p.Keep {
		p.Taken.Set(tx, address, file.version)
		tx.AfterDurable(deletion{Path: []byte(file.path), Version: file.version})
	}
	return nil
}

func unchanged(source *os.File, listed version) (fs.FileInfo, error) {
	info, err := source.Stat()
	if err == nil && !listed.matches(versionOf(info)) {
		err = errChanged
	}
	return info, err
}
