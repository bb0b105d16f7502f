package excel

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

func openXLSX(content *io.SectionReader) (*workbook, error) {
	parts, err := openArchive(content)
	if err != nil {
		return nil, err
	}
	if parts["content.xml"] != nil {
		return nil, errors.New("the content is an OpenDocument file; save it as xlsx")
	}
	links, err := parts.links("")
	if err != nil {
		return nil, err
	}
	main := target(links, "officeDocument")
	if strings.HasSuffix(main, ".bin") {
		return nil, errors.New("the content is a binary workbook (xlsb); save it as xlsx")
	}
	if links, err = parts.links(main); err != nil {
		return nil, err
	}
	w := &workbook{}
	if err := w.readSheetList(parts, main, links, max(MaxPartBytes, MaxRatio*uint64(content.Size()))); err != nil {
		return nil, err
	}
	if name := target(links, "styles"); name != "" {
		if err := w.readStyles(parts, name); err != nil {
			return nil, err
		}
	}
	if name := target(links, "sharedStrings"); name != "" {
		err = w.readStrings(parts, name, min(MaxStringsBytes, max(MaxPartBytes, MaxRatio*uint64(content.Size()))))
	}
	return w, err
}

// target returns the part that a link of some kind leads to, or "".
func target(links map[string]link, kind string) (name string) {
	for _, l := range links {
		if l.kind == kind {
			name = max(name, l.target) // there should be only one
		}
	}
	return name
}

func (w *workbook) readSheetList(parts archive, name string, links map[string]link, room uint64) error {
	err := parts.each(name, MaxPartBytes, func(_ *tokens, e xml.StartElement) error {
		if system := attribute(e, "date1904"); e.Name.Local == "workbookPr" && system != "" {
			w.is1904 = system == "1" || system == "true"
		}
		link, known := links[attribute(e, "id")]
		if e.Name.Local != "sheet" || known && link.kind != "worksheet" { // such as a chart
			return nil
		}
		file, err := parts.find(link.target)
		if err != nil {
			return err
		}
		cost := max(file.UncompressedSize64, 4<<10) // so that the count of sheets is bounded too
		if cost > room {
			return fmt.Errorf("the sheets unpack to more than the limit, which is %d times the workbook's size or %d MB", MaxRatio, MaxPartBytes>>20)
		}
		room -= cost
		w.sheets = append(w.sheets, sheet{unescape(attribute(e, "name")), func() (cells, error) { return w.openXMLCells(file) }})
		return nil
	})
	if err == nil && len(w.sheets) == 0 {
		return errors.New("the content is an Office file without worksheets")
	}
	return err
}

func (w *workbook) readStyles(parts archive, name string) error {
	custom, list := map[int]numberFormat{}, ""
	return parts.each(name, MaxPartBytes, func(_ *tokens, e xml.StartElement) error {
		id, _ := strconv.Atoi(attribute(e, "numFmtId")) // without one, it is General
		switch e.Name.Local {
		case "numFmts", "cellStyleXfs", "cellXfs", "dxfs":
			list = e.Name.Local
		case "numFmt":
			if list == "numFmts" && len(custom) < maxStyles {
				custom[id] = parseFormat(attribute(e, "formatCode"))
			}
		case "xf":
			if list == "cellXfs" {
				return w.addStyle(formatOf(id, custom))
			}
		}
		return nil
	})
}

func (w *workbook) readStrings(parts archive, name string, limit uint64) error {
	return parts.each(name, limit, func(t *tokens, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		text, err := t.text("si", "t")
		w.strings.add(text)
		return err
	})
}

// xmlCells streams a worksheet part.
type xmlCells struct {
	*tokens
	book        *workbook
	row, column int // where a cell lies that does not say
	open, whole bool
}

func (w *workbook) openXMLCells(file *zip.File) (cells, error) {
	t, err := openTokens(file)
	return &xmlCells{tokens: t, book: w}, err
}

func (x *xmlCells) next() (cell, error) {
	for {
		token, err := x.RawToken()
		switch token := token.(type) {
		case nil:
			if errors.Is(err, io.EOF) && !x.whole {
				err = io.ErrUnexpectedEOF
			}
			return cell{}, err
		case xml.EndElement:
			x.open, x.whole = x.open && token.Name.Local != "sheetData", token.Name.Local == "worksheet"
		case xml.StartElement:
			switch name := token.Name.Local; {
			case name == "sheetData":
				x.open = true
			case name == "row" && x.open:
				if number, err := strconv.Atoi(attribute(token, "r")); err == nil {
					x.row = number - 1
				}
				x.row, x.column = x.row+1, 0
			case name == "c" && x.open:
				return x.cell(token)
			}
		}
	}
}

func (x *xmlCells) cell(start xml.StartElement) (c cell, err error) {
	if reference := attribute(start, "r"); reference != "" {
		x.column = columnOf(reference)
	}
	c.row, c.column = x.row, x.column
	c.style, _ = strconv.Atoi(attribute(start, "s")) // without one, it is the first
	x.column++
	for saved, formula := false, ""; err == nil; {
		var token xml.Token
		switch token, err = x.within(); token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "f":
				c.formula = true
				formula, err = x.text("f", "f")
			case "v":
				c.text, err = x.text("v", "v")
				saved = true
			case "is":
				c.text, err = x.text("is", "t")
				saved = true
			}
		case xml.EndElement:
			if token.Name.Local == "c" {
				return x.typed(c, attribute(start, "t"), formula, saved)
			}
		}
	}
	return c, err
}

func (x *xmlCells) typed(c cell, kind, formula string, saved bool) (_ cell, err error) {
	if saved && (kind == "str" || kind == "inlineStr") {
		c.kind = cellText
		return c, nil
	}
	switch c.text = strings.TrimSpace(c.text); {
	case c.text == "" && c.formula:
		c.kind, c.text = cellUncalculated, formula
	case c.text == "":
	case kind == "s":
		index, wrong := strconv.Atoi(c.text)
		if wrong != nil {
			index = -1
		}
		c.kind = cellText
		c.text, err = x.book.strings.get(index)
	case kind == "b":
		c.kind = cellBool
	case kind == "e":
		c.kind = cellError
	case kind == "d":
		c.kind = cellISODate
	default:
		c.kind = cellNumber
	}
	return c, err
}

// columnOf returns the column of a reference such as AB12, from 0. It is out of range if there is none.
func columnOf(reference string) int {
	column := 0
	for i := 0; i < len(reference) && column <= MaxColumns && (reference[i]|0x20)-'a' < 26; i++ {
		column = column*26 + int((reference[i]|0x20)-'a') + 1
	}
	return column - 1
}
