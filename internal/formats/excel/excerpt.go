package excel

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/sdk/record"
)

// Excerpt returns an xlsx workbook that holds only rec, and that r reads. It has no password.
func (r *Reading) Excerpt(rec record.Record) ([]byte, error) {
	if r.Table.Header == table.HeaderAbsent {
		return r.workbookOf("Sheet1", nil, &table.Row{Cells: rec.Values})
	}
	header := &table.Row{}
	for i := range rec.Schema.Fields {
		header.Cells = append(header.Cells, record.String(rec.Schema.Fields[i].Name))
	}
	return r.workbookOf("Sheet1", header, &table.Row{Cells: rec.Values})
}

const (
	schemasURL = "http://schemas.openxmlformats.org/"
	mainSpace  = ` xmlns="` + schemasURL + `spreadsheetml/2006/main"`
	linkKinds  = schemasURL + "officeDocument/2006/relationships"
	linksStart = `<Relationships xmlns="` + schemasURL + `package/2006/relationships">`
	partKinds  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// The styles are General, a date, a time, and both.
	excerptStyles = `<styleSheet` + mainSpace + `><fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>` +
		`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="22"/></cellXfs></styleSheet>`
)

// workbookOf puts the rows on the sheet of that name. The other sheets that are required are there too, but empty.
func (r *Reading) workbookOf(name string, header, row *table.Row) ([]byte, error) {
	names, holder := r.Sheets, 0
	if names == nil {
		names = []string{name}
	}
	var kinds, list, links strings.Builder
	for i, each := range names {
		if strings.EqualFold(each, name) {
			holder = i
		}
		fmt.Fprintf(&kinds, `<Override PartName="/xl/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i, partKinds)
		fmt.Fprintf(&list, `<sheet name="%s" sheetId="%d" r:id="s%d"/>`, escape(each), i+1, i)
		fmt.Fprintf(&links, `<Relationship Id="s%d" Type="%s/worksheet" Target="sheet%d.xml"/>`, i, linkKinds, i)
	}
	parts := [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemasURL + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partKinds + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + partKinds + `styles+xml"/>` + kinds.String() + `</Types>`},
		{"_rels/.rels", linksStart + `<Relationship Id="w" Type="` + linkKinds + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook` + mainSpace + ` xmlns:r="` + linkKinds + `"><sheets>` + list.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linksStart + links.String() + `<Relationship Id="y" Type="` + linkKinds + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", excerptStyles},
	}
	data, err := sheetData(max(r.FirstRow, 1), header, row)
	for i := range names {
		rows := ""
		if i == holder {
			rows = data
		}
		parts = append(parts, [2]string{fmt.Sprintf("xl/sheet%d.xml", i), `<worksheet` + mainSpace + `><sheetData>` + rows + `</sheetData></worksheet>`})
	}
	content, packErr := pack(parts)
	return content, errors.Join(err, packErr)
}

// pack stores the parts as they are. A compressor would take far more memory than they do.
func pack(parts [][2]string) ([]byte, error) {
	var content bytes.Buffer
	zipped := zip.NewWriter(&content)
	for _, part := range parts {
		w, err := zipped.CreateHeader(&zip.FileHeader{Name: part[0], Method: zip.Store})
		if err == nil {
			_, err = io.WriteString(w, part[1])
		}
		if err != nil {
			return nil, err
		}
	}
	err := zipped.Close()
	return content.Bytes(), err
}

func sheetData(number int, rows ...*table.Row) (string, error) {
	var data strings.Builder
	for _, row := range rows {
		if row == nil {
			continue
		}
		fmt.Fprintf(&data, `<row r="%d">`, number)
		faults := row.Faults
		for column, v := range row.Cells {
			body, err := cellBody(v)
			if err != nil {
				return "", err
			}
			if len(faults) > 0 && faults[0].Column == column {
				body, faults = faultBody(faults[0]), faults[1:]
			}
			if body != "" {
				fmt.Fprintf(&data, `<c r="%s%d"%s</c>`, columnName(column), number, body)
			}
		}
		data.WriteString("</row>")
		number++
	}
	return data.String(), nil
}

func columnName(column int) string {
	if column < 0 {
		return ""
	}
	return columnName(column/26-1) + string(rune('A'+column%26))
}

// cellBody returns the attributes and content of a cell. What a cell cannot hold exactly is text.
func cellBody(v record.Value) (string, error) {
	text, err := new(convert.Formats).Text(v)
	switch kind := v.Kind(); {
	case kind == record.KindNull:
		return "", nil
	case kind == record.KindBool && v.Bool():
		return ` t="b"><v>1</v>`, nil
	case kind == record.KindBool:
		return ` t="b"><v>0</v>`, nil
	case kind == record.KindInt, (kind == record.KindDecimal || kind == record.KindFloat) && isDouble(text):
		return "><v>" + text + "</v>", nil
	case kind == record.KindTime && v.SinceMidnight()%time.Millisecond == 0:
		return serialBody(2, v.SinceMidnight().Milliseconds()), nil
	case kind == record.KindDate && v.Time().Year() > 1900:
		return serialBody(1, v.Time().UnixMilli()+unixDayIn1900*millisPerDay), nil
	case kind == record.KindDateTime && v.Time().Year() > 1900 && v.Time().Nanosecond()%1e6 == 0:
		return serialBody(3, v.Time().UnixMilli()+unixDayIn1900*millisPerDay), nil
	}
	return ` t="inlineStr"><is><t xml:space="preserve">` + escape(text) + "</t></is>", err
}

func isDouble(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	return err == nil && text != "NaN" && strconv.FormatFloat(f, 'f', -1, 64) == text
}

func serialBody(style int, millis int64) string {
	return fmt.Sprintf(` s="%d"><v>%s</v>`, style, strconv.FormatFloat(float64(millis)/millisPerDay, 'f', -1, 64))
}

// faultBody writes a cell that fails again.
func faultBody(fault table.Fault) string {
	if _, shown := errors.AsType[errorCell](fault.Err); shown {
		return ` t="e"><v>` + escape(fault.Shows) + "</v>"
	}
	if errors.Is(fault.Err, errUncalculated) {
		return "><f>" + escape(fault.Shows) + "</f>"
	}
	return ` s="1"><v>` + escape(fault.Shows) + "</v>"
}

func escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"' || r == '\r':
			fmt.Fprintf(&out, "&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t', r == 0xfffe, r == 0xffff, strings.HasPrefix(text[i:], "_x"):
			fmt.Fprintf(&out, "_x%04X_", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
