package merge

import (
	"archive/tar"
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const (
	maxEntryName = 4096
	defaultMode  = 0o644
)

// entryName returns a name that unpacks inside the archive's folder, on Windows too.
func entryName(f *sdk.File, keepPath bool) (string, error) {
	filename, folder := strings.ReplaceAll(f.Get(attrFilename), `\`, "/"), ""
	if keepPath {
		folder = strings.ReplaceAll(f.Get("path"), `\`, "/")
	}
	name := path.Join(".", withoutRoot(folder), withoutRoot(filename))
	switch base := path.Base(filename); {
	case base == "." || base == ".." || strings.HasSuffix(filename, "/") || name == ".":
		return "", fmt.Errorf("the filename %.200q names no file", filename)
	case name == ".." || strings.HasPrefix(name, "../") || hasDrive(name):
		return "", fmt.Errorf("the entry %.200q would lie outside the archive", name)
	case len(name) > maxEntryName || strings.Contains(name, "\x00"):
		return "", fmt.Errorf("the entry's name %.200q has a NUL, or more than %d bytes", name, maxEntryName)
	}
	return name, nil
}

// withoutRoot makes a path relative, as tar and zip do.
func withoutRoot(name string) string {
	if hasDrive(name) && (len(name) == 2 || name[2] == '/') {
		name = name[2:]
	}
	return strings.TrimLeft(name, "/")
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && unicode.IsLetter(rune(name[0]))
}

type zipArchive struct {
	opaque
	keepPath bool
	level    int
	now      time.Time
	names    []string
	taken    map[string]bool
}

func (z *zipArchive) add(f *sdk.File) error {
	name, err := entryName(f, z.keepPath)
	if err != nil {
		return err
	}
	if z.taken[name] {
		return fmt.Errorf("the ZIP file already has an entry %.200q; give each FlowFile its own filename", name)
	}
	z.names, z.taken[name] = append(z.names, name), true
	return nil
}

func (z *zipArchive) write(merged *sdk.File, parts []*sdk.File) error {
	deflater, err := flate.NewWriter(nil, z.level)
	if err != nil {
		return err
	}
	return merged.Write(func(w io.Writer) error {
		archive := zip.NewWriter(w)
		// Level 0 deflates too: Java's stream reader cannot read a stored entry whose size follows it.
		archive.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
			deflater.Reset(entry)
			return deflater, nil
		})
		for i, f := range parts {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: z.names[i], Method: zip.Deflate, Modified: z.now})
			if err != nil {
				return err
			}
			if err := copyContent(entry, f); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func (*zipArchive) describe([]*sdk.File) (mimeType, extension string) {
	return "application/zip", ".zip"
}

type tarArchive struct {
	opaque
	keepPath bool
	modified sdk.Expr[string]
	now      time.Time
	headers  []tar.Header
}

func (t *tarArchive) add(f *sdk.File) error {
	name, err := entryName(f, t.keepPath)
	if err != nil {
		return err
	}
	modified, err := t.modifiedTime(f)
	if err != nil {
		return err
	}
	mode, err := strconv.ParseUint(f.Get("tar.permissions"), 8, 9)
	if err != nil {
		mode = defaultMode
	}
	t.headers = append(t.headers, tar.Header{Typeflag: tar.TypeReg, Name: name, Size: f.Size(), Mode: int64(mode), ModTime: modified.Truncate(time.Second)})
	return nil
}

func (t *tarArchive) modifiedTime(f *sdk.File) (time.Time, error) {
	text, err := t.modified.Eval(f)
	if text = strings.TrimSpace(text); err != nil || text == "" {
		return t.now, err
	}
	value, ok := convert.ParseISO(text)
	if !ok || value.Kind() == record.KindTime {
		return t.now, fmt.Errorf(`"Tar Modified Time" is %.100q, and must be like 2024-03-01T12:00:00Z`, text)
	}
	return value.Time(), nil
}

func (t *tarArchive) write(merged *sdk.File, parts []*sdk.File) error {
	return merged.Write(func(w io.Writer) error {
		archive := tar.NewWriter(w)
		for i, f := range parts {
			if err := archive.WriteHeader(&t.headers[i]); err != nil {
				return err
			}
			if err := copyContent(archive, f); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func (*tarArchive) describe([]*sdk.File) (mimeType, extension string) {
	return "application/tar", ".tar"
}
