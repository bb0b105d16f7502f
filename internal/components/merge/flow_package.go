package merge

import (
	"io"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

type flowPackage struct {
	opaque
	version flowpack.Version
}

func (p flowPackage) add(f *sdk.File) error { return p.version.Check(attributesOf(f)) }

func (p flowPackage) write(merged *sdk.File, parts []*sdk.File) error {
	return merged.Write(func(w io.Writer) error {
		for _, f := range parts {
			if err := p.version.Write(w, flowpack.Entry{Attributes: attributesOf(f), Size: f.Size(), Content: f.Content()}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p flowPackage) describe([]*sdk.File) (mimeType, extension string) {
	return p.version.MIMEType(), ".pkg"
}

func attributesOf(f *sdk.File) (all []record.Attribute) {
	for name, value := range f.Attributes() {
		all = append(all, record.Attribute{Name: name, Value: value})
	}
	return all
}
