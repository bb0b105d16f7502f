package records

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func use[T any](settings ...sdktest.Setting) any {
	return sdktest.Service(sdk.Service[T](), settings...)
}

func converter(t *testing.T, reader, writer any, settings ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[ConvertRecord](), append(settings, props{"record-reader": reader, "Record Writer": writer})...)
}

func origin(offset int64, key string, tombstone bool) record.Origin {
	return record.Origin{Stream: "orders", Partition: 2, Offset: offset, Key: []byte(key), Delete: tombstone}
}

func wantOrigins(t *testing.T, f sdktest.File, want ...record.Origin) {
	t.Helper()
	if !reflect.DeepEqual(f.Origins, want) {
		t.Errorf("got the origins %v, want %v", f.Origins, want)
	}
}

func TestConvertRecordToAvroAndBack(t *testing.T) {
	there := converter(t, use[JsonTreeReader](), use[AvroRecordSetWriter]())
	avro := there.Put(`{"id":1} {"id":2,"amt":0.10}`, "kept", "yes").Run().One("success")
	wantText(t, avro.Attributes["mime.type"]+" "+avro.Attributes["record.count"]+" "+avro.Attributes["kept"], "application/avro-binary 2 yes")
	if n := there.Counter(sdk.CountRecords); n != 2 {
		t.Errorf("counted %d records", n)
	}
	json := converter(t, use[AvroReader](), use[JsonRecordSetWriter]()).PutFile(avro).Run().One("success")
	wantText(t, json.Content+json.Attributes["mime.type"], `[{"id":1,"amt":null},{"id":2,"amt":0.10}]application/json`)
}

func TestConvertRecordOnContentTooLargeForMemory(t *testing.T) {
	content := writeAll(t, jsonWriter(t, lines), formattest.Data{}.Samples(30_000)...)
	avro := converter(t, use[JsonTreeReader](), use[AvroRecordSetWriter]()).Put(content).Run().One("success")
	wantText(t, converter(t, use[AvroReader](), use[JsonRecordSetWriter](lines)).PutFile(avro).Run().One("success").Content, content)
}

func TestI2TheShapeChangesAfterTheSample(t *testing.T) {
	const count = 30_000
	start := strings.Repeat(`{"v":1}`+"\n", count)
	content := start + `{"v":1.5}` + "\n" + `{"v":"007"}` + "\n" + `{"v":null}` + "\n" + `{"v":2,"w":9}`
	converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter](lines, anew)).Put(content).Run().Want("success", content)

	avro := converter(t, use[JsonTreeReader](), use[AvroRecordSetWriter]()).Put(content).Run().One("success")
	wantText(t, show(readAll(t, avroReader(t), avro.Content)[count-1:]...),
		`{"v":1.0,"w":null} {"v":1.5,"w":null} {"v":"007","w":null} {"v":null,"w":null} {"v":2.0,"w":9}`)
}

func TestTombstonesPassThroughInTheirPlaces(t *testing.T) {
	origins := []record.Origin{origin(1, "6", true), origin(2, "7", false), origin(3, "7", true), origin(4, "8", false), origin(5, "9", true)}
	rename := withSchema(`{"type":"record","name":"r","fields":[{"name":"count","aliases":["n"],"type":"int"}]}`)
	r := converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter](rename))
	got := r.PutFile(sdktest.File{Content: `[{"n":1},{"n":2}]`, Origins: origins}).Run().One("success")
	wantText(t, got.Content+got.Attributes["record.count"], `[{"count":1},{"count":2}]2`)
	wantOrigins(t, got, origins...)
	if n := r.Counter(sdk.CountTombstonesSkipped); n != 0 {
		t.Errorf("%d tombstones count as skipped", n)
	}
}

func TestTombstonesAloneNeedNoSchema(t *testing.T) {
	byName := props{"Schema Access Strategy": "schema-name", "Schema Registry": use[AvroSchemaRegistry]()}
	named, tombstone := props{"Schema Write Strategy": "schema-name"}, origin(1, "7", true)
	f := sdktest.File{Content: "[]", Origins: []record.Origin{tombstone}}
	for _, step := range [][2]any{
		{use[JsonTreeReader](byName), use[AvroRecordSetWriter](named)},
		{use[AvroReader](byName), use[AvroRecordSetWriter]()},
		{use[AvroReader](), use[JsonRecordSetWriter](lines)},
	} {
		f = converter(t, step[0], step[1], props{"Include Zero Record FlowFiles": false}).PutFile(f).Run().One("success")
		wantOrigins(t, f, tombstone)
	}
}

func TestOneOriginStandsForEveryRecord(t *testing.T) {
	r := converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter]())
	a, b := origin(1, "a", false), origin(2, "b", false)
	for _, origins := range [][]record.Origin{nil, {a}, {a, a, b}, {a, b, b}} {
		wantOrigins(t, r.PutFile(sdktest.File{Content: "{} {} {}", Origins: origins}).Run().One("success"), origins...)
	}
}

func TestABadRecordFailsAloneWithItsOrigin(t *testing.T) {
	origins := []record.Origin{origin(1, "a", false), origin(2, "b", false), origin(3, "b", true), origin(4, "c", false), origin(5, "d", false)}
	r := converter(t, use[JsonTreeReader](), use[AvroRecordSetWriter](bare, withSchema(schemaOf(`"int"`))))
	result := r.PutFile(sdktest.File{Content: "{\"v\":1}\n{\"v\": \"4x\"}\n{\"v\":\n{\"v\":2}", Origins: origins}).Run()
	result.Want("success", "\x02\x04").Want("failure", `{"v": "4x"}`, `{"v":`)
	wantOrigins(t, result.One("success"), origins[0], origins[2], origins[4])
	for i, words := range []string{`field "v": "4x" is not a 32-bit integer`, "line 3"} {
		failed := result.Files("failure")[i]
		wantOrigins(t, failed, origins[1+2*i])
		wantWords(t, failed.Reason, words)
		wantWords(t, failed.Attributes["record.error.message"], words)
		wantText(t, failed.Attributes["mime.type"]+failed.Attributes["record.count"], "1")
	}

	r.Configure(props{"Record Reader": use[JsonTreeReader](), "Record Writer": use[JsonRecordSetWriter]()})
	r.RetryFailures().Run().Want("success", `[{"v": "4x"}]`).Want("failure", `{"v":`)
}

func TestContentThatCannotBeReadFailsWhole(t *testing.T) {
	r := converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter]())
	origins := []record.Origin{origin(1, "a", false), origin(2, "a", true)}
	for content, words := range map[string]string{
		`[{"a":1}, 7, {"a":`:          "the content ends inside",
		strings.Repeat("1\n", 10_001): "more than 10000 records",
	} {
		result := r.PutFile(sdktest.File{Content: content, Origins: origins}).Run().Want("success").Want("failure", content)
		wantWords(t, result.One("failure").Attributes["record.error.message"], words)
		wantOrigins(t, result.One("failure"), origins...)
	}
}

func TestAFileInAnotherFormatStaysInOnePiece(t *testing.T) {
	const csv = "id,name\r\n1,a\r\n"
	result := converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter]()).Put(csv).Run().Want("success").Want("failure", csv)
	wantWords(t, result.One("failure").Reason, "no record could be used; the first of 2: line 1")
}

func TestZeroRecordFlowFiles(t *testing.T) {
	converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter]()).Put("").Run().Want("success", "[]")
	converter(t, use[JsonTreeReader](), use[JsonRecordSetWriter](), props{"include-zero-record-flowfiles": false}).Put("[]").Run().WantNothing()
}

// haltingReader is one that must not be used any more.
type haltingReader struct{ record.ReaderService }

func (haltingReader) NewReader(context.Context, record.Input) (record.Reader, error) {
	return nil, sdk.Halt(errors.New("the schemas were replaced"))
}

func TestAReaderCanStopTheFlow(t *testing.T) {
	result, err := converter(t, haltingReader{}, use[JsonRecordSetWriter]()).Put(`{"id":1}`).Try()
	if err == nil || !strings.Contains(err.Error(), "the schemas were replaced") {
		t.Errorf("the run ended with %v", err)
	}
	result.Want("failure")
}
