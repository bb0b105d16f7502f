package archive

import (
	"context"

	"github.com/weirflow/weir/sdk"
)

// CompressContent compresses or decompresses content of any size.
//
// Compressing sets mime.type, and decompressing removes it. Streams that were joined end to end decompress as one,
// except in deflate, lzma and brotli, where that fails.
type CompressContent struct {
	// Which way to go.
	Mode string `prop:"Mode" values:"compress|decompress" default:"compress"`
	// deflate has zlib's header. snappy is the stream of the Java library, and snappy framed is that of .sz files.
	// With "use mime.type attribute", a FlowFile whose type is no compression passes unchanged, and one without a type fails.
	Format string `prop:"Compression Format" values:"use mime.type attribute|gzip|deflate|bzip2|xz-lzma2|lzma|snappy|snappy-hadoop|snappy framed|lz4-framed|zstd|brotli" default:"use mime.type attribute"`
	// A higher level takes more time and memory, and gives less. At 0, gzip and deflate only store.
	Level int `prop:"Compression Level" values:"0|1|2|3|4|5|6|7|8|9" default:"1" when:"Mode=compress;Compression Format=use mime.type attribute|gzip|deflate|xz-lzma2|zstd|brotli"`
	// Adds the format's extension, such as .gz, to the filename, or takes it off.
	Rename bool `prop:"Update Filename" default:"false"`
	Expansion

	// FlowFiles with their new content.
	Success sdk.Rel
	// FlowFiles that are damaged, have another format, or decompress to too much.
	Failure sdk.Rel
}

func (p *CompressContent) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	codec, err := codecOf(p.Format, f)
	if codec == nil {
		return p.Success, err
	}
	change := recompression{level: p.Level, rename: p.Rename, limit: &p.Expansion}
	if p.Mode == "compress" {
		change.to = codec
	} else {
		change.from = codec
	}
	return p.Success, change.apply(ctx, f)
}
