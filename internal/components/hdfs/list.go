package hdfs

import (
	"context"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListHDFS makes an empty FlowFile for each new or changed file in a folder of HDFS, oldest first, for FetchHDFS to read.
//
// It remembers each file for as long as that exists, so one that is moved in with an old date is listed too. A file that
// a writer still has open waits until it is closed.
//
// `weir state reset STEP --to POSITION` counts as listed the files that were last changed by then, and no others. It
// takes start, end, a time with its zone, or milliseconds since 1970.
type ListHDFS struct {
	Source
	// The regular expression that a whole name, or a whole path, must match.
	Filter *java.Regex `prop:"File Filter" default:"[^\\.].*"`
	// What must match it: the names of the file and of each subfolder on the way, the file's name alone, or its whole path,
	// with or without hdfs://HOST:PORT.
	Mode string `prop:"File Filter Mode" was:"file-filter-mode" default:"filter-mode-directories-and-files" values:"filter-mode-directories-and-files|filter-mode-files-only|filter-mode-full-path"`
	// Writes up to 10,000 files as one FlowFile, with a record for each: filename, path, directory, size, lastModified,
	// permissions, owner, group, replication, symLink, encrypted and erasureCoded.
	Writer record.WriterService `prop:"Record Writer,optional" was:"record-writer"`

	// A fingerprint of each file that has been listed and still exists.
	Listed sdk.State[[]byte] `state:"listed,cluster"`

	// A FlowFile for each file, whose path is its whole folder, or for each listing.
	Success sdk.Rel

	lister files.Lister
}

func (p *ListHDFS) Validate() error { return p.checkSource() }

func (p *ListHDFS) Traits() sdk.Traits { return sdk.Traits{Period: pollPeriod, OneWorker: true} }

func (p *ListHDFS) Open(_ context.Context, env *sdk.Env) error {
	env.SetLag(-1)
	return p.prepare(env.Log())
}

func (p *ListHDFS) prepare(log *slog.Logger) error {
	search, err := p.open(log)
	search.Part, search.Admits = listPart, p.admits
	p.lister = files.Lister{Tree: p.hdfs, Search: search, Memory: files.Fingerprints(p.hdfs, &p.Listed)}
	return err
}

func (p *ListHDFS) admits(found files.Found) (bool, error) {
	switch {
	case strings.HasSuffix(found.Path, "_COPYING_"): // as Hadoop's shell names an upload
		return false, nil
	case p.Filter == nil, found.Kind == files.Folder && p.Mode != "filter-mode-directories-and-files":
		return true, nil
	case p.Mode != "filter-mode-full-path":
		return p.Filter.Matches(found.Name())
	}
	if matches, err := p.Filter.Matches(found.Path); matches || err != nil {
		return matches, err
	}
	return p.Filter.Matches(p.hdfs.plainURL(found.Path))
}

func (p *ListHDFS) Seek(ctx context.Context, tx *sdk.Tx, position string) (string, error) {
	if err := p.prepare(tx.Env().Log()); err != nil {
		return "", err
	}
	defer p.hdfs.close()
	return p.lister.Seek(ctx, tx, position)
}

func (p *ListHDFS) Poll(ctx context.Context, tx *sdk.Tx) (err error) {
	if p.lister.Root, err = p.root(); err != nil {
		return err
	}
	announce := func(found files.Found) *sdk.File { return p.announce(tx, found) }
	return p.lister.Poll(ctx, tx, func(listed []files.Found) error {
		if p.Writer != nil {
			f := tx.Receive(p.hdfs.URL(p.lister.Root), nil)
			f.Route(p.Success)
			return files.WriteRecords(ctx, f, p.Writer, listingSchema(), listed, valuesOf, announce)
		}
		for _, found := range listed {
			announce(found).Route(p.Success)
		}
		return nil
	})
}

func ownershipOf(info fs.FileInfo) files.Ownership {
	status := statusOf(info)
	return files.Ownership{Permissions: info.Mode().Perm().String()[1:], Owner: status.GetOwner(), Group: status.GetGroup()}
}

func (p *ListHDFS) announce(tx *sdk.Tx, found files.Found) *sdk.File {
	info, f := found.Sys.(fs.FileInfo), tx.Receive(p.hdfs.URL(found.Path), nil)
	ownership := ownershipOf(info)
	f.Set("filename", found.Name())
	f.Set("path", files.Dir(found.Path))
	f.Set("hdfs.owner", ownership.Owner)
	f.Set("hdfs.group", ownership.Group)
	f.Set("hdfs.lastModified", strconv.FormatInt(found.ModTime().UnixMilli(), 10))
	f.Set("hdfs.length", strconv.FormatInt(found.Size, 10))
	f.Set("hdfs.replication", strconv.Itoa(int(statusOf(info).GetBlockReplication())))
	f.Set("hdfs.permissions", ownership.Permissions)
	return f
}

func listingSchema() *record.Schema {
	schema, flag := files.Schema(), record.Type{Kind: record.KindBool}
	return &record.Schema{Name: schema.Name, Fields: append(schema.Fields,
		record.Field{Name: "replication", Type: record.Type{Kind: record.KindInt, Precision: 32}, Nullable: true},
		record.Field{Name: "symLink", Type: flag, Nullable: true},
		record.Field{Name: "encrypted", Type: flag, Nullable: true},
		record.Field{Name: "erasureCoded", Type: flag, Nullable: true},
	)}
}

func valuesOf(found files.Found) []record.Value {
	info := found.Sys.(fs.FileInfo)
	status := statusOf(info)
	return append(files.Values(found, files.Dir(found.Path), ownershipOf(info)),
		record.Int(int64(status.GetBlockReplication())), record.Bool(false), record.Bool(isEncrypted(status)), record.Bool(isErasureCoded(status)))
}
