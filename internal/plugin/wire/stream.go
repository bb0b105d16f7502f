package wire

import (
	"io"
	"slices"
	"sync"
)

// remoteReader reads content of the other process, a chunk at a time however little is asked for.
type remoteReader struct {
	fetch func(offset, size int64) (*Reader, error)

	mu    sync.Mutex
	start int64
	data  []byte
}

func (r *remoteReader) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at < r.start || at >= r.start+int64(len(r.data)) {
			if err := r.fill(at, int64(len(p)-n)); err != nil {
				return n, err
			}
		}
		n += copy(p[n:], r.data[at-r.start:])
	}
	return n, nil
}

func (r *remoteReader) fill(at, wanted int64) error {
	answer, err := r.fetch(at, max(wanted, chunk))
	if err != nil && wanted < chunk { // the fault may lie in a part that nobody asked for
		answer, err = r.fetch(at, wanted)
	}
	if err != nil {
		return err
	}
	if r.start, r.data = at, answer.body; len(r.data) == 0 {
		return io.EOF
	}
	return nil
}

func (*remoteReader) Close() error { return nil }

func writeChunks(p []byte, send func([]byte) error) (n int, err error) {
	for part := range slices.Chunk(p, 4*chunk) {
		if err := send(part); err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}
