package recordsteps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func TestNoSplitFallsInsideARecord(t *testing.T) {
	const header, row = "id,text\n", "1,\"one\n\"\"two\"\", three\"\n"
	r := sdktest.Start(t, split, props{
		"Record Reader": sdktest.Service(sdk.Service[csv.CSVReader]()), "Record Writer": sdktest.Service(sdk.Service[csv.CSVRecordSetWriter]()),
		"Records Per Split": 1700,
	})
	full := header + strings.Repeat(row, 1700)
	r.Put(header+strings.Repeat(row, 5000)).Run().Want("splits", full, full, header+strings.Repeat(row, 1600))
}

func TestAvroTakesEverySchemaThatAnUpdateMakes(t *testing.T) {
	reader := sdktest.Service(sdk.Service[records.JsonTreeReader](), schemaText(`{"name":"id","type":"int"},
		{"name":"lines","type":{"type":"array","items":{"type":"record","name":"line","fields":[{"name":"qty","type":"int"}]}}}`))
	r := sdktest.Start(t, update, props{"Record Reader": reader}, avroOut, fromPath,
		props{"/id[. = 2]": "'two'", "/id[. = 3]": "9007199254740993", "/lines[*]/double": "multiply(../qty, 2)"})
	out := r.Put(`{"id":1,"lines":[]} {"id":2,"lines":[{"qty":4}]} {"id":3,"lines":[]}`).Run().Want("failure").One("success")
	equal(t, asJSON(t, out.Content), `[{"id":1,"lines":[]},{"id":"two","lines":[{"qty":4,"double":8}]},{"id":9007199254740993,"lines":[]}]`)
}

func TestAvroTakesValidAndInvalidRecords(t *testing.T) {
	r := sdktest.Start(t, validate, jsonIn, avroOut, schemaText(`{"name":"id","type":"int"},{"name":"x","type":"double","default":0.5}`))
	result := r.Put(`{"id":1} {"id":"a"} {"x":2}`).Put(`{"id":1,"x":2} {"id":2,"more":true}`).Run().Want("failure")

	valid := result.Files("valid")
	equal(t, len(valid), 2)
	contains(t, valid[0].Content, `"name":"r"`)
	equal(t, asJSON(t, valid[0].Content), `[{"id":1,"x":0.5}]`)
	equal(t, asJSON(t, valid[1].Content), `[{"id":1,"x":2.0,"more":null},{"id":2,"x":0.5,"more":true}]`)
	equal(t, asJSON(t, result.One("invalid").Content), `[{"id":"a","x":null},{"id":null,"x":2}]`)
}

func TestContentTooLargeForMemoryCountsRecordsOnce(t *testing.T) {
	in := lines(5, func(int) string { return `{"pad":"` + strings.Repeat("x", 1<<20) + `"}` })
	out := sdktest.Start(t, update, jsonIn, avroOut, props{"/pad": "${record.index}"}).Put(in).Run().One("success")
	equal(t, asJSON(t, out.Content), `[{"pad":"1"},{"pad":"2"},{"pad":"3"},{"pad":"4"},{"pad":"5"}]`)
}

func TestAnExpressionRunsForEachField(t *testing.T) {
	out := sdktest.Start(t, update, jsonIn, jsonOut, props{"/id": "${UUID()}"}).Put("{} {}").Run().One("success")
	first, second, _ := strings.Cut(strings.Trim(out.Content, "[]"), ",")
	if len(first) != len(`{"id":""}`)+36 || first == second {
		t.Errorf("the ids are %s", out.Content)
	}
}

func TestPartitionsHaveALimit(t *testing.T) {
	numbered := func(n int) string { return fmt.Sprintf(`{"n":%d}`, n) }
	result := sdktest.Start(t, partition, jsonIn, jsonOut, props{"n": "/n"}).Put(lines(10_001, numbered)).Run()
	contains(t, result.Want("success").One("failure").Reason, "record 10001: there are more than the limit of 10000 partitions")
}

func TestInvalidRecordsThatLeaveAloneHaveALimit(t *testing.T) {
	reader := sdktest.Service(sdk.Service[xml.XMLReader](), schemaText(`{"name":"n","type":"int"}`), props{"Expect Records as Array": true})
	in := "<all>" + strings.Repeat("<r><n>x</n></r>", 10_001) + "</all>"
	result := sdktest.Start(t, validate, props{"Record Reader": reader}, jsonOut).Put(in).Run()
	contains(t, result.Want("invalid").One("failure").Reason, "more than 10000 records do not fit")
}

func TestAnAnnouncedSchemaHoldsChangedAndUnchangedRecords(t *testing.T) {
	r := sdktest.Start(t, update, props{
		"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader](), schemaText(`{"name":"id","type":"int"}`)),
		"Record Writer": sdktest.Service(sdk.Service[records.JsonRecordSetWriter](), props{"Schema Write Strategy": "full-schema-attribute"}),
		"/id[. = 2]":    "two",
	})
	out := r.Put(`{"id":1} {"id":2} {"id":3}`).Run().Want("failure").Want("success", `[{"id":1},{"id":"two"},{"id":3}]`).One("success")
	contains(t, out.Attributes["avro.schema"], `"int","string"`)
}
