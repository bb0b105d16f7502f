// Package compress writes the compressed streams that NiFi's components offer, under NiFi's names for them.
package compress

import (
	"io"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Format is one kind of compressed stream. The zero value is none.
type Format struct {
	MIMEType string
	// NewWriter starts a stream. Only gzip has a level.
	NewWriter func(to io.Writer, level int) (io.WriteCloser, error)
}

// Options returns the formats by name.
func (Format) Options() map[string]Format {
	return map[string]Format{
		"none": {},
		"gzip": {"application/gzip", func(to io.Writer, level int) (io.WriteCloser, error) {
			return gzip.NewWriterLevel(to, level)
		}},
		"bzip2": {"application/x-bzip2", func(to io.Writer, _ int) (io.WriteCloser, error) {
			return bzip2.NewWriter(to, nil)
		}},
		"xz-lzma2": {"application/x-xz", func(to io.Writer, _ int) (io.WriteCloser, error) {
			return xz.NewWriter(to)
		}},
		"snappy": {"application/x-snappy", func(to io.Writer, _ int) (io.WriteCloser, error) {
			return &xerialWriter{to: to}, nil
		}},
		"snappy framed": {"application/x-snappy-framed", func(to io.Writer, _ int) (io.WriteCloser, error) {
			return snappy.NewBufferedWriter(to), nil
		}},
		"zstd": {"application/zstd", func(to io.Writer, _ int) (io.WriteCloser, error) {
			return zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		}},
	}
}

// xerialWriter writes the stream of Java's SnappyOutputStream: one header, then blocks with their lengths.
type xerialWriter struct {
	to      io.Writer
	buffer  []byte
	started bool
}

func (w *xerialWriter) Write(data []byte) (int, error) {
	const headerBytes = 16
	w.buffer = xerial.Encode(w.buffer[:0], data)
	blocks := w.buffer
	if w.started {
		blocks = blocks[headerBytes:]
	}
	w.started = true
	if _, err := w.to.Write(blocks); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (w *xerialWriter) Close() error {
	_, err := w.Write(nil) // an empty stream still has its header
	return err
}
