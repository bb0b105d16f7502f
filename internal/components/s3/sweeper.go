package s3

import (
	"context"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// sweeper aborts old multipart uploads, whose parts show in no listing and are charged for.
type sweeper struct {
	store      *store
	every, age time.Duration

	mu   sync.Mutex
	last map[string]time.Time // by bucket
}

func (s *sweeper) due(in bucket) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last, ok := s.last[in.name]; ok && time.Since(last) < s.every {
		return false
	}
	remember(s.last, in.name, time.Now())
	return true
}

// sweep only warns of a fault, since the right to store objects does not include this.
func (s *sweeper) sweep(ctx context.Context, in bucket) {
	if !s.due(in) {
		return
	}
	for page := (minio.ListMultipartUploadsResult{IsTruncated: true}); page.IsTruncated; {
		key, id := page.NextKeyMarker, page.NextUploadIDMarker
		last, err := s.store.do(ctx, in, func(ctx context.Context, client *minio.Core) (err error) {
			page, err = client.ListMultipartUploads(ctx, in.name, "", key, id, "", 0)
			return err
		})
		if err != nil {
			s.store.log.Warn("Cannot look for old multipart uploads", "bucket", in.name, "reason", err)
			return
		}
		for _, old := range page.Uploads {
			// A store that gives no date may be telling of an upload that is under way.
			if !old.Initiated.IsZero() && time.Since(old.Initiated)+last.skew > s.age {
				abort(ctx, s.store, object{in, old.Key}, old.UploadID)
			}
		}
		if page.NextKeyMarker == key && page.NextUploadIDMarker == id {
			return
		}
	}
}
