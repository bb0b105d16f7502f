package excel

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

// sheetWriter stands in for a spreadsheet, since Weir writes none.
type sheetWriter struct {
	zipped *zip.Writer
	rows   io.Writer
}

func (sheetWriter) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	schema, err := out.Schema()
	b := book{stored: true}
	w := sheetWriter{zipped: b.start(out.To, 1)}
	w.rows = b.part(w.zipped, "xl/1.xml")
	var names []string
	for _, field := range schema.Fields {
		names = append(names, field.Name)
	}
	_, _ = fmt.Fprint(w.rows, "<worksheet><sheetData>", row(names...))
	return w, err
}

var unsafeInXML = regexp.MustCompile(`[\x00-\x1f<>&_\x{fffe}\x{ffff}]`)

func (w sheetWriter) Write(r record.Record) error {
	const day, firstDay = float64(24 * time.Hour / time.Millisecond), 25569
	cells := make([]string, len(r.Values))
	for i, v := range r.Values {
		shown, _ := new(convert.Formats).Text(v)
		switch f, _ := v.Float(); {
		case v.Kind() == record.KindNull:
		case v.Kind() == record.KindBool:
			cells[i] = `<c t="b"><v>` + shown + `</v></c>`
		case v.Kind() == record.KindInt, v.Kind() == record.KindFloat && math.Abs(f) < 1e6 && f != 0:
			cells[i] = number(shown, 0)
		case v.Kind() == record.KindDate && v.Time().Year() > 1900:
			cells[i] = number(fmt.Sprint(float64(v.Time().UnixMilli())/day+firstDay), asDate)
		case strings.Trim(shown, "x") == "":
			cells[i] = text(shown)
		default:
			cells[i] = text(unsafeInXML.ReplaceAllStringFunc(shown, func(s string) string { return fmt.Sprintf("_x%04X_", []rune(s)[0]) }))
		}
	}
	_, err := io.WriteString(w.rows, row(cells...))
	return err
}

func (w sheetWriter) Close() ([]record.Attribute, error) {
	_, _ = fmt.Fprint(w.rows, "</sheetData></worksheet>")
	return nil, w.zipped.Close()
}

func TestContract(t *testing.T) {
	formattest.Contract(t, formattest.Format{
		Writer: sheetWriter{}, ReadOnly: true,
		Reader: reader(t, props{"Schema Access Strategy": "schema-text-property", "Decimal Separator": "."}),
		Data: formattest.Data{
			Flat: true, NoUnions: true,
			Types: func(avroType string) bool { return avroType != `"bytes"` },
			Text:  rapid.String().Filter(func(text string) bool { return text != "" }), // which is null
		},
	})
}
