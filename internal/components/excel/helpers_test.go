package excel

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func reader(t testing.TB, settings ...sdktest.Setting) *ExcelReader {
	return formattest.Service[ExcelReader](t, settings...)
}

func sample(t testing.TB, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func withSchema(fields string) props {
	return props{"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"row","fields":[` + fields + `]}`}
}

// want wants records, as JSON with ' for ", and one reason that holds each of the faults.
func want(t *testing.T, service *ExcelReader, content, records string, faults ...string) (got formattest.Outcome) {
	t.Helper()
	for _, in := range []record.Input{formattest.InMemory(content), formattest.Streamed(content)} {
		got = formattest.Read(service, in)
		if shown := formattest.Show(got.Records...); shown != strings.ReplaceAll(records, "'", `"`) {
			t.Fatalf("got  %.1000s\nwant %.1000s\n%s", shown, records, got.Reasons())
		}
		reasons := strings.FieldsFunc(got.Reasons(), func(r rune) bool { return r == '\n' })
		for i := range max(len(reasons), len(faults)) {
			if len(reasons) != len(faults) || !strings.Contains(reasons[i], faults[i]) {
				t.Fatalf("got the reasons %q, want %q", reasons, faults)
			}
		}
	}
	return got
}

// The styles of a test's workbook.
const (
	asDate = iota + 1
	asTime
	asBoth
	asCustom
)

// book is a workbook as the XML of its parts. Its sheets are called S1, S2 and so on.
type book struct {
	sheets  []string
	strings string
	format  string // of the style asCustom
	stored  bool
}

func (b book) String() string {
	var content strings.Builder
	zipped := b.start(&content, len(b.sheets))
	for i, rows := range b.sheets {
		_, _ = io.WriteString(b.part(zipped, fmt.Sprintf("xl/%d.xml", i+1)), "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
	}
	_ = zipped.Close()
	return content.String()
}

func (b book) part(zipped *zip.Writer, name string) io.Writer {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	if b.stored {
		header.Method = zip.Store
	}
	w, _ := zipped.CreateHeader(header)
	return w
}

// start writes all but the sheets.
func (b book) start(to io.Writer, sheets int) *zip.Writer {
	var list, links strings.Builder
	for i := 1; i <= sheets; i++ {
		fmt.Fprintf(&list, `<sheet name="S%d" r:id="%[1]d"/>`, i)
		fmt.Fprintf(&links, `<Relationship Id="%d" Type="/worksheet" Target="/xl/%[1]d.xml"/>`, i)
	}
	zipped := zip.NewWriter(to)
	for _, part := range [][2]string{
		{"_rels/.rels", `<Relationship Type="/officeDocument" Target="xl/book.xml"/>`},
		{"xl/book.xml", list.String()},
		{"xl/_rels/book.xml.rels", links.String() + `<Relationship Id="y" Type="/styles" Target="y.xml"/><Relationship Id="s" Type="/sharedStrings" Target="s.xml"/>`},
		{"xl/s.xml", b.strings},
		{"xl/y.xml", `<numFmts><numFmt numFmtId="164" formatCode='` + b.format + `'/></numFmts><cellXfs><xf/>` +
			`<xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs>`},
	} {
		_, _ = io.WriteString(b.part(zipped, part[0]), "<part>"+part[1]+"</part>")
	}
	return zipped
}

func sheet(rows ...string) string { return book{sheets: []string{strings.Join(rows, "")}}.String() }

// row takes a cell as its XML, or else as a number if it starts with a digit, or else as text.
func row(cells ...string) string {
	for i, c := range cells {
		switch {
		case c == "":
			cells[i] = "<c/>"
		case c[0] >= '0' && c[0] <= '9':
			cells[i] = number(c, 0)
		case c[0] != '<':
			cells[i] = text(c)
		}
	}
	return "<row>" + strings.Join(cells, "") + "</row>"
}

func text(s string) string              { return `<c t="inlineStr"><is><t>` + s + `</t></is></c>` }
func number(s string, style int) string { return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, s) }
