package s3

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// store is one step's way to the server. It connects when it is first asked, and is safe for concurrent use.
type store struct {
	settings  *Connection
	pathStyle bool
	log       *slog.Logger

	mu        sync.Mutex
	transport *network.Transport
	keys      Credentials
	clients   map[string]*minio.Core // by region
	moved     map[string]string      // the region that the server named, by bucket
}

func newStore(settings *Connection, pathStyle bool) *store {
	return &store{
		settings: settings, pathStyle: pathStyle || settings.Endpoint.url != nil, log: slog.New(slog.DiscardHandler),
		keys: settings.keys(), clients: map[string]*minio.Core{}, moved: map[string]string{},
	}
}

// A request is one call of the client. It may be made again in another region.
type request func(context.Context, *minio.Core) error

// do makes a request, and marks its error. The engine alone tries again, so that it can count and show the waits.
func (s *store) do(ctx context.Context, in bucket, call request) (*exchange, error) {
	for followed := false; ; followed = true {
		last := &exchange{}
		client, region, err := s.client(in)
		if err != nil {
			return last, sdk.Pause(err)
		}
		if err = call(last.within(ctx), client); ctx.Err() != nil && err != nil {
			return last, sdk.Transient(ctx.Err())
		}
		reply := minio.ToErrorResponse(err)
		// The reply to a HEAD has no code, and only a header tells.
		if followed || !isRegion(reply.Region) || reply.Region == region {
			return last, last.classify(err, in)
		}
		s.log.Warn("The bucket is in another region than the step says", "bucket", in.name, "region", reply.Region)
		s.mu.Lock()
		remember(s.moved, in.name, reply.Region)
		s.mu.Unlock()
	}
}

// remember bounds a map whose keys come from attributes.
func remember[T any](in map[string]T, key string, value T) {
	const most = 1000
	if len(in) >= most {
		clear(in)
	}
	in[key] = value
}

func (s *store) client(in bucket) (client *minio.Core, region string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if region = s.moved[in.name]; region == "" {
		region = in.region
	}
	if client = s.clients[region]; client != nil {
		return client, region, nil
	}
	if s.transport == nil {
		s.transport = s.settings.dialer().Transport()
	}
	if !s.settings.reaches(region) {
		return nil, "", fmt.Errorf("the bucket %s is in %s, which %s", in.name, region, outOfReach)
	}
	host, secure := s.settings.server()
	options := &minio.Options{
		Creds: credentials.New(signing{s.keys, s.settings.Signer == "S3SignerType"}), Region: region,
		Transport: watched{s.transport}, Secure: secure, MaxRetries: 1,
	}
	if s.pathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	if client, err = minio.NewCore(host, options); err != nil {
		return nil, "", fmt.Errorf("use the Endpoint Override URL: %w", err)
	}
	client.SetS3EnableDualstack(false) // firewalls know the hosts that NiFi asked
	remember(s.clients, region, client)
	return client, region, nil
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.transport != nil {
		s.transport.CloseIdleConnections()
	}
}

// verify asks for a bucket that the flow names. The right to read or write objects does not include the right to list
// them, so a refusal of that alone passes.
func (s *store) verify(ctx context.Context, property sdk.Expr[string]) error {
	defer s.close()
	in, err := s.settings.bucketOf(property, nil)
	if err != nil || in.name != files.FixedStart(property) { // each FlowFile names its own
		_, err = s.keys.AWSCredentials(ctx)
		return err
	}
	if err := s.peek(ctx, in, minio.ListObjectsOptions{UseV1: true}); err != nil && refusalIn(err).Code != "AccessDenied" {
		return err
	}
	return nil
}

// peek lists one key.
func (s *store) peek(ctx context.Context, in bucket, options minio.ListObjectsOptions) error {
	options.MaxKeys = 1
	_, err := s.do(ctx, in, func(ctx context.Context, client *minio.Core) error {
		for first := range client.ListObjectsIter(ctx, in.name, options) {
			return first.Err
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("list the bucket %s: %w", in.name, err)
	}
	return nil
}

// signing gives the library the step's credentials for each request. It never looks for any itself.
type signing struct {
	keys     Credentials
	version2 bool
}

func (s signing) RetrieveWithCredContext(within *credentials.CredContext) (credentials.Value, error) {
	keys, err := s.keys.AWSCredentials(within.Context)
	if s.version2 && !keys.SignerType.IsAnonymous() {
		keys.SignerType = credentials.SignatureV2
	}
	return keys, err
}

func (s signing) Retrieve() (credentials.Value, error) {
	return s.RetrieveWithCredContext(&credentials.CredContext{Context: context.Background()})
}

func (signing) IsExpired() bool { return true }
