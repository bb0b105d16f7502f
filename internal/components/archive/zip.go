package archive

import (
	"errors"
	"io"
	"strings"

	"github.com/weirflow/weir/internal/formats/zipfile"
	"github.com/weirflow/weir/internal/kit/streams"
	"github.com/weirflow/weir/sdk"
)

func (u *unpacking) readZip() error {
	entries, err := zipfile.List(streams.Section(u.ctx, u.archive))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, known := entry.UnicodeName()
		if !known {
			if name, err = decodeName(entry.Name, u.Names); err != nil {
				return entryError(entry.Name, err)
			}
		}
		if err := u.addZipEntry(strings.ToValidUTF8(name, "\ufffd"), entry); err != nil {
			return entryError(name, err)
		}
	}
	return nil
}

func (u *unpacking) addZipEntry(name string, entry zipfile.Entry) error {
	if strings.HasSuffix(name, "/") || strings.HasSuffix(name, `\`) || entry.Mode().IsDir() && entry.UncompressedSize64 == 0 {
		return nil
	}
	file, err := u.addNamed(name, "")
	if file == nil {
		return err
	}
	if err := u.fillFromZip(file, entry); err != nil {
		return err
	}
	describeFile(file, entry.Modified)
	file.Set(attrEncryption, entry.Encryption())
	if entry.HasUnixMode() {
		setPermissions(file, entry.Mode())
	} else {
		file.Remove(attrPermissions)
	}
	return nil
}

func (u *unpacking) fillFromZip(file *sdk.File, entry zipfile.Entry) error {
	if err := u.room.admits(entry.UncompressedSize64); err != nil {
		return err
	}
	extract := func(to io.Writer) error {
		return entry.Extract(u.Password.Reveal(), func(content io.Reader) error { return u.room.copy(to, content) })
	}
	if !entry.IsVerbatim() {
		return file.Write(extract)
	}
	if entry.HasDataDescriptor() && !u.AllowDescriptors {
		return errors.New("its size follows its data; turn on Allow Stored Entries With Data Descriptor")
	}
	if err := extract(io.Discard); err != nil { // for its checksum
		return err
	}
	offset, err := entry.DataOffset()
	if err != nil {
		return err
	}
	file.Slice(min(offset, file.Size()), int64(entry.UncompressedSize64)) // an empty entry may claim any place
	return nil
}
