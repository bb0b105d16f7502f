package content

import (
	"context"
	"strings"

	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

const (
	attrMIMEType  = "mime.type"
	attrExtension = "mime.extension"
	attrCharset   = "mime.charset"

	sniffedBytes = 4 << 10
)

// IdentifyMimeType sets mime.type and mime.extension by the first 4 KB of the content.
//
// Common types have the names that NiFi gives them. As there, JSON and CSV are text/plain unless the filename says
// otherwise, and unknown content is application/octet-stream. A type that starts with text/ also gets mime.charset.
type IdentifyMimeType struct {
	// Lets the filename's extension narrow what the content shows, as .csv does for text. It never overrules the content.
	UseFilename bool `prop:"Use Filename In Detection" was:"use-filename-in-detection" default:"true"`

	Strategy sdk.Unsupported `prop:"Config Strategy" was:"config-strategy" default:"Preset" why:"Weir does not read Tika's definitions of types; use RouteOnContent and UpdateAttribute"`
	Custom   sdk.Unsupported `prop:"Custom MIME Configuration" was:"config-body|Config Body" why:"Weir does not read Tika's definitions of types; use RouteOnContent and UpdateAttribute"`
	File     sdk.Unsupported `prop:"Config File" was:"config-file" why:"Weir does not read Tika's definitions of types; use RouteOnContent and UpdateAttribute"`

	// Every FlowFile.
	Success sdk.Rel
}

func (p *IdentifyMimeType) Transform(_ context.Context, f *sdk.File) (sdk.Rel, error) {
	head, err := streams.Head(f, sniffedBytes)
	if err != nil {
		return sdk.Rel{}, err
	}
	kind, encoding := sniff(head)
	if p.UseFilename {
		kind = kind.narrowedBy(f.Get("filename"))
	}
	f.Set(attrMIMEType, kind.name)
	f.Set(attrExtension, kind.extension)
	if strings.HasPrefix(kind.name, "text/") && encoding != "" {
		f.Set(attrCharset, encoding)
	} else {
		f.Remove(attrCharset) // it was that of earlier content
	}
	return p.Success, nil
}
