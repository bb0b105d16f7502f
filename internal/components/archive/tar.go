package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

// extent is where a file's content lies in its archive.
type extent struct{ offset, size int64 }

// tarReading walks one TAR file. It skips over content, which the files then share.
type tarReading struct {
	*unpacking
	source  *io.SectionReader
	entries *tar.Reader
	// earlier has what a hard link can stand for, by name.
	earlier map[string]extent
}

func (u *unpacking) readTar() error {
	source := streams.Section(u.ctx, u.archive)
	r := tarReading{unpacking: u, source: source, entries: tar.NewReader(source), earlier: map[string]extent{}}
	for {
		header, err := r.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, tar.ErrHeader), errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the content is no TAR file, or is damaged or cut short; a compressed one needs CompressContent first")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // names are judged below
			return fmt.Errorf("read the TAR file: %w", err)
		}
		if err := r.addEntry(header); err != nil {
			return entryError(header.Name, err)
		}
	}
}

func (r *tarReading) addEntry(header *tar.Header) (err error) {
	const volumeLabel, folderDump = 'V', 'D' // GNU's
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeXGlobalHeader, volumeLabel, folderDump:
		return nil
	}
	name := header.PAXRecords["path"] // which is UTF-8
	if name == "" {
		if name, err = decodeName(header.Name, r.Names); err != nil {
			return err
		}
	}
	content, found, err := r.locate(header)
	if err != nil {
		return err
	}
	file, err := r.addNamed(strings.ToValidUTF8(name, "\ufffd"), "/")
	switch {
	case file == nil:
		return err
	case found:
		err = r.room.spend(content.size) // hard links can repeat it without end
		file.Slice(content.offset, content.size)
	case isSparse(header):
		if err = r.room.admits(uint64(header.Size)); err == nil {
			err = file.Write(func(w io.Writer) error { return r.room.copy(w, r.entries) })
		}
	default:
		err = fmt.Errorf("it is a hard link to %.200q, which is no plain file before it", header.Linkname)
	}
	describeTarEntry(file, header)
	return err
}

// locate finds content that lies in the archive in one piece.
func (r *tarReading) locate(header *tar.Header) (content extent, found bool, err error) {
	switch {
	case header.Typeflag == tar.TypeLink:
		content, found = r.earlier[path.Clean(header.Linkname)]
		return content, found, nil
	case isSparse(header):
		return extent{}, false, nil
	case header.Typeflag >= tar.TypeSymlink && header.Typeflag <= tar.TypeFifo: // and devices
	default:
		offset := r.offset()
		if content = (extent{offset, header.Size}); content.size > r.source.Size()-offset {
			return extent{}, false, errors.New("the archive ends within it")
		}
	}
	if len(r.earlier) < maxEntries && len(header.Name) <= maxNameBytes {
		r.earlier[path.Clean(header.Name)] = content
	}
	return content, true, nil
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

func describeTarEntry(file *sdk.File, header *tar.Header) {
	describeFile(file, header.ModTime)
	setTime(file, attrChanged, header.ChangeTime)
	setTime(file, attrAccessed, header.AccessTime)
	setPermissions(file, fs.FileMode(header.Mode))
	file.Set(attrOwner, strings.ToValidUTF8(header.Uname, "\ufffd"))
	file.Set(attrGroup, strings.ToValidUTF8(header.Gname, "\ufffd"))
}
