package zipfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

// MaxDirectoryBytes bounds an archive's list of entries, which is held in memory.
const MaxDirectoryBytes = 64 << 20

// List reads an archive's directory.
func List(content *io.SectionReader) ([]Entry, error) {
	files, err := Directory(content, MaxDirectoryBytes)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errors.New("the content is no ZIP file, or is cut short")
	} else if err != nil {
		return nil, fmt.Errorf("read the ZIP file: %w", err)
	}
	entries := make([]Entry, len(files))
	for i, file := range files {
		entries[i] = Entry{file}
	}
	return entries, nil
}

// Directory reads a directory of up to limit bytes. The names in it are the caller's to judge.
func Directory(content *io.SectionReader, limit int) ([]*zip.File, error) {
	ration := &rationed{ReaderAt: content, limit: limit}
	archive, err := zip.NewReader(ration, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	ration.lifted = true
	return archive.File, nil
}

// rationed refuses to read more than limit bytes, until it is lifted.
type rationed struct {
	io.ReaderAt
	limit, read int
	lifted      bool
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if !r.lifted {
		if r.read += len(p); r.read > r.limit {
			return 0, fmt.Errorf("the list of its parts is larger than the limit of %d MB", r.limit>>20)
		}
	}
	return r.ReaderAt.ReadAt(p, offset)
}
