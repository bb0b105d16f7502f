package s3

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/minio/minio-go/v7"

	"github.com/weirflow/weir/internal/kit/files"
	"github.com/weirflow/weir/internal/kit/network"
)

// download reads one object, in one request.
type download struct {
	store   *store
	in      bucket
	options minio.GetObjectOptions

	info    minio.ObjectInfo
	last    *exchange
	body    io.ReadCloser
	version files.Version
}

func (d *download) Open(ctx context.Context, key string) (_ files.Reader, _ files.Entry, err error) {
	d.last, err = d.store.do(context.WithValue(ctx, streamKey{}, true), d.in, func(ctx context.Context, client *minio.Core) (err error) {
		d.body, d.info, _, err = client.GetObject(ctx, d.in.name, key, d.options)
		return err
	})
	if err != nil {
		return nil, files.Entry{}, err
	}
	if d.options.Header().Get("Range") != "" && d.last.status != http.StatusPartialContent {
		return nil, files.Entry{}, errors.Join(errors.New("the server sent the whole object, and not the range"), d.body.Close())
	}
	if d.version.Size = d.info.Size; d.info.Size < 0 { // it comes in chunks
		d.version.Size = math.MaxInt64
	}
	return d, files.Entry{Path: key, Version: d.version}, nil
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's end is never wrapped
		err = network.Classify(err)
	}
	return n, err
}

// WriteTo reads on to the end, where the library compares the checksum.
func (d *download) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, io.LimitReader(d, min(d.version.Size, math.MaxInt64-1)+1))
}

func (d *download) Close() error { return d.body.Close() }

func (d *download) Version() (files.Version, error) { return d.version, nil }
