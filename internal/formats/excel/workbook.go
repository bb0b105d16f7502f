// Package excel reads the rows of a workbook as records: xlsx, with or without a password, and the older xls.
//
// Each file format gives a stream of cells. Those become rows, and package table makes records of them. Only the
// workbook's shared strings and number formats are held in memory.
package excel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weirflow/weir/sdk/record"
)

// The limits of a workbook.
const (
	// MaxStringsBytes bounds the shared strings, as the file has them once unpacked.
	MaxStringsBytes = 256 << 20
	// MaxRowBytes bounds the text of a row, and any one piece of XML.
	MaxRowBytes = 16 << 20
	// MaxColumns is Excel's own limit.
	MaxColumns = 16_384
)

var errTooManyStrings = fmt.Errorf("the workbook's shared strings are larger than the limit of %d MB", MaxStringsBytes>>20)

// workbook is what the cells of every sheet refer to.
type workbook struct {
	sheets  []sheet
	strings stringTable
	styles  []numberFormat
	is1904  bool
}

type sheet struct {
	name string
	open func() (cells, error)
}

// maxStyles is four times what Excel allows.
const maxStyles = 1 << 18

func (w *workbook) addStyle(format numberFormat) error {
	if w.styles = append(w.styles, format); len(w.styles) > maxStyles {
		return fmt.Errorf("the workbook has more than the limit of %d styles", maxStyles)
	}
	return nil
}

// cells streams the cells of a sheet, row by row.
type cells interface {
	// next returns io.EOF after the last.
	next() (cell, error)
}

// stringTable holds many strings in two allocations.
type stringTable struct {
	text strings.Builder
	ends []uint32
}

func (t *stringTable) add(text string) {
	t.text.WriteString(text)
	t.ends = append(t.ends, uint32(t.text.Len()))
}

func (t *stringTable) get(index int) (string, error) {
	if index < 0 || index >= len(t.ends) {
		return "", fmt.Errorf("a cell refers to shared string %d, and there are %d", index, len(t.ends))
	}
	start := uint32(0)
	if index > 0 {
		start = t.ends[index-1]
	}
	return t.text.String()[start:t.ends[index]], nil
}

// openWorkbook tells the kind of file by its first bytes.
func (r *Reading) openWorkbook(in record.Input) (*workbook, error) {
	content := in.Large
	if content == nil {
		content = io.NewSectionReader(bytes.NewReader(in.Data), 0, int64(len(in.Data)))
	}
	var start [len(compoundSignature)]byte
	if _, err := content.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(start[:], []byte("PK")):
		return openXLSX(content)
	case string(start[:]) != compoundSignature:
		return nil, errors.New("the content is not an Excel workbook, whatever its name; if it is text, read it with CSVReader")
	}
	file, err := openCompound(content)
	switch {
	case err != nil:
		return nil, err
	case file.has(encryptedPackage):
		if content, err = decrypt(file, r.Password); err != nil {
			return nil, err
		}
		return openXLSX(content)
	case r.RefuseXLS:
		return nil, errors.New("the content is an xls workbook, but the Input File Type is XLSX; leave that out to read both")
	}
	return openXLS(file)
}
