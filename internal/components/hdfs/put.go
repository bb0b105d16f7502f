package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
)

// PutHDFS writes each FlowFile to a file of HDFS that is named by its filename attribute. The file is written under a
// hidden name and then renamed, so nobody sees a part of it.
//
// The FlowFiles wait while the cluster is down, in safe mode or out of quota. The filename must be a plain name, and no
// attribute can add ".." to the Directory.
type PutHDFS struct {
	// The folder to write to, which is made if it is missing. One without a slash in front starts in /user/NAME.
	Directory sdk.Expr[string] `prop:"Directory"`
	Connection
	// What to do if the file exists. With fail, a file that already has exactly this content is no conflict, since that is
	// what a repeat after a crash finds. With append, such a repeat adds the content again.
	Conflict sdk.Choice[conflict] `prop:"Conflict Resolution Strategy" default:"fail"`
	// AVRO appends the records of one Avro file to another.
	AppendMode sdk.Unsupported `prop:"Append Mode" default:"DEFAULT" when:"Conflict Resolution Strategy=append" why:"Weir appends only bytes; merge the records with MergeRecord, and write whole files"`
	// With simpleWrite the file has its name from the start, so readers may see a part of it.
	Strategy string `prop:"Writing Strategy" was:"writing-strategy" default:"writeAndRename" values:"writeAndRename|simpleWrite"`
	// The size of a new file's blocks. Without one it is dfs.blocksize, or else the name node's.
	BlockSize *sdk.Size `prop:"Block Size,optional" min:"512 B"`
	// How many copies of each block to keep. Without one it is dfs.replication, or else the name node's.
	Replication *int `prop:"Replication,optional" min:"1" max:"512"`
	// The permissions that new files and folders lack, in octal. Without one it is fs.permissions.umask-mode, or else 022.
	Umask *umask `prop:"Permissions Umask,optional" was:"Permissions umask"`
	// The owner of new files and folders. If the cluster refuses, the file is still written, with a warning.
	Owner sdk.Expr[string] `prop:"Remote Owner,optional"`
	// Their group, likewise.
	Group sdk.Expr[string] `prop:"Remote Group,optional"`
	Compression
	// The size of Java's buffer.
	Buffer sdk.Unsupported `prop:"IO Buffer Size" why:"Weir chooses its own buffers; remove the property"`
	// Keeps the first copy of a block off a data node on this machine.
	IgnoreLocality sdk.Unsupported `prop:"Ignore Locality" default:"false" why:"Weir leaves it to the name node where the copies go"`
	// Where the content comes from.
	Origin sdk.Unsupported `prop:"Resource Transfer Source" default:"FLOWFILE_CONTENT" why:"Weir writes only a FlowFile's content; fetch the file first"`
	// The service that gives other content.
	Resource sdk.Unsupported `prop:"File Resource Service" why:"Weir writes only a FlowFile's content; fetch the file first"`

	// FlowFiles that are in their files, and those that were ignored.
	Success sdk.Rel
	// FlowFiles whose name is in use or not allowed, or whose own folder may not be written to.
	Failure sdk.Rel

	to     *destination
	umask  umask
	putter *files.Putter
}

type conflict files.Conflict

func (conflict) Options() map[string]conflict {
	return map[string]conflict{
		"replace": conflict(files.Replace), "ignore": conflict(files.Ignore), "fail": conflict(files.Fail), "append": conflict(files.Append),
	}
}

const checksumChunk = 512

func (p *PutHDFS) Validate() error {
	if p.BlockSize != nil && *p.BlockSize%checksumChunk != 0 {
		return sdk.Invalid("Block Size", "must be a multiple of %d B", checksumChunk)
	}
	return errors.Join(p.check(), p.checkCodec())
}

// Traits keeps appends on one worker, since a file has one writer at a time.
func (p *PutHDFS) Traits() sdk.Traits { return sdk.Traits{OneWorker: p.Conflict.Name == "append"} }

func (p *PutHDFS) Open(_ context.Context, env *sdk.Env) error {
	p.putter = files.NewPutter(env, p.target, p.route)
	return p.prepare(env.Log())
}

func (p *PutHDFS) prepare(log *slog.Logger) error {
	hdfs, err := p.cluster(log)
	if err != nil {
		return err
	}
	_, constant := p.Directory.Constant()
	p.to = &destination{cluster: hdfs, fixed: constant || len(p.Directory.References()) == 0}
	if p.to.replication, p.to.blockSize, p.umask, err = hdfs.conf.fileDefaults(); err != nil {
		return fmt.Errorf("read the Hadoop Configuration Resources: %w", err)
	}
	if p.Replication != nil {
		p.to.replication = *p.Replication
	}
	if p.BlockSize != nil {
		p.to.blockSize = int64(*p.BlockSize)
	}
	if p.Umask != nil {
		p.umask = *p.Umask
	}
	return nil
}

func (p *PutHDFS) Close(context.Context) error {
	p.to.close()
	return nil
}

func (p *PutHDFS) Send(ctx context.Context, _ *sdk.Tx, batch []*sdk.File) error {
	return p.putter.Send(ctx, batch)
}

func (p *PutHDFS) target(f *sdk.File) (to files.Target, err error) {
	packing := p.codecFor("")
	to = files.Target{System: p.to, Name: f.Get("filename"), Conflict: files.Conflict(p.Conflict.Value), MakeFolder: true, Encode: packing.encoder()}
	if err := files.CheckName(to.Name, "Directory"); err != nil {
		return to, err
	}
	if to.Name += packing.extension; p.Strategy == "simpleWrite" {
		to.Draft = to.Name
	}
	if to.Folder, err = files.EvalPath(p.Directory, "Directory", f); err != nil {
		return to, err
	}
	if to.Folder, err = p.to.absolute(to.Folder); err != nil {
		return to, err
	}
	if _, err := p.to.absolute(to.Path()); err != nil {
		return to, err
	}
	to.Marks, err = files.EvalMarks(f, sdk.Expr[files.Timestamp]{}, sdk.Expr[files.Permissions]{}, p.Owner, p.Group)
	to.Marks.Permissions = files.Permissions{Mode: 0o666 &^ p.umask.bits, IsSet: true}
	return to, err
}

func (p *PutHDFS) route(f *sdk.File, outcome files.Outcome) {
	if err := outcome.Err; err != nil {
		if errors.Is(err, files.ErrConflict) {
			err = fmt.Errorf(`%w, and the "Conflict Resolution Strategy" is fail`, err)
		}
		f.Penalize()
		f.Fail(err)
		return
	}
	if !outcome.Ignored {
		f.Set("filename", outcome.Name)
		f.Set("absolute.hdfs.path", outcome.Folder)
		f.Set("hadoop.file.url", p.to.plainURL(outcome.Path()))
		f.Set("target.dir.created", strconv.FormatBool(outcome.MadeFolder))
	}
	f.Route(p.Success)
}

// Verify looks at as much of the Directory as exists, and as no attribute decides.
func (p *PutHDFS) Verify(ctx context.Context) error {
	if err := p.prepare(slog.New(slog.DiscardHandler)); err != nil {
		return err
	}
	defer p.to.close()
	folder, whole := p.Directory.Constant()
	if !whole {
		folder = files.FixedStart(p.Directory)
		folder = folder[:strings.LastIndexByte(folder, '/')+1]
	}
	folder, err := p.to.absolute(folder)
	if err != nil {
		return err
	}
	entry, err := p.to.Stat(ctx, folder)
	for errors.Is(err, fs.ErrNotExist) && folder != "/" {
		folder = files.Dir(folder)
		entry, err = p.to.Stat(ctx, folder)
	}
	if err == nil && entry.Kind != files.Folder {
		return fmt.Errorf("write to the Directory: %q is not a folder", folder)
	}
	return err
}
