package csv

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestATableReadsAlikeHoweverItWasSaved(t *testing.T) {
	const (
		header = "id,zip,name\n"
		rows   = "1,00420,Zoë\n2,31000,\"河, \"\"流\"\"\"\n3,7,\"two\nlines\"\n"
		clean  = header + rows
		want   = `{'id':1,'zip':'00420','name':'Zoë'} {'id':2,'zip':'31000','name':'河, \'流\''} {'id':3,'zip':'7','name':'two\nlines'}`
	)
	separated := func(text, by string) string { return strings.NewReplacer("河, ", "河, ", ",", by).Replace(text) }
	ended := func(with string) string { return strings.NewReplacer("two\n", "two\n", "\n", with).Replace(clean) }
	var cases []readCase
	for name, content := range map[string]string{
		"clean":                   clean,
		"by Excel":                "\ufeff" + ended("\r\n"),
		"by an old Mac":           ended("\r"),
		"without a last break":    strings.TrimSuffix(clean, "\n"),
		"semicolons":              separated(clean, ";"),
		"bars":                    separated(clean, "|"),
		"Unicode text":            utf16(separated(clean, "\t")),
		"an announced separator":  "\ufeffsep=~\r\n" + separated(clean, "~"),
		"a padded title":          "Customers,,\n,,\n" + clean + ",,\n\n",
		"a bare title":            "Customers\n" + clean,
		"a title with a comma":    "Customers, by zip\n" + clean,
		"that over semicolons":    "Customers, by zip\n\n" + separated(clean, ";"),
		"a title that is a field": "Name\n" + clean,
		"several titles":          "Customers\nExported:,2024-03-01\nBy:,Ann\n\n" + clean,
		"empty rows":              "\n \n" + header + ",,\n\n\"\",\"\",\"\"\n" + rows,
		"padding":                 " id , zip ,name \n" + strings.Replace(rows, ",\"河", " , \"河", 1),
		"trailing separators":     ended(",\n"),
		"an empty first column":   "," + strings.TrimSuffix(ended("\n,"), ","),
		"the header twice":        header + strings.Replace(rows, "3,7", header+"3,7", 1),
	} {
		cases = append(cases,
			readCase{name, nil, content, want, nil},
			readCase{name + ", in a schema", withSchema("id:long zip:string name:string"), content, want, nil})
	}
	runReads(t, cases)
}

func TestTheSeparator(t *testing.T) {
	runReads(t, []readCase{
		{"decimal commas do not outvote semicolons", nil, "a;b\n1,5;2,5\n3,5;4,5\n", `{'a':1.5,'b':2.5} {'a':3.5,'b':4.5}`, nil},
		{"nor without a header", nil, "1,5;2\n3,5;4\n", `{'column_0':1.5,'column_1':2} {'column_0':3.5,'column_1':4}`, nil},
		{"semicolons within values", nil, "id,tags\n1,a;b;c\n2,d;e;f\n", `{'id':1,'tags':'a;b;c'} {'id':2,'tags':'d;e;f'}`, nil},
		{"one column with a semicolon", nil, "note\na\nb;c\n", `{'note':'a'} {'note':'b;c'}`, nil},
		{"one column with several", nil, "note\na\nb;c;d\n", `{'note':'a'} {'note':'b;c;d'}`, nil},
		{"one column of decimal commas", nil, "price\n1,5\n2\n3,25\n", `{'price':1.5} {'price':2} {'price':3.25}`, nil},
		{"two that fit alike", nil, "a,b;c\nd,e;f\n", "", faults(`by "," or by ";"; set the Value Separator`)},
		{"a schema decides between them", withSchema("x:string y:string z:string"), "a, b;c;d", `{'x':'a, b','y':'c','z':'d'}`, nil},
		{"one that is set is kept", props{"Value Separator": ","}, "a;b\nx;y\n", `{'a;b':'x;y'}`, nil},
		{"and not overruled", props{"Value Separator": ","}, "sep=;\na;b\n", "", faults(`line 1 says that the separator is ";"`)},
		{"several characters", props{"Value Separator": "||"}, "a||b\nx|y||\"z||\"\n", `{'a':'x|y','b':'z||'}`, nil},
		{"an escape", props{"Value Separator": `\u0001`}, "a\x01b\nx\x01y", `{'a':'x','b':'y'}`, nil},
		{"a space", props{"Value Separator": " "}, "a b c\nx  \"y z\"", `{'a':'x','b':null,'c':'y z'}`, nil},
	})
}

func TestTheHeader(t *testing.T) {
	const doubt = "the header is either line 1, or line"
	runReads(t, []readCase{
		{"none", nil, "1,a\n2,b\n", `{'column_0':1,'column_1':'a'} {'column_0':2,'column_1':'b'}`, nil},
		{"none, over rows of other widths", nil, "a,1\nb,2,x\nc,3\n", `{'column_0':'a','column_1':1} {'column_0':'c','column_1':3}`, faults("line 2: the row has 3 values")},
		{"years", nil, "land,2020,2021\nDE,1,2\n", `{'land':'DE','2020':1,'2021':2}`, nil},
		{"numbers, if it is set", props{"Treat First Line as Header": true}, "1,2\n3,4\n", `{'1':3,'2':4}`, nil},
		{"alone", nil, "a,b\n", "", nil},
		{"nothing at all", nil, "", "", nil},
		{"gaps and repeats", nil, "a,,a,a_1\n1,2,3,4\n", `{'a':1,'column_1':2,'a_2':3,'a_1':4}`, nil},
		{"with a gap, over words", nil, ",a,b\nx,y,z\nu,v,w\n", `{'column_0':'x','a':'y','b':'z'} {'column_0':'u','a':'v','b':'w'}`, nil},
		{"with a gap, over one column of words", nil, ",a\nx,y\nu,v\n", `{'column_0':'x','a':'y'} {'column_0':'u','a':'v'}`, nil},
		{"repeats, refused", props{"Allow Duplicate Header Names": false}, "a,a\n1,2\n", "", faults(`line 1: the header has "a" twice`)},
		{"all text", props{"Schema Access Strategy": "csv-header-derived"}, "a,b\n1,03/04/2025\n", `{'a':'1','b':'03/04/2025'}`, nil},
		{"a sparse first row is data", nil, "a,b,c\nx,,\nd,e,f\n", `{'a':'x','b':null,'c':null} {'a':'d','b':'e','c':'f'}`, nil},
		{"so is a last row", nil, "a,b\nx,1\nTotal\n", `{'a':'x','b':1} {'a':'Total','b':null}`, nil},
		{"a title, or a column with commas", nil, "name\nSmith, John\nDoe, Jane\n", "", faults(doubt)},
		{"a title over one column", nil, "My list\n\nid\n1\n2\n", "", faults(doubt)},
		{"a title as wide as the table", nil, "Report,March\n\nid,qty\n1,2\n", "", faults(doubt)},
		{"a gap under the header", nil, "id,name\n\n1,a\n2,b\n", `{'id':1,'name':'a'} {'id':2,'name':'b'}`, nil},
		{"a gap under every row", nil, "n\n\nx\n\n1\n", `{'n':'x'} {'n':'1'}`, nil},
		{"a table above a table", nil, "a,b\nx,1\n\nc,d,e\n1,2,3\n4,5,6\n", "", faults(doubt)},
		{"a stray quote makes no title", nil, "\"T\na,b\nx,\"y\"\n\nc,d\n1,2\n", "", faults("if this is not the header, set Starting Row")},
		{"Starting Row decides", props{"Starting Row": 4}, "a,\"b\nx,1\n\nc,d\n1,2\n", `{'c':1,'d':2}`, nil},
		{"also for the title", props{"Starting Row": 1}, "T,\nx,y\n", `{'T':'x','column_1':'y'}`, nil},

		{"by name, in any case and order", withSchema("order_id:long name:string"), "Name,extra, ORDER ID \na,b,1\n", `{'order_id':1,'name':'a'}`, nil},
		{"an exact name first", withSchema("id:long"), "ID,id\n1,2\n", `{'id':2}`, nil},
		{"two near names", withSchema("id:long"), "ID,Id\n1,2\n", "", faults(`both "ID" and "Id" could be the field "id"`)},
		{"a field without a column", withSchema("a:long b:long c:long"), "c,a\n1,2\n", `{'a':2,'b':null,'c':1}`, nil},
		{"by order, without a header", withSchema("a:long b:string"), "1,b\n2\n", `{'a':1,'b':'b'} {'a':2,'b':null}`, nil},
		{"a sparse row above names is kept", withSchema("a:string b:string"), "7,\na,b\n", `{'a':'7','b':null} {'a':'a','b':'b'}`, nil},
		{"a header that is denied", withSchema("a:string", "Skip Header Line", "false"), "a\nx\n", `{'a':'a'} {'a':'x'}`, nil},
		{"other names fail as a row", withSchema("a:long"), "x\n1\n", `{'a':1}`, faults(`line 1: field "a": "x" is not`)},
		{"or as a header", withSchema("a:long", "Skip Header Line", "true"), "x\n1\n", "", faults("set Ignore CSV Header Column Names")},
		{"unless they are ignored", withSchema("b:long a:long", "ignore-csv-header", "true"), "a,b,c\n1,2,3\n", `{'b':1,'a':2}`, nil},
	})
}

func TestDialects(t *testing.T) {
	format := func(name string) props { return props{"CSV Format": name} }
	runReads(t, []readCase{
		{"a backslash is text", nil, "a,b\nC:\\temp\\new,\"D:\\\"\n", `{'a':'C:\\temp\\new','b':'D:\\'}`, nil},
		{"unless it is the escape", props{"Escape Character": `\`}, "a,b\nx\\,y\\t\\q,\"\\\"\"\"\\\\\"\n", `{'a':'x,y\t\\q','b':'\'\'\\'}`, nil},
		{"a quote within a value", nil, "a,b\n5\" pipe,x\n", `{'a':'5\' pipe','b':'x'}`, nil},
		{"another quote", props{"Quote Character": "§"}, "a,b\n§x,§§§,\"\n", `{'a':'x,§','b':'\''}`, nil},
		{"comments", props{"Comment Marker": "#"}, "# \"a\na,b\n#1,2\nx,#\n", `{'a':'x','b':'#'}`, nil},
		{"a null string", props{"Null String": "NULL"}, "a,b,c\nNULL,\"NULL\",\n1,x,y\n", `{'a':null,'b':'NULL','c':null} {'a':1,'b':'x','c':'y'}`, nil},
		{"no trimming", props{"Trim Fields": false}, " a ,b\n x , 1\n", `{'a':' x ','b':1}`, nil},
		{"another row end", props{"Record Separator": "~~"}, "a,b~~x~,y~~z,w\n", `{'a':'x~','b':'y'} {'a':'z','b':'w'}`, nil},
		{"a row of nulls", nil, "a,b\n\"\",\n", `{'a':null,'b':null}`, nil},
		{"windows-1252", props{"Character Set": "windows-1252"}, "a\nZo\xeb\n", `{'a':'Zoë'}`, nil},
		{"a mark overrides it", props{"Character Set": "windows-1252"}, "\ufeffa\nZoë\n", `{'a':'Zoë'}`, nil},
		{"rfc-4180", format("rfc-4180"), "a,b\r\n x ,\"\"\"y\"\"\"\r\n", `{'a':' x ','b':'y'}`, nil},
		{"with its quotes", props{"CSV Format": "rfc-4180", "Trim Double Quote": false}, "a\r\n\"\"\"y\"\"\"\r\n", `{'a':'\'y\''}`, nil},
		{"excel", format("excel"), "a;b\r\nx;\"y\"\r\n", `{'a':'x','b':'y'}`, nil},
		{"tdf", format("tdf"), "a\tb\tc\n x,y \t\t\"z\"\n", `{'a':'x,y','b':null,'c':'z'}`, nil},
		{"mysql", format("mysql"), "a\tb\tc\td\n\\N\t\t\\\\N\t\"x\\\ty\\\n\r\\0\n", `{'a':null,'b':'','c':'\\N','d':'\'x\ty\n\r\u0000'}`, nil},
		{"informix-unload", format("informix-unload"), "a|b|\nx\\|y|1|\n", `{'a':'x|y','b':1}`, nil},
		{"informix-unload-csv", format("informix-unload-csv"), "a,b\nx\\,1\n", `{'a':'x\\','b':1}`, nil},
	})
}

func TestABadRowFailsAlone(t *testing.T) {
	runReads(t, []readCase{
		{"too many values", nil, "a,b\n1,\"x\ny\"\n2,x,y\n3,z,\n", `{'a':1,'b':'x\ny'} {'a':3,'b':'z'}`, faults("line 4: the row has 3 values, but the table has 2")},
		{"text after a quote", nil, "a,b\n1,\"x\"y\n2,z\n", `{'a':2,'b':'z'}`, faults("line 2: text follows a closing quote")},
		{"an escaped quote", nil, "a,b\n1,\"x\\\"y\"\n2,z\n", `{'a':2,'b':'z'}`, faults("set the Escape Character")},
		{"a stray quote", nil, "a,b\n1,\"x\n2,y\n3,\"z\"\n", `{'a':2,'b':'y'} {'a':3,'b':'z'}`, faults("line 2: a quote is not closed")},
		{"a value that is cut off makes no row", nil, "a,b\n1,x\n2,\"one\ntwo", `{'a':1,'b':'x'}`, faults("line 3: a quote is not closed")},
		{"another character set", nil, "a,b\n1,Zo\xeb\n2,x\n", `{'a':2,'b':'x'}`, faults("line 2: the text is not valid UTF-8; set the Character Set")},
		{"too many columns", nil, "a,b\n1,x\n" + strings.Repeat(",", csv.MaxColumns) + "\n", `{'a':1,'b':'x'}`, faults("line 3: the row has more than the limit of 100000 values")},
	})
}

func TestContentThatFailsWhole(t *testing.T) {
	runReads(t, []readCase{
		{"a workbook", nil, "PK\x03\x04abc", "", faults("read it with ExcelReader")},
		{"gzip", nil, "\x1f\x8b\x08", "", faults("decompress it first")},
		{"UTF-16 without a mark", nil, utf16("a,b\n")[2:], "", faults("set the Character Set to UTF-16LE")},
		{"bytes outside the character set", props{"Character Set": "US-ASCII"}, "a\n\xeb\n", "", faults("not valid in the Character Set US-ASCII")},
		{"a malformed header", nil, "a,\xeb\n1,2\n", "", faults("line 1: the text is not valid UTF-8")},
		{"an endless row", props{"Value Separator": ","}, "a\n\"" + strings.Repeat("x", csv.MaxRowBytes), "", faults("line 2: the row is longer than the limit of 16 MB")},
	})
}

func TestABadRowIsKeptSoThatItReadsAgain(t *testing.T) {
	for _, c := range []struct {
		settings      props
		content, kept string
	}{
		{props{}, "\ufeffTitle;\r\n\r\nid; n\r\n1;2\r\n3;x\r\n", "id; n\r\n3;x\r\n"},
		{props{}, "sep=~\nid~n\n1~2\n3~x", "sep=~\nid~n\n3~x"},
		{props{}, "1,2\n3,x\n", "3,x\n"},
		{props{"Starting Row": 3}, "a\nb\nid,n\n3,x\n", "\n\nid,n\n3,x\n"},
		{props{"Character Set": "latin1"}, "id,n,\xe9\n3,x,\xeb\n", "id,n,\xe9\n3,x,\xeb\n"},
		{props{"Character Set": "latin1"}, "\ufeffid,n,河\n3,x,\n", "\ufeffid,n,河\n3,x,\n"},
	} {
		got := formattest.Read(reader(t, withSchema("id:long n:long"), c.settings), formattest.InMemory(c.content))
		if len(got.Bad) != 1 || string(got.Bad[0].Content) != c.kept {
			t.Fatalf("%q gave %v, want the content %q", c.content, got, c.kept)
		}
		again := formattest.ReadAll(t, reader(t, withSchema("id:long n:string"), c.settings), c.kept)
		if shown := formattest.Show(again...); shown != `{"id":3,"n":"x"}` {
			t.Errorf("%q reads as %s", c.kept, shown)
		}
	}
}

type attributes map[string]string

func (a attributes) Lookup(name string) (string, bool) {
	value, ok := a[name]
	return value, ok
}

func TestEmptyContentNeedsNoSchema(t *testing.T) {
	byAttribute := props{"Schema Access Strategy": "schema-text-property"}
	runReads(t, []readCase{{"empty", byAttribute, "", "", nil}, {"not empty", byAttribute, "a\n", "", faults("there is no schema")}})
}

func TestMarksFromAttributes(t *testing.T) {
	service := reader(t, props{"Value Separator": "${separator}", "Quote Character": "${quote}"})
	read := func(a attributes) formattest.Outcome {
		return formattest.Read(service, record.Input{Attributes: a, Data: []byte("a\tb\n~x\t~\ty\n")})
	}
	readCase{want: `{'a':'x','b':'y'}`}.check(t, read(attributes{"separator": `\t`, "quote": "~"}))
	readCase{want: `{'a':'x','b':'y'}`}.check(t, read(attributes{"quote": "~"}))
	readCase{faults: faults("the Quote Character must be one character")}.check(t, read(attributes{"quote": "~~"}))
}

func TestSettingsAreRefusedOrWarnedOfByName(t *testing.T) {
	for want, settings := range map[string]props{
		"must be one character":                    {"Comment Marker": "//"},
		"Value Separator and the Quote Character":  {"Value Separator": `"`},
		"Value Separator and the Record Separator": {"Value Separator": "|", "Record Separator": "|"},
		"Value Separator cannot be a line break":   {"Value Separator": `\n`},
		`must be \t for a tab`:                     {"Value Separator": "TAB"},
		"Weir has one parser":                      {"csv-reader-csv-parser": "jackson-csv"},
		"is taken to be true":                      {"Skip Header Line": false},
		"since infer-schema gets its names":        {"ignore-csv-header": true},
		`unless "CSV Format" is custom`:            {"CSV Format": "excel", "Value Separator": ";"},
	} {
		warnings, err := sdktest.Check(sdk.Service[CSVReader](), settings)
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		if got := strings.Join(warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("%v gave %q, want %q", settings, got, want)
		}
	}
}
