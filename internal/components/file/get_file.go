package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
)

// GetFile makes a FlowFile of each file in a folder, oldest first, and deletes the file once that FlowFile is safe on
// disk. It waits until a file has stopped changing. A file that changes after all is not deleted, and is picked up
// again, whole. A link to a file is read, and only the link is deleted. Links to folders are not followed,
// and a flow's data folder is left alone.
//
// A run that ends when idle waits for files that are still changing, or will reach the Minimum File Age within a minute.
type GetFile struct {
	// The folder to take files from.
	Directory string `prop:"Input Directory,env"`
	// Take only files whose whole name matches this regular expression.
	Names *java.Regex `prop:"File Filter" default:"[^\\.].*"`
	// Take only files in subfolders whose whole path from the Input Directory, such as 2024/05, matches this regular
	// expression.
	Paths *java.Regex `prop:"Path Filter,optional" when:"Recurse Subdirectories=true"`
	// The most files to take at once.
	Batch int `prop:"Batch Size" default:"10" min:"1"`
	// Whether to leave files where they are. They are then picked up again after each Polling Interval, or once in a
	// run that ends when idle.
	Keep bool `prop:"Keep Source File" default:"false"`
	// Whether to look in subfolders.
	Recurse bool `prop:"Recurse Subdirectories" default:"true"`
	// How often to look for new files.
	Interval time.Duration `prop:"Polling Interval" default:"30 sec" min:"0 sec"`
	// Whether to pass over hidden files and folders, such as those whose name starts with a dot.
	IgnoreHidden bool `prop:"Ignore Hidden Files" default:"true"`
	// Take only files that were last changed at least this long ago.
	MinAge time.Duration `prop:"Minimum File Age" default:"0 sec" min:"0 sec"`
	// Take only files that were last changed at most this long ago.
	MaxAge *time.Duration `prop:"Maximum File Age,optional" min:"100 ms"`
	// Take only files of at least this size.
	MinSize sdk.Size `prop:"Minimum File Size" default:"0 B"`
	// Take only files of at most this size.
	MaxSize *sdk.Size `prop:"Maximum File Size,optional"`
	// How long a file must stay unchanged before it counts as complete. Set it above the longest pause of whatever
	// writes the files, or to 0 if they are always moved in whole. NiFi has no such wait.
	Quiet time.Duration `prop:"Quiet Time" default:"3 sec" min:"0 sec"`
	// A file whose whole name matches this regular expression is left until its writer renames it. Set it to "" to take
	// such files too, as NiFi does.
	Unfinished *java.Regex `prop:"Unfinished File Filter" default:"(?i).*\\.(part|partial|filepart|crdownload|tmp|_COPYING_)|~\\$.*"`

	// The files that have become FlowFiles and are not deleted yet, by URL.
	Taken sdk.State[version] `state:"taken"`

	// A FlowFile for each file. Its path is the subfolder with a slash at the end, such as "2024/05/", or else "/".
	Success sdk.Rel

	env      *sdk.Env
	root     string
	accounts accountNames
	listing  listing
	// kept has the files already taken in a run that ends when idle, if they are to stay.
	kept map[string]version
}

// maxBatchBytes ends a batch early, since small files are held in memory.
const maxBatchBytes = 32 << 20

func (p *GetFile) Validate() error {
	var problems []error
	if p.MaxSize != nil && *p.MaxSize < p.MinSize {
		problems = append(problems, sdk.Invalid("Maximum File Size", `is below the "Minimum File Size", so no file would be taken`))
	}
	if p.MaxAge != nil && *p.MaxAge <= max(p.MinAge, p.Quiet) {
		problems = append(problems, sdk.Invalid("Maximum File Age", `must be above the "Minimum File Age" and the "Quiet Time"`))
	}
	if p.Names.String() == "" {
		problems = append(problems, sdk.Invalid("File Filter", "is empty, so no file would be taken"))
	}
	if p.Paths != nil && p.Paths.String() == "" {
		p.Paths = nil
	}
	return errors.Join(problems...)
}

// Traits asks for a poll each second at most. Poll itself decides when the folder is due to be listed.
func (p *GetFile) Traits() sdk.Traits {
	period := time.Second
	if p.Interval > 0 {
		period = min(period, p.Interval)
	}
	return sdk.Traits{Period: period, OneWorker: true}
}

func (p *GetFile) Open(ctx context.Context, env *sdk.Env) (err error) {
	p.env, p.accounts, p.kept = env, accountNames{}, map[string]version{}
	env.SetLag(-1)
	if p.root, err = filepath.Abs(p.Directory); err != nil {
		return err
	}
	return p.Verify(ctx)
}

func (p *GetFile) Verify(context.Context) error {
	folder, err := os.Open(p.Directory)
	if err == nil {
		_, err = folder.ReadDir(1)
		err = cmp.Or(folder.Close(), err)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return classify(fmt.Errorf("read the Input Directory: %w", err))
	}
	return nil
}

func (p *GetFile) Poll(ctx context.Context, tx *sdk.Tx) error {
	if len(p.listing.ready) == 0 && (p.env.UntilIdle() || !time.Now().Before(p.listing.next)) {
		if err := p.list(ctx, tx); err != nil {
			return sdk.Transient(fmt.Errorf("list the Input Directory: %w", err))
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
	if p.Keep && p.env.UntilIdle() {
		for _, file := range taken {
			p.kept[file.path] = file.version
		}
	}
	p.env.SetLag(int64(len(p.listing.ready) + p.listing.awaited))
	return nil
}

var errChanged = errors.New("the file has changed since it was listed")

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
	err = f.Write(func(w io.Writer) error {
		if _, err := io.Copy(w, io.LimitReader(cancellable{ctx, source}, file.Size)); err != nil {
			return err
		}
		_, err := unchanged(source, file.version)
		return err
	})
	if err != nil {
		f.Drop()
		return err
	}
	p.describe(f, file, info)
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

func (p *GetFile) describe(f *sdk.File, file found, info fs.FileInfo) {
	folder, name := filepath.Split(file.path)
	details := detailsOf(info)
	f.Set("filename", name)
	f.Set("path", file.subfolder+"/")
	f.Set("absolute.path", folder)
	f.Set("file.creationTime", creationTime(file.path, info).Format(timeLayout))
	f.Set("file.lastModifiedTime", info.ModTime().Format(timeLayout))
	f.Set("file.lastAccessTime", details.accessed.Format(timeLayout))
	if details.owner != "" {
		f.Set("file.owner", p.accounts.user(details.owner))
		f.Set("file.group", p.accounts.group(details.group))
		f.Set("file.permissions", info.Mode().Perm().String()[1:])
	}
}
