package s3

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weirflow/weir/sdk"
)

// PutS3Object stores each FlowFile as an object, of any size, in place of any with that key.
//
// The object appears whole or not at all, and the server checks its MD5. While the server is down or asks for a slower
// pace the FlowFiles wait, and a multipart upload then goes on at the part that failed. Wrong credentials, or a bucket
// that the flow names and may not write to, pause the step.
type PutS3Object struct {
	ObjectAddress
	Connection
	ObjectDetails
	Rights
	// A larger FlowFile is uploaded in parts.
	Threshold sdk.Size `prop:"Multipart Threshold" default:"5 GB" min:"5 MB" max:"5 GB"`
	// The size of each part. It grows where 10,000 parts would not hold the FlowFile. Memory does not depend on it.
	PartSize sdk.Size `prop:"Multipart Part Size" default:"5 GB" min:"5 MB" max:"5 GB"`
	// How often to look for uploads that a crash has left unfinished.
	SweepEvery time.Duration `prop:"Multipart Upload AgeOff Interval" default:"60 min" min:"0 sec"`
	// An unfinished upload in the bucket that is older is aborted, whoever began it.
	SweepAge time.Duration `prop:"Multipart Upload Max Age Threshold" default:"7 days" min:"0 sec"`
	// Where to note the parts that have been uploaded.
	StateFolder sdk.Unsupported `prop:"Temporary Directory Multipart State" was:"s3-temporary-directory-multipart" default:"${java.io.tmpdir}" why:"Weir keeps the state of an upload in memory; remove the property"`
	// Whether content that travels without TLS is signed chunk by chunk. Turn it off for a store that cannot read that.
	Chunked bool `prop:"Use Chunked Encoding" was:"use-chunked-encoding" default:"true"`
	// Puts the bucket in the URL's path, and not in the host's name. An Endpoint Override URL always does.
	PathStyle bool `prop:"Use Path Style Access" was:"use-path-style-access" default:"false"`
	// Where the content comes from.
	Source sdk.Unsupported `prop:"Resource Transfer Source" default:"FLOWFILE_CONTENT" why:"Weir stores only a FlowFile's content; fetch the file first"`
	// The service that gives other content.
	Resource sdk.Unsupported `prop:"File Resource Service" why:"Weir stores only a FlowFile's content; fetch the file first"`

	// The object is stored.
	Success sdk.Rel
	// The FlowFile's key, tags, metadata or own bucket are refused.
	Failure sdk.Rel

	store   *store
	uploads uploads
	sweeper sweeper
}

func (p *PutS3Object) Validate() error {
	p.store = newStore(&p.Connection, p.PathStyle)
	p.uploads.store = p.store
	p.sweeper = sweeper{store: p.store, every: p.SweepEvery, age: p.SweepAge, last: map[string]time.Time{}}
	return errors.Join(p.check(), checkBucket(p.Bucket), p.checkDetails())
}

func (p *PutS3Object) Open(_ context.Context, env *sdk.Env) error {
	p.store.log = env.Log()
	return nil
}

func (p *PutS3Object) Close(ctx context.Context) error {
	p.uploads.abortAll(ctx)
	p.store.close()
	return nil
}

func (p *PutS3Object) Verify(ctx context.Context) error { return p.store.verify(ctx, p.Bucket) }

func (p *PutS3Object) Send(ctx context.Context, _ *sdk.Tx, files []*sdk.File) error {
	for _, f := range files {
		switch err := p.put(ctx, f); {
		case err == nil:
			f.Route(p.Success)
		case sdk.IsTransient(err):
			return err
		default:
			fail(f, err)
		}
	}
	return nil
}

func (p *PutS3Object) put(ctx context.Context, f *sdk.File) error {
	o, err := p.objectOf(&p.Connection, f)
	if err != nil {
		return err
	}
	job := &transfer{store: p.store, to: o, content: contentOf(f), ownKey: ownKey(p.Encryption)}
	if job.options, err = p.optionsOf(f); err != nil {
		return err
	}
	if err := p.grant(f, job.options.UserMetadata); err != nil {
		return err
	}
	job.options.DisableContentSha256 = !p.Chunked
	method := "putobject"
	if f.Size() <= int64(p.Threshold) {
		err = job.whole(ctx)
	} else {
		method, err = "multipartupload", p.uploads.send(ctx, f.DeliveryID(), job, int64(p.PartSize))
	}
	if refusalIn(err).Code == "AccessDenied" && o.fixed {
		err = sdk.Pause(err)
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", o, err)
	}
	p.sweeper.sweep(ctx, o.bucket)
	job.stored.describe(f, o)
	f.Set("s3.key", o.key)
	f.Set("s3.apimethod", method)
	setUnlessEmpty(f, "s3.uploadId", job.uploadID)
	p.describeDetails(f, job.options)
	f.Sent(job.stored.url)
	return nil
}
