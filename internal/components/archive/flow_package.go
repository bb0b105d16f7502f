package archive

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/weirflow/weir/internal/formats/flowpack"
	"github.com/weirflow/weir/internal/kit/fragment"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

func (u *unpacking) readPackage(version flowpack.Version) error {
	entries := version.NewReader(streams.Open(u.ctx, u.archive))
	for number := 1; ; number++ {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := u.addPackaged(entry); err != nil {
			return fmt.Errorf("unpack FlowFile %d of the package: %w", number, err)
		}
	}
}

func (u *unpacking) addPackaged(entry flowpack.Entry) error {
	file, err := u.add()
	if err != nil {
		return err
	}
	for _, attribute := range entry.Attributes {
		value := attribute.Value
		switch attribute.Name {
		case "uuid":
			continue
		case attrFilename, attrPath:
			if value, err = confinedAttribute(value); err != nil {
				return fmt.Errorf("its %s is %.200q: %w", attribute.Name, attribute.Value, err)
			}
		}
		file.Set(attribute.Name, value)
	}
	return file.Write(func(w io.Writer) error { return u.room.copy(w, entry.Content) })
}

// describePackage marks only the package, since its FlowFiles may be fragments of something else.
func describePackage(archive *sdk.File, files []*sdk.File) {
	if id, ok := files[0].Lookup(fragment.ID); ok {
		archive.Set(fragment.ID, id)
	}
	archive.Set(fragment.Count, strconv.Itoa(len(files)))
}
