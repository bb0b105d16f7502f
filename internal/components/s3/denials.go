package s3

import (
	"context"
	"fmt"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/sdk"
)

// denials tells an object that may not be read from credentials that may read nothing. S3 answers AccessDenied to both.
type denials struct {
	mu sync.Mutex
	// lastRead shows whether the credentials still work.
	lastRead *reading
	// pausedAt has the objects for which a person has been asked. One that is denied again fails, or it would block the
	// queue for good.
	pausedAt map[object]bool
}

type reading struct {
	object
	options minio.GetObjectOptions
}

func (d *denials) noteRead(read reading) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastRead = &read
	clear(d.pausedAt)
}

// judge returns the denial as it is if it is the object's own, and otherwise as a fault of the step.
func (d *denials) judge(ctx context.Context, s *store, denied object, denial error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pausedAt[denied] {
		delete(d.pausedAt, denied)
		return denial
	}
	if known := d.lastRead; known != nil {
		probe := &download{store: s, in: known.bucket, options: known.options}
		switch _, _, err := probe.Open(ctx, known.key); {
		case err == nil:
			_ = probe.Close() // it was only opened
			return denial
		case sdk.IsTransient(err):
			return err
		case refusalIn(err).Code != "AccessDenied": // it has gone, which only those with rights are told
			return denial
		}
	}
	if d.pausedAt == nil {
		d.pausedAt = map[object]bool{}
	}
	d.pausedAt[denied] = true
	return sdk.Pause(fmt.Errorf("the credentials may be unable to read any object (if it is only this one, a resume fails its FlowFile): %w", denial))
}
