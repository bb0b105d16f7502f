package s3

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/internal/kit/files"
)

// tree is a bucket as a listing sees it.
type tree struct {
	store     *store
	in        bucket
	options   minio.ListObjectsOptions
	delimiter string
	// pageSize is in keys. The server gives 1,000 at a time, and the library asks for the rest.
	pageSize int
	skew     time.Duration
}

// listed is what a listing tells of an object besides its version.
type listed struct {
	etag, version, owner, class string
	latest                      bool
	tags, metadata              map[string]string
}

func (*tree) Remote() bool { return true }

func (t *tree) URL(key string) string { return object{t.in, key}.String() }

func (*tree) Stat(context.Context, string) (files.Entry, error) {
	return files.Entry{}, errors.ErrUnsupported
}

// now is the time by the server's clock, which dates the objects.
func (t *tree) now() time.Time { return time.Now().Add(t.skew) }

// List ends a page between two keys, since the library cannot resume among the versions of one.
func (t *tree) List(ctx context.Context, prefix, cursor string) (page []files.Entry, next string, err error) {
	options := t.options
	options.Prefix, options.StartAfter = prefix, cursor
	last, err := t.store.do(ctx, t.in, func(ctx context.Context, client *minio.Core) error {
		page = nil
		seen, previous := 0, ""
		for info := range client.ListObjectsIter(ctx, t.in.name, options) {
			switch {
			case info.Err != nil:
				return info.Err
			case info.LastModified.IsZero(): // a folder, which the delimiter has closed
				continue
			case seen >= t.pageSize && info.Key != previous:
				next = previous
				return nil
			}
			if seen, previous = seen+1, info.Key; !info.IsDeleteMarker && !t.isBelowDelimiter(prefix, info.Key) {
				page = append(page, t.entryOf(info))
			}
		}
		return ctx.Err() // the library ends such a listing as if it were whole
	})
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", t.URL(prefix), err)
	}
	if t.skew = last.skew; t.skew.Abs() <= 2*time.Second { // the server tells only whole seconds
		t.skew = 0
	}
	return page, next, nil
}

// isBelowDelimiter does for any delimiter what the library has the server do for a slash.
func (t *tree) isBelowDelimiter(prefix, key string) bool {
	return t.delimiter != "" && strings.Contains(strings.TrimPrefix(key, prefix), t.delimiter)
}

func (t *tree) entryOf(info minio.ObjectInfo) files.Entry {
	about := &listed{etag: info.ETag, owner: info.Owner.ID, class: info.StorageClass, latest: info.IsLatest || !t.options.WithVersions}
	if info.VersionID != "null" {
		about.version = info.VersionID
	}
	version := files.Version{Size: info.Size, Modified: info.LastModified.UnixNano(), Tag: about.etag + about.version}
	return files.Entry{Path: info.Key, Version: version, Sys: about}
}
