package s3

import (
	"context"
	"errors"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ListS3 makes an empty FlowFile for each new or changed object in a bucket, for FetchS3Object to read.
//
// It remembers each object for as long as that exists. So it also lists one that appears with an old date, as a long
// multipart upload does. Objects come oldest first, within each 10,000.
//
// `weir state reset STEP --to POSITION` counts as listed the objects that were last changed by then, and no others. It
// takes start, end, a time with its zone, or milliseconds since 1970.
type ListS3 struct {
	// The bucket's name.
	Bucket sdk.Expr[string] `prop:"Bucket"`
	// Lists only the keys that start with this. It has no slash in front.
	Prefix string `prop:"Prefix,optional,env" was:"prefix"`
	// Leaves out the keys that have this after the Prefix. With "/", folders are not entered.
	Delimiter string `prop:"Delimiter,optional" was:"delimiter"`
	Connection
	// With timestamps or entities, each object is remembered. With none, every object is listed each time, or once in a
	// run that ends when idle.
	Strategy string `prop:"Listing Strategy" was:"listing-strategy" default:"timestamps" values:"timestamps|entities|none"`
	// What the first listing takes: all objects, or only those changed within the Entity Tracking Time Window.
	Initial string `prop:"Entity Tracking Initial Listing Target" was:"et-initial-listing-target" default:"all" values:"window|all" when:"Listing Strategy=entities"`
	// How far back the first listing reaches. Later ones take a new object of any age.
	Window time.Duration `prop:"Entity Tracking Time Window,env" was:"et-time-window" default:"3 hours" min:"0 sec" when:"Entity Tracking Initial Listing Target=window"`
	// The cache that holds what has been listed.
	Cache sdk.Unsupported `prop:"Entity Tracking State Cache" was:"et-state-cache" why:"Weir keeps what it has listed in its own checkpoint; remove the property"`
	// Writes up to 10,000 objects as one FlowFile, with a record for each: key, bucket, owner, etag, lastModified, size,
	// storageClass, latest, versionId, tags and userMetadata.
	Writer record.WriterService `prop:"Record Writer,optional" was:"record-writer"`
	// Takes only objects that are at least this old, by the server's clock.
	MinAge time.Duration `prop:"Minimum Object Age" was:"min-age" default:"0 sec" min:"0 sec"`
	// Takes only objects that are at most this old.
	MaxAge *time.Duration `prop:"Maximum Object Age,optional" was:"max-age" min:"100 ms"`
	// The most FlowFiles to make at once, without a Record Writer.
	Batch int `prop:"Listing Batch Size" default:"100" min:"1"`
	// Whether to add each object's tags, which takes a request for each.
	Tags bool `prop:"Write Object Tags" was:"write-s3-object-tags" default:"false"`
	// Whether to add each object's user metadata, which takes a request for each.
	Metadata bool `prop:"Write User Metadata" was:"write-s3-user-metadata" default:"false"`
	// Whether to list every version of an object, and not only the latest.
	Versions bool `prop:"Use Versions" was:"use-versions" default:"false"`
	// Which of S3's two calls lists the objects.
	ListType string `prop:"List Type" was:"list-type" default:"1" values:"1|2"`
	// Agrees to pay for the requests, as some buckets demand.
	RequesterPays bool `prop:"Requester Pays" was:"requester-pays" default:"false"`

	// A fingerprint of each object that has been listed and still exists.
	Listed sdk.State[[]byte] `state:"listed,cluster"`

	// A FlowFile for each object, whose filename is its whole key, or for each listing.
	Success sdk.Rel

	tree   *tree
	lister files.Lister
}

const (
	// listPeriod is longer than that of a folder, since Amazon charges for each listing.
	listPeriod = 5 * time.Second
	listPart   = 10_000
	// The header by which a request agrees to pay.
	payerHeader, payer = "x-amz-request-payer", "requester"
)

func (p *ListS3) Validate() error {
	if err := errors.Join(p.check(), checkBucket(p.Bucket)); err != nil {
		return err
	}
	if p.MaxAge != nil && *p.MaxAge <= p.MinAge {
		return sdk.Invalid("Maximum Object Age", `must be above the "Minimum Object Age"`)
	}
	p.tree = &tree{store: newStore(&p.Connection, false), delimiter: p.Delimiter, pageSize: listPart}
	p.tree.options = minio.ListObjectsOptions{Recursive: p.Delimiter != "/", UseV1: p.ListType == "1", WithVersions: p.Versions}
	if p.RequesterPays {
		p.tree.options.Set(payerHeader, payer)
	}
	p.lister = files.Lister{Tree: p.tree, Search: files.Search{
		Root: p.Prefix, RootName: "bucket", Part: listPart, Limits: files.Limits{MinAge: p.MinAge, MaxAge: p.MaxAge}, Now: p.tree.now,
	}}
	if p.Writer == nil {
		p.lister.Batch = p.Batch
	}
	if p.Strategy != "none" {
		p.lister.Memory = files.Fingerprints(p.tree, &p.Listed)
	}
	if p.Strategy == "entities" && p.Initial == "window" {
		p.lister.Window = &p.Window
	}
	return nil
}

func (p *ListS3) Traits() sdk.Traits { return sdk.Traits{Period: listPeriod, OneWorker: true} }

func (p *ListS3) findBucket() (err error) {
	p.tree.in, err = p.bucketOf(p.Bucket, nil)
	return err
}

func (p *ListS3) Open(_ context.Context, env *sdk.Env) error {
	p.tree.store.log = env.Log()
	env.SetLag(-1)
	return p.findBucket()
}

func (p *ListS3) Close(context.Context) error {
	p.tree.store.close()
	return nil
}

func (p *ListS3) Verify(ctx context.Context) error {
	defer p.tree.store.close()
	if err := p.findBucket(); err != nil {
		return err
	}
	options := p.tree.options
	options.Prefix = p.Prefix
	return p.tree.store.peek(ctx, p.tree.in, options)
}

func (p *ListS3) Seek(ctx context.Context, tx *sdk.Tx, position string) (string, error) {
	defer p.tree.store.close()
	if err := p.findBucket(); err != nil {
		return "", err
	}
	return p.lister.Seek(ctx, tx, position)
}

func (p *ListS3) Poll(ctx context.Context, tx *sdk.Tx) error {
	return p.lister.Poll(ctx, tx, func(objects []files.Found) error {
		if err := p.addDetails(ctx, objects); err != nil {
			return err
		}
		if p.Writer != nil {
			return p.writeListing(ctx, tx, objects)
		}
		for _, found := range objects {
			p.announce(tx, found).Route(p.Success)
		}
		return nil
	})
}
