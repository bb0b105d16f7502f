package compress

import (
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
)

// MaxWindow bounds the memory that a stream's header can ask of its reader. zstd's own tool stops there too.
const MaxWindow = 128 << 20

var codecs = sync.OnceValue(func() []*Codec {
	return []*Codec{
		{
			Name: "gzip", Extension: ".gz", MIMEType: "application/gzip", otherTypes: []string{"application/x-gzip"},
			newWriter: func(to io.Writer, level int) (io.WriteCloser, error) { return gzip.NewWriterLevel(to, level) },
			newReader: func(from io.Reader) (io.Reader, error) { return gzip.NewReader(from) },
		},
		{
			Name: "deflate", Extension: ".zlib", MIMEType: "application/deflate", otherTypes: []string{"application/x-deflate", "application/zlib"},
			newWriter: func(to io.Writer, level int) (io.WriteCloser, error) { return zlib.NewWriterLevel(to, level) },
			newReader: func(from io.Reader) (io.Reader, error) { return zlib.NewReader(from) },
		},
		{
			Name: "bzip2", Extension: ".bz2", MIMEType: "application/x-bzip2", otherTypes: []string{"application/bzip2"},
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) { return bzip2.NewWriter(to, nil) },
			newReader: func(from io.Reader) (io.Reader, error) { return bzip2.NewReader(from, nil) },
		},
		{
			Name: "xz-lzma2", Extension: ".xz", MIMEType: "application/x-xz",
			newWriter: newXZWriter, newReader: newXZReader,
		},
		{
			Name: "lzma", Extension: ".lzma", MIMEType: "application/x-lzma",
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) {
				return lzma.WriterConfig{DictCap: 1 << 20}.NewWriter(to)
			},
			newReader: func(from io.Reader) (io.Reader, error) { return lzma.ReaderConfig{DictCap: MaxWindow}.NewReader(from) },
		},
		{
			Name: "snappy", Extension: ".snappy", MIMEType: "application/x-snappy",
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) { return &xerialWriter{to: to}, nil },
			newReader: newXerialReader,
		},
		{
			Name: "snappy-hadoop", Extension: ".snappy", MIMEType: "application/x-snappy-hadoop",
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) { return &hadoopWriter{to: to}, nil },
			newReader: newHadoopReader, mayBeEmpty: true,
		},
		{
			Name: "snappy framed", Extension: ".sz", MIMEType: "application/x-snappy-framed",
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) {
				return s2.NewWriter(to, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)), nil
			},
			newReader:  func(from io.Reader) (io.Reader, error) { return s2.NewReader(from, s2.ReaderMaxBlockSize(64<<10)), nil },
			mayBeEmpty: true,
		},
		{
			Name: "lz4-framed", Extension: ".lz4", MIMEType: "application/x-lz4-framed", otherTypes: []string{"application/x-lz4"},
			newWriter: func(to io.Writer, _ int) (io.WriteCloser, error) {
				w := lz4.NewWriter(to)
				return w, w.Apply(lz4.BlockSizeOption(lz4.Block256Kb))
			},
			newReader: func(from io.Reader) (io.Reader, error) { return lz4.NewReader(from), nil },
		},
		{
			Name: "zstd", Extension: ".zst", MIMEType: "application/zstd",
			newWriter: func(to io.Writer, level int) (io.WriteCloser, error) {
				// NiFi spreads its ten levels over zstd's twenty.
				return zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(2*level)), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
			},
			newReader: func(from io.Reader) (io.Reader, error) {
				return zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow)) // which starts no goroutine
			},
		},
		{
			Name: "brotli", Extension: ".br", MIMEType: "application/x-brotli",
			newWriter: func(to io.Writer, level int) (io.WriteCloser, error) { return brotli.NewWriterLevel(to, level), nil },
			newReader: func(from io.Reader) (io.Reader, error) { return brotli.NewReader(from), nil },
		},
	}
})

// Named returns the codec with one of NiFi's names, or nil.
func Named(name string) *Codec {
	if name == "snappy-framed" { // as ModifyCompression spells it
		name = "snappy framed"
	}
	return find(func(c *Codec) bool { return c.Name == name })
}

// OfMIMEType returns the codec that a media type stands for, or nil.
func OfMIMEType(mimeType string) *Codec {
	mimeType, _, _ = strings.Cut(mimeType, ";")
	mimeType = strings.ToLower(strings.TrimSpace(mimeType))
	return find(func(c *Codec) bool { return c.MIMEType == mimeType || slices.Contains(c.otherTypes, mimeType) })
}

func find(wanted func(*Codec) bool) *Codec {
	if i := slices.IndexFunc(codecs(), wanted); i >= 0 {
		return codecs()[i]
	}
	return nil
}
