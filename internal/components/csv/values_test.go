package csv

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

// column makes a case of the values of one column, with | between them both in the content and in the result.
func column(settings props, values, want string, faults ...string) readCase {
	c := readCase{name: values, settings: settings, content: "v,k\n", faults: faults}
	for value := range strings.SplitSeq(values, "|") {
		c.content += `"` + value + "\",k\n"
	}
	var records []string
	for value := range strings.SplitSeq(want, "|") {
		if value != "" {
			records = append(records, `{'v':`+value+`,'k':'k'}`)
		}
	}
	c.want = strings.Join(records, " ")
	return c
}

func asText(settings props, values string) readCase {
	return column(settings, values, "'"+strings.ReplaceAll(values, "|", "'|'")+"'")
}

func TestInferredNumbers(t *testing.T) {
	runReads(t, []readCase{
		column(nil, "1||-2|9223372036854775807", "1|null|-2|9223372036854775807"),
		column(nil, "1|1.50|123456789012345678901234567890", "1|1.50|123456789012345678901234567890"),
		column(nil, ".5|1.2E+11|1e-7|\u22123", "0.5|1.2E+11|1e-7|-3"),
		column(nil, "１２．５", "12.5"),
		column(nil, "1.234|5", "1.234|5"),
		column(nil, "1,234|1,234.50|12,34,567", "1234|1234.50|1234567"),
		column(nil, "1,234|1,234,567", "1234|1234567"),
		column(nil, "1.234|1,234|1.234,50|1.234.567", "1234|1.234|1234.50|1234567"),
		column(nil, "1 234|1\u00a0234,5|(2,50)|3,5-", "1234|1234.5|-2.50|-3.5"),
		column(nil, "1'234.5|1’000", "1234.5|1000"),
		column(nil, "1,234|5", "5", `line 2: field "v": "1,234" is ambiguous: it is 1234 if the Decimal Separator is "." and 1.234 if it is ","`),
		column(props{"Decimal Separator": "."}, "1,234|1.234", "1234|1.234"),
		column(props{"Decimal Separator": ","}, "1,234|1.234", "1.234|1234"),
		{"a point among semicolons", nil, "v;k\n1.234;k\n", "", faults("is ambiguous")},
		{"unless the column shows it", nil, "v;k\n1.234;k\n0.125;k\n", `{'v':1.234,'k':'k'} {'v':0.125,'k':'k'}`, nil},
		{"a point beside decimal commas", nil, "v\tk\n1.234\t2,5\n", "", faults("is ambiguous")},
		column(nil, "TRUE|false", "true|false"),

		asText(nil, "1.5|2,5"),
		asText(nil, "1|true"),
		asText(nil, "1|N/A"),
		asText(nil, "+4915112345678"),
		asText(nil, "555 123 456"),
		asText(nil, "192.168.100.200"),
		asText(nil, "1,2,3"),
		asText(nil, "12E3"),
		asText(nil, "$5.00"),
		asText(nil, "12%"),
		asText(nil, "(12)"),
		asText(nil, "1e999999999"),
		asText(props{"Decimal Separator": ","}, "1.5"),
		asText(props{"Infer Other Spellings": false}, "1,234"),
		column(props{"Infer Other Spellings": false}, "1.234|1.0E5", "1.234|1.0E5"),
		{"nor in doubt then", props{"Infer Other Spellings": false}, "v;k\n1.234;k\n", `{'v':1.234,'k':'k'}`, nil},
	})
}

func TestInferredTimes(t *testing.T) {
	const march = "'2024-03-01'"
	runReads(t, []readCase{
		column(nil, "2024-03-01|2024/3/1|2024年3月1日|1.3.2024|01-Mar-2024|Friday, March 1st, 2024", strings.Repeat(march+"|", 6)),
		column(nil, "03/01/2024|12/31/2024", march+"|'2024-12-31'"),
		column(nil, "01/03/2024|31/12/2024", march+"|'2024-12-31'"),
		column(nil, "03/04/2025|03/03/2025", "'2025-03-03'",
			`"03/04/2025" is ambiguous: it is 2025-03-04 if the month comes first and 2025-04-03 if the day does; set Date Format`),
		column(nil, "3/4/2025 10:00", "", "set Timestamp Format"),
		column(nil, "3/15/24", "", "its year has two digits; set Date Format"),
		column(nil, "2024-03-01|2024-03-01 12:00:00.5|3/13/2024 12:05 AM", "'2024-03-01T00:00:00'|'2024-03-01T12:00:00.5'|'2024-03-13T00:05:00'"),
		column(nil, "2024-03-01T12:00:00.123456789Z|2024-03-01 12:00:00+00", "'2024-03-01T12:00:00.123456789Z'|'2024-03-01T12:00:00Z'"),
		column(nil, "09:30:00|1:05 PM", "'09:30:00'|'13:05:00'"),
		column(props{"Date Format": "dd/MM/yy"}, "01/03/24|2024-03-01", march+"|"+march),
		column(props{"Date Format": "yyyyMMdd"}, "20240301", march),
		column(props{"Date Format": "yyyyMMdd"}, "20240301|7|20240302", "20240301|7|20240302"),

		asText(nil, "13/01/2024|01/13/2024"),
		asText(nil, "2024-03-01|2024-02-30"),
		asText(nil, "2024-03-01T12:00:00+02:00"),
		asText(nil, "10:30"),
		asText(nil, "1.2.10|2024.1.2"),
		asText(nil, "May 2024"),
		asText(props{"Date Format": "dd/MM/yyyy"}, "03/25/2024"),
		asText(props{"Infer Other Spellings": false}, "03/04/2025"),
	})
}

func TestValuesInAGivenSchema(t *testing.T) {
	of := func(kind string, more ...string) props { return withSchema("v:"+kind+" k:string", more...) }
	runReads(t, []readCase{
		column(of("int"), "007|+1|42.0|1 000|(5)|4x|1.5|3000000000", "7|1|42|1000|-5", `"4x" is not`, "1.5 does not fit", "3000000000 does not fit"),
		column(of("int"), "1,234|7", "7", "Decimal Separator"),
		column(of("int"), "1,234|junk|1,234,567", "1234|1234567", "make it the Null String"),
		column(of("decimal"), "$1,234.50|-€5|12%", "1234.500|-5.000", `"12%" is not`),
		column(of("decimal"), "1.234|2,5", "1234.000|2.500"),
		column(of("decimal"), "1.5|1.234|2,5", "1.500|2.500", "is ambiguous"),
		column(of("decimal", "Decimal Separator", ","), "1.5", "", `with the Decimal Separator ","`),
		column(of("double"), "1,5|1e3|NaN", "1.5|1000.0|'NaN'"),
		column(of("boolean"), "yes|N|1|False|maybe", "true|false|true|false", `"maybe" is not a boolean`),
		column(of("either"), "7|007|1.5", "7|'007'|'1.5'"),
		column(of("date"), "04/03/2025|20250304|25/12/2025|2025-02-30|45352", "'2025-03-04'|'2025-03-04'|'2025-12-25'", "2025-02-30", "45352"),
		column(of("date"), "03/04/2025", "", "set Date Format"),
		column(of("date", "Date Format", "MM/dd/yyyy"), "03/04/2025|25/12/2025", "'2025-03-04'", `in the Date Format "MM/dd/yyyy"`),
		column(of("instant"), "2024-03-01 12:00:00 +0200|1709294400000", "'2024-03-01T10:00:00Z'|'2024-03-01T12:00:00Z'"),
		column(of("local", "Date Format", "dd/MM/yyyy"), "01/03/2024", "'2024-03-01T00:00:00'"),
		column(of("time"), "10:30|2:00:01 pm|25:00", "'10:30:00'|'14:00:01'", "25:00"),
	})
}

func TestTheEvidenceMayComeAnywhere(t *testing.T) {
	content := "day,n\n" + strings.Repeat("03/04/2025,\"1,234\"\n", 20_000) + "13/04/2025,\"0,5\"\n"
	for _, settings := range []props{{}, withSchema("day:date n:decimal")} {
		got := formattest.Read(reader(t, settings), formattest.Streamed(content))
		if got.Reasons() != "" || formattest.Show(got.Records[0]) != `{"day":"2025-04-03","n":1.234}` {
			t.Errorf("got %s%.200s", formattest.Show(got.Records[:min(len(got.Records), 1)]...), got.Reasons())
		}
	}
}

func TestTheInferredSchemaHasRoomForEveryValue(t *testing.T) {
	service := reader(t)
	records := formattest.ReadAll(t, service, "a,b,c\n1,123.4,\n2,0.125,\n")
	want := []record.Type{{Kind: record.KindInt, Precision: 64}, {Kind: record.KindDecimal, Precision: 6, Scale: 3}, {Kind: record.KindString}}
	for i, field := range records[0].Schema.Fields {
		if field.Type.Kind != want[i].Kind || field.Type.Precision != want[i].Precision || field.Type.Scale != want[i].Scale ||
			!convert.Fits(records[1].Values[i], &field.Type) {
			t.Errorf("%s is %+v, want %+v", field.Name, field.Type, want[i])
		}
	}
	if again := formattest.ReadAll(t, service, "a,b,c\n5,999.999,x\n"); again[0].Schema != records[0].Schema {
		t.Error("tables of one shape do not share their schema")
	}
}
