package s3

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const detailsAtOnce = 8

// addDetails asks for the tags and the metadata, which a listing lacks.
func (p *ListS3) addDetails(ctx context.Context, objects []files.Found) error {
	if !p.Tags && !p.Metadata {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(detailsAtOnce)
	for _, found := range objects {
		if p.Tags {
			group.Go(func() error { return p.askFor(ctx, "tags", found, p.tagsOf(found)) })
		}
		if p.Metadata {
			group.Go(func() error { return p.askFor(ctx, "metadata", found, p.metadataOf(found)) })
		}
	}
	return group.Wait()
}

// askFor lets an object be listed without a detail that the server refuses, as when it has just been deleted.
func (p *ListS3) askFor(ctx context.Context, detail string, found files.Found, call request) error {
	_, err := p.tree.store.do(ctx, p.tree.in, call)
	if sdk.IsTransient(err) {
		return fmt.Errorf("read the %s of %s: %w", detail, p.tree.URL(found.Path), err)
	} else if err != nil {
		p.tree.store.log.Warn("An object is listed without its "+detail, "key", found.Path, "reason", err)
	}
	return nil
}

func (p *ListS3) tagsOf(found files.Found) request {
	about := found.Sys.(*listed)
	return func(ctx context.Context, client *minio.Core) (err error) {
		about.tags, err = readTags(ctx, client, object{p.tree.in, found.Path}, about.version)
		return err
	}
}

func (p *ListS3) metadataOf(found files.Found) request {
	about := found.Sys.(*listed)
	options := minio.StatObjectOptions{VersionID: about.version}
	if p.RequesterPays {
		options.Set(payerHeader, payer)
	}
	return func(ctx context.Context, client *minio.Core) error {
		info, err := client.StatObject(ctx, p.tree.in.name, found.Path, options)
		if err == nil {
			about.metadata = userMetadata(info.Metadata)
		}
		return err
	}
}

func (p *ListS3) announce(tx *sdk.Tx, found files.Found) *sdk.File {
	about, f := found.Sys.(*listed), tx.Receive(p.tree.URL(found.Path), nil)
	f.Set("filename", found.Path)
	f.Set("s3.bucket", p.tree.in.name)
	f.Set("s3.region", p.tree.in.region)
	setUnlessEmpty(f, "s3.owner", about.owner)
	f.Set("s3.etag", about.etag)
	f.Set("s3.lastModified", strconv.FormatInt(found.ModTime().UnixMilli(), 10))
	f.Set("s3.length", strconv.FormatInt(found.Size, 10))
	f.Set("s3.storeClass", about.class)
	f.Set("s3.isLatest", strconv.FormatBool(about.latest))
	setUnlessEmpty(f, "s3.version", about.version)
	setEach(f, "s3.tag.", about.tags)
	setEach(f, "s3.user.metadata.", about.metadata)
	return f
}

func setEach(f *sdk.File, prefix string, values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f.Set(prefix+name, values[name])
	}
}

func (p *ListS3) writeListing(ctx context.Context, tx *sdk.Tx, objects []files.Found) error {
	f := tx.Receive(p.tree.URL(p.Prefix), nil)
	f.Set("s3.region", p.tree.in.region)
	f.Route(p.Success)
	return files.WriteRecords(ctx, f, p.Writer, listingSchema(), objects, p.valuesOf, func(found files.Found) *sdk.File { return p.announce(tx, found) })
}

func listingSchema() *record.Schema {
	text := record.Type{Kind: record.KindString}
	texts := record.Type{Kind: record.KindMap, Element: &text}
	return &record.Schema{Name: "object", Fields: []record.Field{
		{Name: "key", Type: text},
		{Name: "bucket", Type: text},
		{Name: "owner", Type: text, Nullable: true},
		{Name: "etag", Type: text},
		{Name: "lastModified", Type: record.Type{Kind: record.KindInstant, Precision: 3}},
		{Name: "size", Type: record.Type{Kind: record.KindInt, Precision: 64}},
		{Name: "storageClass", Type: text},
		{Name: "latest", Type: record.Type{Kind: record.KindBool}},
		{Name: "versionId", Type: text, Nullable: true},
		{Name: "tags", Type: texts, Nullable: true},
		{Name: "userMetadata", Type: texts, Nullable: true},
	}}
}

func (p *ListS3) valuesOf(found files.Found) []record.Value {
	about := found.Sys.(*listed)
	return []record.Value{
		record.String(found.Path), record.String(p.tree.in.name), textOrNull(about.owner), record.String(about.etag),
		record.Instant(found.ModTime()), record.Int(found.Size), record.String(about.class), record.Bool(about.latest),
		textOrNull(about.version), mapOrNull(about.tags), mapOrNull(about.metadata),
	}
}

func textOrNull(text string) record.Value {
	if text == "" {
		return record.Value{}
	}
	return record.String(text)
}

func mapOrNull(values map[string]string) record.Value {
	if values == nil {
		return record.Value{}
	}
	var entries []record.Entry
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, record.Entry{Key: name, Value: record.String(values[name])})
	}
	return record.Map(entries)
}
