package archive

import (
	"context"
	"fmt"

	"github.com/weirflow/weir/internal/formats/compress"
	"github.com/weirflow/weir/sdk"
)

// ModifyCompression decompresses content and compresses it again in one pass. Either half can be left out.
//
// It sets mime.type to that of the output, or removes it if that is not compressed. The formats are those of
// CompressContent.
type ModifyCompression struct {
	// How the content is compressed now.
	Input string `prop:"Input Compression Strategy" values:"no compression|use mime.type attribute|gzip|deflate|bzip2|xz-lzma2|lzma|snappy|snappy-hadoop|snappy-framed|lz4-framed|zstd|brotli" default:"no compression"`
	// How to compress it.
	Output string `prop:"Output Compression Strategy" values:"no compression|gzip|deflate|bzip2|xz-lzma2|lzma|snappy|snappy-hadoop|snappy-framed|lz4-framed|zstd|brotli" default:"no compression"`
	// A higher level takes more time and memory, and gives less. At 0, gzip and deflate only store.
	Level int `prop:"Output Compression Level" values:"0|1|2|3|4|5|6|7|8|9" default:"1" when:"Output Compression Strategy=gzip|deflate|xz-lzma2|zstd|brotli"`
	// UPDATED replaces the input's extension, such as .gz, with the output's.
	Filename string `prop:"Output Filename Strategy" values:"ORIGINAL|UPDATED" default:"UPDATED"`
	// Where a FlowFile goes, unchanged, if its mime.type is no compression.
	Unknown string `prop:"Unknown MIME Type Routing" values:"success|failure" default:"failure" when:"Input Compression Strategy=use mime.type attribute"`
	Expansion

	// FlowFiles with their new content.
	Success sdk.Rel
	// FlowFiles that are damaged, have another format, or decompress to too much.
	Failure sdk.Rel
}

func (p *ModifyCompression) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	from, err := codecOf(p.Input, f)
	switch unknown := from == nil && p.Input == byMIMEType; {
	case err != nil:
		return p.Failure, err
	case unknown && p.Unknown == "success":
		return p.Success, nil
	case unknown:
		return p.Failure, fmt.Errorf("the mime.type %.100q names no compression", f.Get(attrMIMEType))
	}
	change := recompression{from: from, to: compress.Named(p.Output), level: p.Level, rename: p.Filename == "UPDATED", limit: &p.Expansion}
	return p.Success, change.apply(ctx, f)
}
