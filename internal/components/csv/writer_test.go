package csv

import (
	"errors"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
)

func fromJSON(t *testing.T, text string) []record.Record {
	return formattest.ReadAll(t, formattest.Service[records.JsonTreeReader](t), text)
}

func TestWriting(t *testing.T) {
	const (
		mixed    = `{"n":1.50,"t":"a,\"b\"","e":"","z":null}`
		formulas = `{"=a":"=1+1","b":" @x","c":"-5","d":-5,"e":"-A1","f":"+49","g":"\tx","h":"x;=1"}`
	)
	for _, c := range []struct {
		name     string
		settings props
		json     string
		want     string
	}{
		{"minimal", nil, mixed, "n,t,e,z\n1.50,\"a,\"\"b\"\"\",,\n"},
		{"all", props{"Quote Mode": "ALL"}, mixed, `"n","t","e","z"` + "\n" + `"1.50","a,""b""","",` + "\n"},
		{"all but numbers", props{"Quote Mode": "NON_NUMERIC", "Include Header Line": false}, mixed, `1.50,"a,""b""","",` + "\n"},
		{"none", props{"Quote Mode": "NONE"}, `{"a":"x,\n\\y"}`, "a\nx\\,\\n\\\\y\n"},
		{"an escape", props{"Escape Character": `\`}, `{"a":"C:\\x"}`, "a\n\"C:\\\\x\"\n"},
		{"a null string", props{"Null String": "NULL"}, `{"a":null,"b":"NULL"}`, "a,b\nNULL,\"NULL\"\n"},
		{"a row of nulls", nil, `{"a":null,"b":null}`, "a,b\n\"\",\n"},
		{"a comment marker", props{"Comment Marker": "%"}, `{"a":"%1","b":"%2"}`, "a,b\n\"%1\",%2\n"},
		{"what NiFi quotes too", nil, `{"a":"","b":"#1","c":"!","d":"$"}`, "a,b,c,d\n\"\",\"#1\",\"!\",$\n"},
		{"trimmed", nil, `{"a":" x "}`, "a\nx\n"},
		{"not trimmed", props{"Trim Fields": false}, `{"a":" x "}`, "a\n\" x \"\n"},
		{"other marks", props{"Value Separator": "||", "Record Separator": `\r\n`, "Include Trailing Delimiter": true}, `{"a":"|","b":1}`, "a||b||\r\n\"|\"||1||\r\n"},
		{"for Germany", props{"Value Separator": ";", "Decimal Separator": ",", "Include Byte Order Mark": true}, `{"a":1.5,"b":"1.5"}`, "\ufeffa;b\n1,5;1.5\n"},
		{"latin1", props{"Character Set": "latin1"}, `{"a":"Zoë"}`, "a\nZo\xeb\n"},
		{"UTF-16 has one mark", props{"Character Set": "UTF-16"}, `{"a":1}`, "\xfe\xff\x00a\x00\n\x001\x00\n"},
		{"mysql", props{"CSV Format": "mysql"}, `{"a":null,"b":"\\N\t\u0000\"","c":""}`, "a\tb\tc\n\\N\t\\\\N\\\t\\0\"\t\n"},
		{"nested values", nil, `{"a":[1,2],"b":{"c":true}}`, "a,b\n\"[1,2]\",\"{\"\"c\"\":true}\"\n"},
		{"varying fields", nil, `{"a":1} {"b":2,"a":3} {"c":4}`, "a,b,c\n1,,\n3,2,\n,,4\n"},
		{"a given schema", withSchema("b:date a:decimal", "Date Format", "dd.MM.yyyy"), `{"a":1,"b":"2024-03-01","c":2}`, "b,a\n01.03.2024,1.000\n"},
		{"its header alone", withSchema("b:date a:decimal"), ``, "b,a\n"},
		{"nothing", nil, ``, ""},

		{"formulas are data", props{"Include Header Line": false}, formulas, "=1+1,@x,-5,-5,-A1,+49,x,x;=1\n"},
		{"but not for Excel", props{"CSV Format": "excel"}, formulas, "'=a,b,c,d,e,f,g,h\r\n'=1+1,' @x,-5,-5,'-A1,'+49,\"'\tx\",\"x;=1\"\r\n"},
		{"or on request", props{"Escape Formulas": true}, `{"a":" =1"}`, "a\n'=1\n"},
		{"which Excel's format obeys", props{"CSV Format": "excel", "Escape Formulas": false}, `{"a":"=1"}`, "a\r\n=1\r\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := formattest.WriteAll(t, writer(t, c.settings), fromJSON(t, c.json)...); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestAValueThatCannotBeWrittenFailsItsRecord(t *testing.T) {
	for want, settings := range map[string]props{
		"latin1 has no character":     {"Character Set": "latin1"},
		"the Escape Character is emp": {"Quote Mode": "NONE", "Escape Character": ""},
	} {
		got, err := formattest.Write(writer(t, settings), fromJSON(t, `{"a":"x"} {"a":"河,"} {"a":"y"}`)...)
		if _, bad := errors.AsType[*record.BadError](err); !bad || !strings.Contains(err.Error(), want) || got != "a\nx\ny\n" {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestARecordThatDoesNotFitTheHeaderShiftsNoColumn(t *testing.T) {
	all := fromJSON(t, `{"a":1,"b":2} {"a":3,"new":4} {"b":5,"a":6,"new":null}`)
	var content strings.Builder
	w, err := writer(t).NewWriter(t.Context(), record.Output{To: &content, Schema: func() (*record.Schema, error) { return all[0].Schema, nil }})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []error{nil, record.ErrSchemaChanged, nil} {
		if err := w.Write(all[i]); !errors.Is(err, want) {
			t.Errorf("record %d gave %v, want %v", i, err, want)
		}
	}
	if _, err := w.Close(); err != nil || content.String() != "a,b\n1,2\n6,5\n" {
		t.Errorf("got %q, %v", content.String(), err)
	}
}
