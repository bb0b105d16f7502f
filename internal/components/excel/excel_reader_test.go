package excel

import (
	"archive/zip"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/excel"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const orders = `{'id':1,'zip':'00420','code':'00420','name':'Zoë','price':0.1,'day':'2024-03-01','at':'2024-03-01T12:00:00',` +
	`'clock':'09:30:15','span':'36:00:00','flag':true} ` +
	`{'id':2,'zip':'31000','code':'31000','name':'河\r\n_x000D_ <&>','price':1234.56,'day':'1999-12-31','at':'2024-03-10T02:30:00.123',` +
	`'clock':null,'span':null,'flag':false}`

func TestWorkbooksOfOtherProgramsReadAlike(t *testing.T) {
	service := reader(t, props{"Required Sheets": "orders", "Protection Type": "PASSWORD", "Password": "pässword"})
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx", "xlsxwriter-1904.xlsx", "agile.xlsx", "standard.xlsx"} {
		t.Run(name, func(t *testing.T) { want(t, service, sample(t, name), orders) })
	}
	want(t, reader(t), sample(t, "xlsxwriter.xlsx"), orders)
}

type oneSchema struct{}

func (oneSchema) Schema(context.Context, record.SchemaID) (*record.Schema, error) {
	return &record.Schema{Name: "r", Fields: []record.Field{{Name: "answer", Type: record.Type{Kind: record.KindInt}, Nullable: true}}}, nil
}

func TestAWorkbookMayStandBehindAReference(t *testing.T) {
	framed := props{"Schema Access Strategy": "confluent-encoded", "Schema Registry": new(oneSchema)}
	content := "\x00\x00\x00\x00\x01" + sample(t, "formulas.xlsx")
	want(t, reader(t, framed), content, `{'answer':42}`, "#DIV/0!")
	failed := formattest.Read(reader(t, framed), formattest.InMemory(content)).Bad[0].Content
	want(t, reader(t, framed, props{"Error Cells": "null"}), string(failed), `{'answer':null}`)
}

func TestXLS(t *testing.T) {
	content := sample(t, "xlwt.xls")
	long := ` {'a':'` + strings.Repeat("x", 9000) + `','b':'` + strings.Repeat("河", 4200) + `','c':-7,'d':2.25}`
	// xlwt writes no fraction of a second.
	want(t, reader(t), content, strings.Replace(orders, ".123", "", 1)+long, `row 3 of sheet "Long": field "a": the cell shows the error "#DIV/0!"`)
	want(t, reader(t, props{"Input File Type": "XLSX"}), content, "", "the Input File Type is XLSX")
	want(t, reader(t), content[:len(content)/2], "", "cut short or damaged")
}

func TestPasswords(t *testing.T) {
	for _, name := range []string{"agile.xlsx", "standard.xlsx"} {
		want(t, reader(t), sample(t, name), "", "set the Protection Type to PASSWORD")
		want(t, reader(t, props{"Protection Type": "PASSWORD", "Password": "other"}), sample(t, name), "", "the Password does not open")
	}
}

func TestF5ExcelDatesAndFormulas(t *testing.T) {
	result := sdktest.Start(t, sdk.Transform[records.ConvertRecord](), props{
		"Record Reader": sdktest.Service(sdk.Service[ExcelReader]()),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), props{"Timestamp Format": "yyyy-MM-dd HH:mm:ss"}),
	}).Put(sample(t, "formulas.xlsx")).Run().Want("success", `[{"when":"2024-03-01 12:00:00","answer":42,"sum":0.3,"word":"ab","test":true}]`)

	failed := result.One("failure").Content
	want(t, reader(t), failed, "", `field "answer": the cell shows the error "#DIV/0!"; set Error Cells`)
	want(t, reader(t, props{"Error Cells": "null"}), failed, `{'when':null,'answer':null,'sum':null,'word':'c','test':null}`)
}

func TestI1CodesThatLookLikeNumbers(t *testing.T) {
	want(t, reader(t), sheet(row("zip"), row("31000"), row(text("00420")), row("7")), `{'zip':'31000'} {'zip':'00420'} {'zip':'7'}`)
	want(t, reader(t), sheet(row("zip"), row(text("31000"))), `{'zip':'31000'}`)
}

func TestI2TheShapeChangesAfterTheSample(t *testing.T) {
	const count = 30_000
	content := sheet(row("a", "b"), strings.Repeat(row("1", "1"), count), row("1.5", text("007")), row("", "2", "9"))
	got := formattest.Read(reader(t), formattest.Streamed(content))
	const last = `{"a":1,"b":"1","column_2":null} {"a":1.5,"b":"007","column_2":null} {"a":null,"b":"2","column_2":9}`
	if got.Reasons() != "" || formattest.Show(got.Records[count-1:]...) != last {
		t.Errorf("got %s%s", formattest.Show(got.Records[count-1:]...), got.Reasons())
	}
}

func TestCells(t *testing.T) {
	service := reader(t, props{"Schema Access Strategy": "infer-schema"})
	for _, c := range []struct{ cell, format, want, fault string }{
		{cell: "0.10000000000000001", want: "0.1"},
		{cell: "3.1415926535897931", want: "3.141592653589793"},
		{cell: "9007199254740993", want: "9007199254740993"},
		{cell: "1.2345678901234501E+20", want: "123456789012345010000"},
		{cell: "1E-7", want: "0.0000001"},
		{cell: "42.0", want: "42"},
		{cell: number("x", 0), fault: "marked as a number"},
		{cell: `<c><f>2*21</f><v/></c>`, fault: "no saved result"},
		{cell: `<c t="d"><v>2024-03-01T12:00:00</v></c>`, want: "'2024-03-01T12:00:00'"},
		{cell: `<x:c t="s"><x:v>0</x:v></x:c>`, want: "'東京😀'"},
		{cell: `<c t="s"><v>1</v></c>`, fault: "shared string 1, and there are 1"},
		{cell: number("1", asDate), want: "'1900-01-01'"},
		{cell: number("59", asDate), want: "'1900-02-28'"},
		{cell: number("60", asDate), fault: "day 60 is none"},
		{cell: number("61", asDate), want: "'1900-03-01'"},
		{cell: number("2958465", asDate), want: "'9999-12-31'"},
		{cell: number("20240301", asDate), fault: "none in Excel's calendar"},
		{cell: number("-1", asDate), fault: "none in Excel's calendar"},
		{cell: number("45352", asBoth), want: "'2024-03-01T00:00:00'"},
		{cell: number("45352.9999999999", asDate), want: "'2024-03-02'"},
		{cell: number("0", asTime), want: "'00:00:00'"},
		{cell: number("45352.25", asTime), want: "'2024-03-01T06:00:00'"},
		{number("45352", asCustom), `[$-409]mmmm\ d\,\ yyyy;@`, "'2024-03-01'", ""},
		{number("45352", asCustom), `mmm`, "'2024-03-01'", ""},
		{number("0.001", asCustom), `mm:ss.0`, "'00:01:26.4'", ""},
		{number("45352", asCustom), `[Red]0.0\d_m"yd"`, "45352", ""},
		{number("45352", asCustom), `General" days"`, "45352", ""},
		{number("0.125", asCustom), `0.0%`, "0.125", ""},
		{number("12345678", asCustom), `000\-00\-0000`, "'012-34-5678'", ""},
		{number("5", asCustom), `00" kg"`, "5", ""},
	} {
		t.Run(c.cell+c.format, func(t *testing.T) {
			const shared = `<si><r><t>東</t></r><r><rPr><b/></rPr><t>京_xD83D__xDE00_</t></r><rPh><t>トウキョウ</t></rPh></si>`
			content := book{sheets: []string{row(c.cell)}, format: c.format, strings: shared, stored: true}.String()
			if c.fault == "" {
				want(t, service, content, `{'column_0':`+c.want+`}`)
			} else if got := want(t, service, content, "", c.fault); got.Bad != nil && c.fault != "marked as a number" {
				want(t, service, string(got.Bad[0].Content), "", c.fault)
			}
		})
	}
}

func TestNumbersAndDatesThatWereTypedAsText(t *testing.T) {
	content := sheet(row("n", "day"), row("1.5", number("45352", asDate)), row(text("1.234,5"), text("31.12.2024")))
	want(t, reader(t), content, `{'n':1.5,'day':'2024-03-01'} {'n':1234.5,'day':'2024-12-31'}`)
	content = sheet(row("n", "day"), row(text("0,5"), text("1 Mar 2024")))
	want(t, reader(t), content, `{'n':0.5,'day':'2024-03-01'}`)
	want(t, reader(t, props{"Infer Other Spellings": false}), content, `{'n':'0,5','day':'1 Mar 2024'}`)
	content = sheet(row("n"), row("1.5"), row(text("1,234")))
	want(t, reader(t), content, `{'n':1.5}`, "Decimal Separator")
	want(t, reader(t, props{"Decimal Separator": ","}), content, `{'n':1.5} {'n':1.234}`)
	want(t, reader(t, props{"Date Format": "MM/dd/yyyy"}), sheet(row("day"), row(text("03/04/2025"))), `{'day':'2025-03-04'}`)
}

func TestAGivenSchema(t *testing.T) {
	service := reader(t, withSchema(`{"name":"order_id","type":"int"}, {"name":"day","type":{"type":"int","logicalType":"date"}}`))
	day, broken := number("45352", asDate), `<c t="e"><v>#N/A</v></c>`
	want(t, service, sheet(row("Orders"), row("Day", "other", "Order ID"), row(day, broken, "1")), `{'order_id':1,'day':'2024-03-01'}`)
	want(t, service, sheet(row("1", day, "more"), row("2", "45352"), row(day), row("1.5")), `{'order_id':1,'day':'2024-03-01'}`,
		`row 2 of sheet "S1": field "day": 45352 is not a date; format the cell as one`, "is formatted as a date", "1.5 does not fit")
}

func TestSheets(t *testing.T) {
	content := book{sheets: []string{row("a", "b") + row("1", "x"), "", row("Title") + row("b", "a", "c") + row("y", "2.5", "z")}}.String()
	const first, third = `{'a':1,'b':'x'}`, `{'b':'y','a':2.5,'c':'z'}`
	got := want(t, reader(t), content, first+" "+third)
	want(t, reader(t, props{"Required Sheets": "S3, S1"}), content, third+" "+first)
	want(t, reader(t, props{"Required Sheets": "S4"}), content, "", `name "S4", but the workbook has "S1", "S2", "S3"`)
	want(t, reader(t, props{"Required Sheets": "${sheet}"}), content, "", "name no sheet for this FlowFile")

	all, err := reader(t).NewReader(t.Context(), formattest.InMemory(content))
	if err != nil {
		t.Fatal(err)
	}
	if schema, err := all.Schema(); err != nil || !convert.RecordFits(&got.Records[0], schema) || !convert.RecordFits(&got.Records[1], schema) {
		t.Errorf("the schema is %+v, %v", schema, err)
	}
	if r, err := all.Next(); err != nil || formattest.Show(r) != formattest.Show(got.Records[0]) {
		t.Errorf("after the schema came %v, %v", r, err)
	}
}

func TestStartingRow(t *testing.T) {
	content := book{sheets: []string{"", row("a", "b") + row("x", "1") + row() + row("c", "d", "e") + row("1", "2", "3") + row("4", `<c t="e"><v>#REF!</v></c>`, "6")}}.String()
	want(t, reader(t), content, "", `the header is either row 1 of sheet "S2", or row 4`)

	service := reader(t, props{"Starting Row": 4, "Required Sheets": "S1,S2"})
	got := want(t, service, content, `{'c':1,'d':2,'e':3}`, "#REF!")
	want(t, service, string(got.Bad[0].Content), "", `row 5 of sheet "S2": field "d"`)
	if _, err := sdktest.Check(sdk.Service[ExcelReader](), props{"Starting Row": 0}); err == nil || !strings.Contains(err.Error(), "from 1 to") {
		t.Errorf("row 0 gave %v", err)
	}
}

// claiming returns a workbook in which a part claims to unpack to size bytes.
func claiming(part string, size uint64) string {
	var content strings.Builder
	b := book{stored: true}
	zipped := b.start(&content, 1)
	b.part(zipped, "xl/1.xml")
	w, _ := zipped.CreateRaw(&zip.FileHeader{Name: part, CompressedSize64: 100, UncompressedSize64: size})
	_, _ = fmt.Fprintf(w, "%100s", "<worksheet></worksheet>")
	_ = zipped.Close()
	return content.String()
}

func TestContentThatFailsWhole(t *testing.T) {
	service, good := reader(t), book{sheets: []string{row("a") + row("1")}, stored: true}.String()
	for fault, content := range map[string]string{
		"read it with CSVReader":            "a,b\n1,2\n",
		"cut short or damaged":              good[:len(good)-1],
		"checksum error":                    strings.Replace(good, "<v>1", "<v>2", 1),
		"row 1 comes after row 2":           sheet(`<row r="2"><c><v>1</v></c></row><row r="1"><c><v>1</v></c></row>`),
		"limit of 16384 columns":            sheet(`<row><c r="XFE1"><v>1</v></c></row>`),
		"invalid character entity":          sheet(`<!DOCTYPE x [<!ENTITY e SYSTEM "file:///nowhere">]>`, row("&e;")),
		"200 times the workbook's size":     claiming("xl/1.xml", excel.MaxPartBytes+1),
		`"xl/s.xml" unpacks to more than`:   claiming("xl/s.xml", excel.MaxStringsBytes+1),
		"not a valid zip file":              claiming("xl/1.xml", 10),
		"is larger than the limit of 16 MB": book{strings: "<si><t>" + strings.Repeat("x", 30_000) + "</t></si>", sheets: []string{row(strings.Repeat(`<c t="s"><v>0</v></c>`, 600))}}.String(),
	} {
		t.Run(fault, func(t *testing.T) { want(t, service, content, "", fault) })
	}
}

func TestAnEndlessTextIsRefused(t *testing.T) {
	content := book{sheets: []string{row(strings.Repeat("x", excel.MaxRowBytes+1<<20))}, stored: true}.String()
	if got := formattest.Read(reader(t), formattest.InMemory(content)); !strings.Contains(got.Reasons(), "limit of 16 MB") {
		t.Errorf("got %.200s", got.Reasons())
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"xlwt.xls", "standard.xlsx", "xlsxwriter.xlsx"} {
		f.Add(sample(f, name), "", "")
	}
	f.Add("", row("a", "b")+row(number("45352.5", asCustom), `<c r="B2" t="s"><f>A1</f><v>0</v></c>`), `[h]:mm "x";0`)
	service := reader(f)
	f.Fuzz(func(t *testing.T, content, rows, format string) {
		if content == "" { // a checksum would turn away nearly every change to a whole file
			content = book{sheets: []string{rows}, format: format, strings: "<si><t>a</t></si>", stored: true}.String()
		}
		for _, r := range formattest.Read(service, formattest.InMemory(content)).Records {
			for i, v := range r.Values {
				if !convert.Fits(v, &r.Schema.Fields[i].Type) {
					t.Fatalf("%s does not fit %+v", convert.Describe(v), r.Schema.Fields[i].Type)
				}
			}
		}
	})
}
