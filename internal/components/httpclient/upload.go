package httpclient

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
)

// smallBody is the size up to which a body is put together in memory, and the size of the pieces of a larger one.
const smallBody = 64 << 10

// upload feeds a payload to one request.
//
// A large payload is written by a goroutine, which may still be at it while the reply is read: a server may answer
// early. A transaction is not safe for concurrent use, so the two take turns. Each gives up its turn only while it
// waits for the network.
type upload struct {
	turn    sync.Mutex
	stop    context.CancelFunc // nil unless the payload is streamed
	writers sync.WaitGroup
	whole   bool
}

func startUpload(request *http.Request, body *payload) (*upload, error) {
	u := &upload{whole: true}
	switch {
	case body == nil:
		return u, nil
	case body.size <= smallBody && body.pace == nil:
		data := bytes.NewBuffer(make([]byte, 0, body.size))
		if err := body.write(data); err != nil {
			return nil, err
		}
		request.ContentLength = int64(data.Len())
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data.Bytes())), nil }
	default:
		ctx, stop := context.WithCancel(request.Context())
		u.stop, u.whole = stop, false
		u.turn.Lock()
		if request.ContentLength = body.size; body.roughSize {
			request.ContentLength = -1
		}
		request.GetBody = func() (io.ReadCloser, error) { return u.stream(ctx, body), nil }
	}
	if body.chunked {
		request.ContentLength = -1
	}
	switch request.ContentLength {
	case 0:
		request.GetBody, u.whole = nil, true
		return u, nil
	case -1:
		request.TransferEncoding = []string{"chunked"}
	}
	request.Body, _ = request.GetBody()
	return u, nil
}

func (u *upload) stream(ctx context.Context, body *payload) io.ReadCloser {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { _ = out.Close() })
	u.writers.Go(func() {
		u.turn.Lock()
		defer u.turn.Unlock()
		pieces := bufio.NewWriterSize(writerFunc(func(p []byte) (n int, err error) {
			u.aside(func() { n, err = writePaced(ctx, in, p, body) })
			return n, err
		}), smallBody)
		err := body.write(pieces)
		if err == nil {
			err = pieces.Flush()
		}
		u.whole = u.whole || err == nil
		_ = in.CloseWithError(err)
	})
	return out
}

func writePaced(ctx context.Context, w io.Writer, p []byte, body *payload) (written int, err error) {
	if body.pace == nil {
		return w.Write(p)
	}
	for err == nil && written < len(p) {
		n := min(len(p)-written, body.pace.Burst())
		if err = body.pace.WaitN(ctx, n); err == nil {
			n, err = w.Write(p[written : written+n])
			written += n
		}
	}
	return written, err
}

// aside gives up the turn while wait runs.
func (u *upload) aside(wait func()) {
	if u.stop != nil {
		u.turn.Unlock()
		defer u.turn.Lock()
	}
	wait()
}

// end returns once nothing reads the payload any more, and tells whether all of it was handed over.
func (u *upload) end() (whole bool) {
	if u.stop != nil {
		u.stop()
		u.aside(u.writers.Wait)
	}
	return u.whole
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(p []byte) (int, error) { return r(p) }
