package archive

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/weirflow/weir/internal/formats/compress"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

var errNoMIMEType = errors.New("the format is to come from the attribute mime.type, which is not set; name the format, or run IdentifyMimeType first")

// codecOf returns the codec that a property names. It is nil for no compression, and for a mime.type that names none.
func codecOf(format string, f *sdk.File) (*compress.Codec, error) {
	if format != byMIMEType {
		return compress.Named(format), nil
	}
	mimeType, ok := f.Lookup(attrMIMEType)
	if !ok {
		return nil, errNoMIMEType
	}
	return compress.OfMIMEType(mimeType), nil
}

// recompression takes content from one codec to another. A nil codec is plain content.
type recompression struct {
	from, to *compress.Codec
	level    int
	rename   bool
	limit    *Expansion
}

func (r recompression) apply(ctx context.Context, f *sdk.File) error {
	if r.from != nil || r.to != nil {
		if err := f.Write(func(w io.Writer) error { return r.write(ctx, w, f) }); err != nil {
			return err
		}
	}
	if r.to == nil {
		f.Remove(attrMIMEType)
	} else {
		f.Set(attrMIMEType, r.to.MIMEType)
	}
	if r.rename {
		f.Set(attrFilename, r.renamed(f.Get(attrFilename)))
	}
	return nil
}

func (r recompression) write(ctx context.Context, to io.Writer, f *sdk.File) error {
	writePlain := func(w io.Writer) error {
		if r.from == nil {
			_, err := streams.Copy(w, streams.Open(ctx, f))
			return err
		}
		return r.from.Decompress(streams.Open(ctx, f), func(plain io.Reader) error { return r.limit.allow(ctx, f).copy(w, plain) })
	}
	if r.to == nil {
		return writePlain(to)
	}
	return r.to.Compress(to, r.level, writePlain)
}

func (r recompression) renamed(name string) string {
	if r.from != nil {
		// What is left of ".gz" or "...gz" would name no file.
		stem := max(len(name)-len(r.from.Extension), 0)
		if strings.EqualFold(name[stem:], r.from.Extension) && strings.Trim(name[:stem], ".") != "" {
			name = name[:stem]
		}
	}
	if r.to != nil {
		name += r.to.Extension
	}
	return name
}
