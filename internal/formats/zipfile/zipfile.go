// Package zipfile reads what archive/zip leaves out: encrypted entries, more compression methods, and names that are not
// UTF-8. It follows PKWARE's APPNOTE and WinZip's description of AES.
package zipfile

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/weirflow/weir/internal/formats/compress"
)

const (
	flagEncrypted      = 1 << 0
	flagDataDescriptor = 1 << 3
	flagStrong         = 1 << 6
	flagUTF8           = 1 << 11

	methodDeflate64 = 9
	methodBzip2     = 12
	methodZstd      = 93
	methodXZ        = 95
	methodAES       = 99
)

// Entry is one member of an archive.
type Entry struct{ *zip.File }

// extra returns one of the entry's extra fields, or nil.
func (e Entry) extra(id uint16) []byte {
	for rest := e.Extra; len(rest) >= 4; {
		end := min(4+int(binary.LittleEndian.Uint16(rest[2:])), len(rest))
		if binary.LittleEndian.Uint16(rest) == id {
			return rest[4:end]
		}
		rest = rest[end:]
	}
	return nil
}

// UnicodeName returns the name if the archive has it in UTF-8. Otherwise Name is in a character set that it does not tell.
func (e Entry) UnicodeName() (name string, ok bool) {
	if e.Flags&flagUTF8 != 0 {
		return e.Name, true
	}
	const unicodePath = 0x7075 // a version, the checksum of the name that it stands for, and the name
	if field := e.extra(unicodePath); len(field) > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(e.Name)) {
		return string(field[5:]), true
	}
	return "", false
}

// HasUnixMode tells whether Mode gives the file's own permissions.
func (e Entry) HasUnixMode() bool {
	const unix, macOS = 3, 19
	return e.CreatorVersion>>8 == unix || e.CreatorVersion>>8 == macOS
}

// HasDataDescriptor tells whether the entry's sizes follow its data.
func (e Entry) HasDataDescriptor() bool { return e.Flags&flagDataDescriptor != 0 }

// IsVerbatim tells whether the content lies in the archive as it is, from DataOffset.
func (e Entry) IsVerbatim() bool { return e.Method == zip.Store && e.Flags&flagEncrypted == 0 }

// Encryption returns NONE, ZIP_STANDARD or AES.
func (e Entry) Encryption() string {
	switch {
	case e.Flags&flagEncrypted == 0:
		return "NONE"
	case e.Method == methodAES:
		return "AES"
	}
	return "ZIP_STANDARD"
}

// Extract gives the content to consume, which must read all of it. It fails afterwards if that was not what was packed.
func (e Entry) Extract(password string, consume func(io.Reader) error) error {
	raw, err := e.OpenRaw()
	if err != nil {
		return err
	}
	packed, err := e.decrypt(raw, password)
	if err != nil {
		return err
	}
	content := checked{sum: crc32.NewIEEE(), left: e.UncompressedSize64}
	err = decompress(packed.method, packed, func(plain io.Reader) error {
		content.from = plain
		return consume(&content)
	})
	if err == nil {
		_, err = io.Copy(io.Discard, packed) // AES is authenticated at its end
	}
	if err == nil && (content.left != 0 || !packed.noChecksum && content.sum.Sum32() != e.CRC32) {
		err = errDamaged
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errDamaged
	}
	if errors.Is(err, errDamaged) && e.Flags&flagEncrypted != 0 {
		return fmt.Errorf("the Password is wrong, or %w", err) // the check at its start lets some wrong ones pass
	}
	return err
}

var errDamaged = errors.New("the entry is damaged")

// checked sums what is read, and stops at the size that the entry claims.
type checked struct {
	from io.Reader
	sum  hash.Hash32
	left uint64
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if uint64(n) > c.left {
		return 0, errDamaged
	}
	c.left -= uint64(n)
	c.sum.Write(p[:n])
	return n, err
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func decompress(method uint16, packed io.Reader, consume func(io.Reader) error) error {
	switch method {
	case zip.Store:
		return consume(packed)
	case zip.Deflate:
		inflater := inflaters.Get().(interface {
			io.Reader
			flate.Resetter
		})
		defer inflaters.Put(inflater)
		if err := inflater.Reset(packed, nil); err != nil {
			return err
		}
		return consume(inflater)
	case methodBzip2:
		return compress.Named("bzip2").Decompress(packed, consume)
	case methodZstd:
		return compress.Named("zstd").Decompress(packed, consume)
	case methodXZ:
		return compress.Named("xz-lzma2").Decompress(packed, consume)
	case methodDeflate64:
		return errors.New("it is compressed with Deflate64, which Weir cannot read; pack it with Deflate")
	}
	return fmt.Errorf("it has the compression method %d, and Weir reads Store, Deflate, bzip2, zstd and xz", method)
}
