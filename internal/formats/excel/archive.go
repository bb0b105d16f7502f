package excel

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/weirflow/weir/internal/formats/zipfile"
)

// The limits of an xlsx archive.
const (
	// MaxRatio is how many times its own size a workbook's sheets may unpack to, once they are past MaxPartBytes.
	MaxRatio = 200
	// MaxPartBytes bounds the list of sheets, the styles, and sheets that are packed more tightly than MaxRatio.
	MaxPartBytes = 64 << 20
	// MaxDirectoryBytes bounds the archive's list of parts.
	MaxDirectoryBytes = 8 << 20
)

// archive is the parts of an xlsx file, by their names in lower case.
type archive map[string]*zip.File

func openArchive(content *io.SectionReader) (archive, error) {
	files, err := zipfile.Directory(content, MaxDirectoryBytes)
	if err != nil {
		return nil, fmt.Errorf("open the workbook, which may be cut short or damaged: %w", err)
	}
	parts := make(archive, len(files))
	for _, file := range files {
		parts[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(file.Name, `\`, "/"), "/"))] = file
	}
	return parts, nil
}

// find returns a part. Package zip holds it to the size that it claims.
func (a archive) find(name string) (*zip.File, error) {
	if file := a[strings.ToLower(name)]; file != nil {
		return file, nil
	}
	return nil, fmt.Errorf("the archive lacks the part %q, so it is no workbook, or a damaged one", name)
}

// each visits the elements of a part of up to limit bytes.
func (a archive) each(name string, limit uint64, visit func(*tokens, xml.StartElement) error) error {
	file, err := a.find(name)
	if err != nil {
		return err
	}
	if file.UncompressedSize64 > limit {
		return fmt.Errorf("the part %q unpacks to more than the limit of %d MB", name, limit>>20)
	}
	t, err := openTokens(file)
	for err == nil {
		var token xml.Token
		if token, err = t.RawToken(); errors.Is(err, io.EOF) {
			return nil
		} else if start, ok := token.(xml.StartElement); ok {
			err = visit(t, start)
		}
	}
	return fmt.Errorf("read the part %q: %w", name, err)
}

// link is a relationship from one part to another.
type link struct{ kind, target string }

// links returns those of a part by their ids. The archive's own are those of "".
func (a archive) links(name string) (map[string]link, error) {
	folder, base := path.Split(name)
	links := map[string]link{}
	return links, a.each(folder+"_rels/"+base+".rels", MaxDirectoryBytes, func(_ *tokens, e xml.StartElement) error {
		target, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links[attribute(e, "Id")] = link{path.Base(attribute(e, "Type")), target}
		return nil
	})
}
