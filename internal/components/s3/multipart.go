package s3

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/sdk"
)

// S3's limits.
const (
	maxParts    = 10_000
	maxPartSize = 5 << 30
)

// uploads has a step's multipart uploads that a passing fault has interrupted.
type uploads struct {
	store       *store
	interrupted sync.Map // of *upload, by the FlowFile's delivery id
}

type upload struct {
	to    object
	id    string
	parts []minio.CompletePart
}

func partSizeFor(size, wanted int64) (int64, error) {
	least := (size + maxParts - 1) / maxParts
	if least > maxPartSize {
		return 0, fmt.Errorf("%v is more than the 10,000 parts of 5 GB that an object can have", sdk.Size(size))
	}
	return max(wanted, least), nil
}

// send uploads in parts, or goes on with the FlowFile's interrupted upload.
func (u *uploads) send(ctx context.Context, delivery uint64, t *transfer, wantedPartSize int64) error {
	partSize, err := partSizeFor(t.content.Size(), wantedPartSize)
	if err != nil {
		return err
	}
	current := &upload{to: t.to}
	if earlier, ok := u.interrupted.LoadAndDelete(delivery); ok && earlier.(*upload).to == t.to {
		current = earlier.(*upload)
	} else if ok { // its key has the time in it
		u.abort(ctx, earlier.(*upload))
	}
	switch err = current.advance(ctx, t, partSize); {
	case err == nil || current.id == "":
	case refusalIn(err).Code == "NoSuchUpload": // someone has aborted it, or the reply to its completion was lost
		return sdk.Transient(err)
	case sdk.IsTransient(err):
		u.interrupted.Store(delivery, current)
	default:
		u.abort(ctx, current)
	}
	return err
}

func (u *upload) advance(ctx context.Context, t *transfer, partSize int64) error {
	if u.id == "" {
		if _, err := t.store.do(ctx, u.to.bucket, func(ctx context.Context, client *minio.Core) (err error) {
			u.id, err = client.NewMultipartUpload(ctx, u.to.name, u.to.key, t.options)
			return err
		}); err != nil {
			return err
		}
	}
	for offset := int64(len(u.parts)) * partSize; offset < t.content.Size(); offset += partSize {
		if err := u.addPart(ctx, t, offset, min(partSize, t.content.Size()-offset)); err != nil {
			return fmt.Errorf("part %d: %w", len(u.parts)+1, err)
		}
	}
	var info minio.UploadInfo
	last, err := t.store.do(ctx, u.to.bucket, func(ctx context.Context, client *minio.Core) (err error) {
		options := minio.PutObjectOptions{ServerSideEncryption: t.ownKey}
		info, err = client.CompleteMultipartUpload(ctx, u.to.name, u.to.key, u.id, u.parts, options)
		return err
	})
	t.note(info, last)
	t.uploadID = u.id
	return err
}

func (u *upload) addPart(ctx context.Context, t *transfer, offset, size int64) error {
	_, err := t.send(ctx, offset, size, func(ctx context.Context, client *minio.Core, body io.Reader, sum string) error {
		options := minio.PutObjectPartOptions{Md5Base64: sum, SSE: t.ownKey, DisableContentSha256: t.options.DisableContentSha256}
		part, err := client.PutObjectPart(ctx, u.to.name, u.to.key, u.id, len(u.parts)+1, body, size, options)
		if err == nil {
			u.parts = append(u.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag})
		}
		return err
	})
	return err
}

// abortLimit keeps a server that is down from holding up a stop.
const abortLimit = 5 * time.Second

func (u *uploads) abortAll(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortLimit)
	defer cancel()
	for _, left := range u.interrupted.Range {
		u.abort(ctx, left.(*upload))
	}
}

func (u *uploads) abort(ctx context.Context, left *upload) { abort(ctx, u.store, left.to, left.id) }

func abort(ctx context.Context, s *store, of object, id string) {
	_, err := s.do(ctx, of.bucket, func(ctx context.Context, client *minio.Core) error {
		return client.AbortMultipartUpload(ctx, of.name, of.key, id)
	})
	if err != nil && refusalIn(err).Code != "NoSuchUpload" {
		s.log.Warn("Cannot abort an unfinished upload, so its parts stay until it ages off", "object", of.String(), "reason", err)
	}
}
