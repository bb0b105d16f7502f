package tail

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/weirflow/weir/internal/formats/compress"
)

// packingTime is how long after its last change an archive that ends early may still be in the making.
const packingTime = time.Minute

func codecOf(path string) *compress.Codec {
	extension := filepath.Ext(path)
	for _, name := range []string{"gzip", "bzip2", "xz-lzma2", "zstd", "lz4-framed"} {
		if codec := compress.Named(name); codec.Extension == extension {
			return codec
		}
	}
	return nil
}

// An unpacker reads a compressed file at offsets that mostly rise. To go back, it begins again.
type unpacker struct {
	codec *compress.Codec
	from  *file

	stream io.Reader
	stop   func()
	start  int64 // of window
	window []byte
	ended  bool
	// damage is why the stream ended before its time.
	damage error
}

func (u *unpacker) close() {
	if u.stop != nil {
		u.stop()
	}
	*u = unpacker{codec: u.codec, from: u.from}
}

func (u *unpacker) begin() {
	u.close()
	var fault error
	var next func() (io.Reader, bool)
	next, u.stop = iter.Pull(func(lend func(io.Reader) bool) {
		packed := bufio.NewReader(io.NewSectionReader(u.from.handle, 0, u.from.Size))
		fault = u.codec.Decompress(packed, func(r io.Reader) error {
			lend(r)
			return nil
		})
	})
	if u.stream, _ = next(); u.stream == nil {
		u.ended, u.damage = true, fault
	}
}

func (u *unpacker) read(offset, size int64) ([]byte, error) {
	if u.stop == nil || offset < u.start {
		u.begin()
	}
	for {
		past := min(offset-u.start, int64(len(u.window)))
		u.start, u.window = u.start+past, u.window[past:]
		if u.ended || u.start == offset && int64(len(u.window)) >= size {
			break
		}
		u.window = slices.Grow(u.window, 64<<10)
		n, err := u.stream.Read(u.window[len(u.window):cap(u.window)])
		u.window = u.window[:len(u.window)+n]
		if u.ended = err != nil; err != io.EOF { // a wrapped EOF tells of a stream that was cut short
			u.damage = err
		}
	}
	if _, unreadable := errors.AsType[*fs.PathError](u.damage); unreadable {
		defer u.close()
		return nil, u.damage
	}
	if u.damage != nil && u.from.age() < packingTime {
		return nil, fmt.Errorf("%w: %s: %w", errMoving, u.from.path, u.damage)
	}
	return slices.Clone(u.window[:min(size, int64(len(u.window)))]), nil
}
