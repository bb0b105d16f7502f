package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/weirflow/weir/internal/formats"
)

// Codec compresses pages.
type Codec format.CompressionCodec

// LZO has a name in Parquet, but Weir neither reads nor writes it.
const LZO = Codec(format.LZO)

// Options returns the codecs by name.
func (Codec) Options() map[string]Codec {
	options := map[string]Codec{}
	for codec := format.Uncompressed; codec <= format.Lz4Raw; codec++ {
		options[codec.String()] = Codec(codec)
	}
	return options
}

// The options are constant and valid, so neither can fail.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(formats.MaxHeld))
		return decoder
	})
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

// compress appends the compressed form of data.
func (c Codec) compress(dst, data []byte) ([]byte, error) {
	switch codec := format.CompressionCodec(c); codec {
	case format.Uncompressed:
		return append(dst, data...), nil
	case format.Snappy:
		return append(dst, snappy.Encode(nil, data)...), nil
	case format.Zstd:
		return zstdEncoder().EncodeAll(data, dst), nil
	case format.Gzip:
		out, w := bytes.NewBuffer(dst), gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(w)
		w.Reset(out)
		return stream(w, out, data)
	case format.Brotli:
		const quality = 4
		out := bytes.NewBuffer(dst)
		return stream(brotli.NewWriterLevel(out, quality), out, data)
	case format.Lz4Raw:
		return appendLZ4(dst, data)
	case format.Lz4:
		block, err := appendLZ4(nil, data) // one frame, as Arrow wants it
		dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(data))), uint32(len(block)))
		return append(dst, block...), err
	default:
		return nil, unknownCodec(codec)
	}
}

func unknownCodec(codec format.CompressionCodec) error {
	return fmt.Errorf("the codec %s (%d) is not supported", codec, codec)
}

func stream(w io.WriteCloser, out *bytes.Buffer, data []byte) ([]byte, error) {
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func appendLZ4(dst, data []byte) ([]byte, error) {
	block := make([]byte, lz4.CompressBlockBound(len(data)))
	n, err := lz4.CompressBlock(data, block, nil)
	return append(dst, block[:n]...), err
}

var errSize = errors.New("it does not have the size that its header gives")

// decompress returns exactly size bytes. It allocates them at once only where data could really grow to that.
func (c Codec) decompress(data []byte, size int) (out []byte, err error) {
	const mostGrowth = 256 // of LZ4; Snappy's is less
	plausible := size/mostGrowth <= len(data)
	switch codec := format.CompressionCodec(c); {
	case codec == format.Uncompressed || size == 0 && len(data) == 0:
		out = data
	case codec == format.Snappy:
		if claimed, _ := snappy.DecodedLen(data); claimed == size && plausible {
			out, err = snappy.Decode(nil, data)
		}
	case codec == format.Zstd:
		var frame zstd.Header
		if err = frame.Decode(data); err == nil && frame.FrameContentSize <= uint64(size) {
			out, err = zstdDecoder().DecodeAll(data, nil)
		}
	case codec == format.Gzip:
		var r *gzip.Reader
		if r, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			out, err = io.ReadAll(io.LimitReader(r, int64(size)+1))
		}
	case codec == format.Brotli:
		out, err = io.ReadAll(io.LimitReader(brotli.NewReader(bytes.NewReader(data)), int64(size)+1))
	case codec != format.Lz4 && codec != format.Lz4Raw:
		return nil, unknownCodec(codec)
	case plausible:
		// Under the name LZ4, some writers leave out Hadoop's frames.
		if out = make([]byte, size); codec == format.Lz4Raw || !unframeLZ4(data, out) {
			var n int
			n, err = lz4.UncompressBlock(data, out)
			out = out[:max(n, 0)]
		}
	}
	if err == nil && len(out) != size {
		err = errSize
	}
	if err != nil {
		return nil, damaged("a page cannot be decompressed: %s", err.Error()) // not wrapped, as it may be io.EOF
	}
	return out, nil
}

// unframeLZ4 fills out from Hadoop's frames: each a size, then blocks with their lengths until that is reached.
func unframeLZ4(data, out []byte) bool {
	c := cursor{data: data}
	number := func() uint64 {
		if taken := c.take(4); taken != nil {
			return uint64(binary.BigEndian.Uint32(taken))
		}
		return 0
	}
	for len(c.data) > 0 {
		left := number()
		if left > uint64(len(out)) {
			return false
		}
		for left > 0 {
			n, err := lz4.UncompressBlock(c.take(number()), out[:left])
			if err != nil || n == 0 {
				return false
			}
			out, left = out[n:], left-uint64(n)
		}
	}
	return c.err == nil && len(out) == 0
}
