package json_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var pathReader = formattest.Service[json.JsonPathReader]

func TestJsonPathReaderContract(t *testing.T) {
	formattest.Seed()
	paths := sdktest.Props{"Schema Access Strategy": "schema-text-property"}
	for _, field := range []string{"id", "note", "parts", "f0", "f1", "f2", "f3", "f4", "f5"} {
		paths[field] = "$." + field
	}
	formattest.Contract(t, formattest.Format{
		Writer: formattest.Service[records.JsonRecordSetWriter](t), Reader: pathReader(t, paths), ReadOnly: true,
	})
}

func TestJsonPathReader(t *testing.T) {
	schema := sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"r","fields":[
		{"name":"v","type":"int","default":9}, {"name":"unread","type":["null","string"]}]}`}
	for name, c := range map[string]struct {
		path, content string
		settings      sdktest.Props
		want, bad     string
		reason        string
	}{
		"an array":             {"$.a.b", `[{"a":{"b":1.50}}, {"a":{"b":"007"}}, {"a":{}}]`, nil, `{"v":1.50} {"v":"007"} {"v":null}`, "", ""},
		"several matches":      {"$.l[?(@.n > 1)]", `{"l":[{"n":1}, {"n": 2}]} {"l":[]}`, nil, `{"v":[{"n":2}]} {"v":[]}`, "", ""},
		"a function":           {"$.l.length()", `{"l":[1,2]}`, nil, `{"v":2}`, "", ""},
		"a name given twice":   {"$.a", `{"a":1,"a":2}`, nil, `{"v":2}`, "", ""},
		"a malformed line":     {"$.a", "{\"a\":1}\n{\"a\":\n{\"a\":3}", nil, `{"v":1} {"v":3}`, `{"a":`, "line 2"},
		"a stray line":         {"$.a", "{\"a\":1}\r\noops\r\n{\"a\":3}", nil, `{"v":1} {"v":3}`, "oops", "line 2"},
		"no object":            {"$.a", `[{"a":1},5]`, nil, `{"v":1}`, "5", "must be a JSON object"},
		"a path that fails":    {"$.l.max()", "{\"l\":[2]}\n{\"l\":[]}", nil, `{"v":2.0}`, `{"l":[]}`, `line 2, column 1: field "v": evaluate $.l.max()`},
		"a schema":             {"$.a", `{"a":"7"} {} {"a":null}`, schema, `{"v":7,"unread":null} {"v":9,"unread":null} {"v":null,"unread":null}`, "", ""},
		"a value that misfits": {"$.a", "\n{\"a\":1.5, \"more\":1}", schema, "", `{"a":1.5, "more":1}`, `line 2, column 1: field "v": 1.5 does not fit`},
		"a date":               {"$.a", `{"a":"01.03.2024"}`, sdktest.Props{"Date Format": "dd.MM.yyyy"}, `{"v":"2024-03-01"}`, "", ""},
		"lenient":              {"$.a", `{a: 'x', /* c */}`, sdktest.Props{"Parsing Strategy": "LENIENT"}, `{"v":"x"}`, "", ""},
		"comments":             {"$.a", `{"a": 1 /* c */}`, sdktest.Props{"Allow Comments": true}, `{"v":1}`, "", ""},
		"a long string":        {"$.a", `{"a":1,"b":"four"}`, sdktest.Props{"Max String Length": "3 B"}, "", `{"a":1,"b":"four"}`, "Max String Length"},
		"too much selected":    {"$..*", `{"a":{"b":{"c":1}}}`, sdktest.Props{"Max Record Size": "20 B"}, "", `{"a":{"b":{"c":1}}}`, "Max Record Size"},
	} {
		t.Run(name, func(t *testing.T) {
			got, bad := formattest.Read(pathReader(t, c.settings, sdktest.Props{"v": c.path}), formattest.InMemory(c.content)), ""
			for _, b := range got.Bad {
				bad += string(b.Content)
			}
			if shown := formattest.Show(got.Records...); shown != c.want || bad != c.bad || got.Err != nil || !strings.Contains(got.Reasons(), c.reason) {
				t.Errorf("got %s, and the bad %q: %s", shown, bad, got.Reasons())
			}
		})
	}
}

func TestJsonPathReaderKeepsTheWholeObjectOfARefusedRecord(t *testing.T) {
	sdktest.Start(t, sdk.Transform[records.ConvertRecord](), sdktest.Props{
		"Record Reader": sdktest.Service(sdk.Service[json.JsonPathReader](), sdktest.Props{"v": "$.a.b"}),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), sdktest.Props{
			"Schema Access Strategy": "schema-text-property", "Schema Text": `{"type":"record","name":"r","fields":[{"name":"v","type":"int"}]}`,
		}),
	}).Put(`[{"a":{"b":"x"},"n":1}, {"a":{"b":1}}, {"a":{"b":"x"},"n":2}]`).Run().
		Want("success", `[{"v":1}]`).Want("failure", `{"a":{"b":"x"},"n":1}`, `{"a":{"b":"x"},"n":2}`)
}

func TestJsonPathReaderInfersFromEveryRecord(t *testing.T) {
	for content, want := range map[string]record.Kind{"": record.KindNull, `{"a":1} oops` + "\n" + `{"a":1.5}`: record.KindDecimal} {
		reader, err := pathReader(t, sdktest.Props{"v": "$.a"}).NewReader(t.Context(), formattest.InMemory(content))
		if err != nil {
			t.Fatal(err)
		}
		schema, err := reader.Schema()
		if err = errors.Join(err, reader.Close()); err != nil || len(schema.Fields) != 1 || schema.Fields[0].Type.Kind != want {
			t.Errorf("%q gave %+v, %v", content, schema, err)
		}
	}
}

func TestJsonPathReaderNeedsAPath(t *testing.T) {
	if _, err := sdktest.Check(sdk.Service[json.JsonPathReader]()); err == nil || !strings.Contains(err.Error(), "there is no JsonPath") {
		t.Errorf("got %v", err)
	}
}
