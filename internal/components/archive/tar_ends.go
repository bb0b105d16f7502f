package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const tarBlock = 512

func (r *tarReading) offset() int64 {
	offset, _ := r.source.Seek(0, io.SeekCurrent) // cannot fail
	return offset
}

// next returns the next entry. Package tar alone would end in silence where a file is cut between two entries, and
// before a second archive that was joined to the first.
func (r *tarReading) next() (*tar.Header, error) {
	header, err := r.entries.Next()
	if errors.Is(err, io.EOF) {
		return r.afterEnd()
	}
	return header, err
}

func (r *tarReading) afterEnd() (*tar.Header, error) {
	end := r.offset()
	if end%tarBlock != 0 {
		return nil, io.ErrUnexpectedEOF
	}
	var last [tarBlock]byte
	if _, err := r.source.ReadAt(last[:], max(end-tarBlock, 0)); err != nil {
		return nil, err
	} else if last != [tarBlock]byte{} { // some programs write none
		r.warn("lacks the mark that ends a TAR file; if it was cut short, files are missing")
	}
	if err := r.skipZeros(); err != nil {
		return nil, err
	}
	r.entries = tar.NewReader(r.source)
	header, err := r.entries.Next()
	if errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF) { // old programs pad with any bytes
		r.warn("has other bytes after its end, which are left out")
		return nil, io.EOF
	}
	return header, err
}

// skipZeros moves to the next block that has anything else, or returns io.EOF.
func (r *tarReading) skipZeros() error {
	buffer := make([]byte, 32*tarBlock)
	for {
		n, err := r.source.Read(buffer)
		if rest := len(bytes.TrimLeft(buffer[:n], "\x00")); rest > 0 {
			_, err := r.source.Seek((r.offset()-int64(rest))/tarBlock*tarBlock, io.SeekStart)
			return err
		} else if err != nil {
			return err
		}
	}
}

func (r *tarReading) warn(fault string) {
	r.archive.Tx().Env().Log().Warn(fmt.Sprintf("the archive %.200q %s", r.archive.Get(attrFilename), fault))
}
