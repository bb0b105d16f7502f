// Package compress reads and writes the compressed streams that NiFi's components offer, under NiFi's names for them.
package compress

import "io"

// Format is a kind of compressed stream that a record writer offers. The zero value is none.
type Format struct {
	MIMEType string
	// NewWriter starts a stream. Only gzip has a level.
	NewWriter func(to io.Writer, level int) (io.WriteCloser, error)
}

// Options returns the formats by name.
func (Format) Options() map[string]Format {
	atLevel := func(name string, level int) Format {
		codec := Named(name)
		return Format{codec.MIMEType, func(to io.Writer, _ int) (io.WriteCloser, error) { return codec.newWriter(to, level) }}
	}
	gzip := Named("gzip")
	return map[string]Format{
		"none":          {},
		"gzip":          {gzip.MIMEType, gzip.newWriter},
		"bzip2":         atLevel("bzip2", 0),
		"xz-lzma2":      atLevel("xz-lzma2", 6),
		"snappy":        atLevel("snappy", 0),
		"snappy framed": atLevel("snappy framed", 0),
		"zstd":          atLevel("zstd", 2),
	}
}
