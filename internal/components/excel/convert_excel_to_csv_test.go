package excel

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func converter(t *testing.T, settings ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[ConvertExcelToCSVProcessor](), settings...)
}

func TestEachSheetBecomesAFlowFile(t *testing.T) {
	workbook := book{sheets: []string{row("id", "note") + row("1", `a, "b"`), "", row("x")}}.String()
	result := converter(t).Put(workbook, "filename", "q1.final.xlsx").Run().Want("success", "id,note\n1,\"a, \"\"b\"\"\"\n", "", "x\n").Want("original", workbook)
	for name, want := range map[string]string{
		"filename": "q1.final_S1.csv", "sheetname": "S1", "numrows": "2", "sourcefilename": "q1.final.xlsx", "mime.type": "text/csv",
	} {
		if got := result.Files("success")[0].Attributes[name]; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}

	chosen := converter(t, props{"Sheets to Extract": "s3, Totals"})
	if chosen.Put(workbook).Run().Want("success", "x\n"); !strings.Contains(chosen.Log(), "Totals") {
		t.Errorf("the log is %q", chosen.Log())
	}
}

func TestWhichCellsAreWritten(t *testing.T) {
	table := sheet(`<row><c r="B1" t="inlineStr"><is><t>Title</t></is></c></row>`, row(""), row("", "a", "b", "c"), row("", "1", "", "3", "4"), row("", "5"))
	for want, settings := range map[string]props{
		"Title,,,\na,b,c,\n1,,3,4\n5,,,\n":     {},
		"Title\na\n1\n5\n":                     {"Columns From": "first row"},
		"a,c,\n1,3,4\n5,,\n":                   {"Number of Rows to Skip": 2, "Columns To Skip": "3"},
		"1;-;3;4\n5;-;-;-\n":                   {"Number of Rows to Skip": 1, "Include Header Line": false, "Value Separator": ";", "Null String": "-"},
		"\"1\",,\"3\",\"4\",\r\n\"5\",,,,\r\n": {"Number of Rows to Skip": 3, "Quote Mode": "ALL", "Record Separator": `\r\n`, "Include Trailing Delimiter": true},
	} {
		converter(t, settings).Put(table).Run().Want("success", want)
	}
}

func TestValuesAsStoredAndAsShown(t *testing.T) {
	table := book{format: "#,##0.00", sheets: []string{row(
		number("45352.5", asDate), number("45352.5", asBoth), number("1234.4559999999999", asCustom), "0.10000000000000001",
		`<c t="b"><v>1</v></c>`, `<c t="e"><v>#N/A</v></c>`, number("-5", 0), "=1+1",
	)}}.String()
	for want, settings := range map[string]props{
		"45352.5,45352.5,1234.4559999999999,0.10000000000000001,TRUE,\"#N/A\",-5,=1+1\n": {},
		"3/1/24,3/1/24 12:00,1\\,234.46,0.1,1,#N/A,-5,=1+1\n":                            {"Format Cell Values": true, "Format Booleans": false, "Quote Mode": "NONE"},
		"3/1/24,3/1/24 12:00,\"1,234.46\",0.1,TRUE,\"#N/A\",-5,'=1+1\r\n":                {"Format Cell Values": true, "CSV Format": "excel"},
	} {
		converter(t, settings).Put(table).Run().Want("success", want)
	}
}

func TestNoKindOfCellBecomesAFormula(t *testing.T) {
	r := converter(t, props{"Format Cell Values": true, "Escape Formulas": true})
	for format, want := range map[string]string{`$0.00`: "-$5.00", `"SUM(A1)+"0`: "'-SUM(A1)+5", `0;"=A"0`: "'=A5"} {
		r.Put(book{format: format, sheets: []string{row(number("-5", asCustom))}}.String()).Run().Want("success", want+"\n")
	}
	r.Put(sheet(row(`<c t="e"><v>=A1</v></c>`, number("@A1", 0)))).Run().Want("success", "'=A1,'@A1\n")
}

func TestTheCalendarAndTheKindOfFileDoNotChangeWhatIsShown(t *testing.T) {
	shown := func(name string) string {
		csv := converter(t, props{"Format Cell Values": true}).Put(sample(t, name)).Run().Files("success")[0].Content
		return csv[strings.Index(csv, "id,"):] // some have a title
	}
	want := shown("xlsxwriter.xlsx")
	for _, name := range []string{"xlsxwriter-1904.xlsx", "xlwt.xls"} {
		if got := shown(name); got != want || !strings.Contains(got, "2024") {
			t.Errorf("%s shows\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestASmallWorkbookCannotFillTheDisk(t *testing.T) {
	testserver.Slow(t)
	sheet := strings.Repeat(row(`<c t="s"><v>0</v></c>`), 5000)
	workbook := book{strings: "<si><t>" + strings.Repeat("a", 30_000) + "</t></si>", sheets: []string{sheet, sheet}}.String()
	if reason := converter(t).Put(workbook).Run().Want("success").One("failure").Reason; !strings.Contains(reason, "limit of 256 MB") {
		t.Errorf("it failed because %s", reason)
	}
}

func TestAWorkbookFailsWhole(t *testing.T) {
	for content, reason := range map[string]string{
		"id,name\n": "not an Excel workbook",
		book{sheets: []string{row("a"), row("a", "<c><f>1+1</f></c>")}}.String(): `"S2": row 1, column 2: the cell's formula has no saved result`,
	} {
		failed := converter(t).Put(content).Run().Want("success").One("failure")
		if failed.Content != content || !strings.Contains(failed.Reason, reason) || failed.Attributes[attrError] != failed.Reason {
			t.Errorf("it failed because %s, with %v", failed.Reason, failed.Attributes)
		}
	}
}
