package httpserver

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/sdk/record"
)

const maxPackaged = 100_000

// packageVersion returns 0 for a request that is no FlowFile package.
func packageVersion(r *http.Request) flowpack.Version {
	switch suffix, isPackage := strings.CutPrefix(mediaType(r), "application/flowfile"); {
	case !isPackage:
		return 0
	case suffix == "-v3":
		return flowpack.V3
	case suffix == "-v2":
		return flowpack.V2
	}
	return flowpack.V1
}

// readPackage makes a piece of each FlowFile.
func (p *parcel) readPackage(version flowpack.Version, body io.Reader) error {
	entries, weight := version.NewReader(body), 0
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) && len(p.pieces) > 0 {
			return p.finish()
		} else if errors.Is(err, io.EOF) {
			return errors.New("the package is empty")
		} else if err != nil {
			return err
		}
		if weight += attributes(entry.Attributes).weight(); len(p.pieces) == maxPackaged || weight > maxAttributeBytes {
			return refuse(http.StatusRequestEntityTooLarge, "a package may have at most %d FlowFiles, with %d MB of attributes",
				maxPackaged, maxAttributeBytes>>20)
		}
		at, err := p.add(entry.Content, entry.Size)
		if err != nil {
			return err
		}
		own := slices.DeleteFunc(entry.Attributes, func(a record.Attribute) bool { return a.Name == "uuid" })
		p.pieces = append(p.pieces, piece{at, own})
	}
}
