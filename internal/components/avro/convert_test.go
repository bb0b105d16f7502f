package avro

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

func toJSON(t *testing.T, settings props) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[ConvertAvroToJSON](), settings)
}

func toAvro(t *testing.T, settings props) *sdktest.Runner {
	return sdktest.Start(t, sdk.Transform[ConvertJSONToAvro](), settings)
}

func TestJSONHasNiFisShapeForNoneOneAndSeveralRecords(t *testing.T) {
	none := header(numberSchema)
	for _, c := range []struct {
		settings props
		want     []string
	}{
		{nil, []string{`{}`, `{"n": 1}`, `[{"n": 1},{"n": 2},{"n": 3}]`}},
		{props{"Wrap Single Record": true}, []string{`[{}]`, `[{"n": 1}]`, `[{"n": 1},{"n": 2},{"n": 3}]`}},
		{props{"JSON container options": "none"}, []string{`{}`, `{"n": 1}`, "{\"n\": 1}\n{\"n\": 2}\n{\"n\": 3}"}},
	} {
		r := toJSON(t, c.settings).Put(none).Put(none + block(long(1))).Put(none + block(long(1)) + block(long(2), long(3)))
		wantAttributes(t, r.Run().Want("success", c.want...).Files("success")[0], "mime.type", "application/json")
	}
}

func TestAContainerIsReadInItsOwnSchemaBesideBareRecords(t *testing.T) {
	r := toJSON(t, props{"Avro schema": numberSchema}).Put(long(1)).Put(header(`"string"`) + block(sized("a")))
	r.Run().Want("success", `{"n": 1}`, `"a"`)
}

func TestManyRecordsGoToAvroAndBack(t *testing.T) {
	const schema = `{"type":"record","name":"r","fields":[{"name":"n","type":"long"},{"name":"s","type":["null","string"]},
		{"name":"d","type":{"type":"bytes","logicalType":"decimal","precision":30,"scale":2}}]}`
	one := `{"n": 9007199254740993, "s": "` + strings.Repeat("é", 500) + `", "d": 1234567890123456789012345678.90}`
	all := "[" + strings.Repeat(one+",", 1500) + `{"n": -1, "s": null, "d": -0.01}]`
	f := toAvro(t, props{"Record schema": schema}).Put(all).Run().One("success")
	wantAttributes(t, f, "mime.type", "application/avro-binary", "record.count", "1501")
	wantWords(t, f.Content, sized("avro.codec")+sized("snappy"))
	toJSON(t, nil).PutFile(f).Run().Want("success", all)
}

func TestRecordsThatDoNotFitSendTheOriginalToIncompatible(t *testing.T) {
	r := toAvro(t, props{"Record schema": "${schema}", "Compression type": "NONE"})
	content := "{\"n\":1,\"more\":true}\n{\"n\":1.5}\n{}\n{\"n\":\n" + strings.Repeat("{\"n\":\"x\"}\n", 5)
	result := r.Put(content, "schema", numberSchema).Run().Want("incompatible", content)
	wantText(t, shown(t, result.One("success").Content), `{"n":1} {"n":0}`)
	wantAttributes(t, result.One("success"), "errors", "")
	wantWords(t, result.One("incompatible").Attributes["errors"], `record 2: field "n"`, "record 4: ", "; and 2 more")
}

func TestConversionsKeepOriginsAndTombstones(t *testing.T) {
	avro, json := toAvro(t, props{"Record schema": numberSchema}), toJSON(t, nil)
	f := avro.PutFile(sdktest.File{Content: `{"n":1} {"n":"x"} {"n":3}`, Origins: origins("1", "-a", "2", "3", "-b")}).Run().One("success")
	wantText(t, keysOf(json.PutFile(f).Run().Want("success", `[{"n": 1},{"n": 3}]`).One("success")), "1 -a 3 -b")

	only := sdktest.File{Origins: origins("-a")}
	f = avro.PutFile(only).Run().One("success")
	for _, f := range json.PutFile(f, only).Run().Want("success", "", "").Files("success") { // {} would be read as a record
		wantText(t, keysOf(f), "-a")
	}
	toJSON(t, props{"Wrap Single Record": true}).PutFile(f).Run().Want("success", "[]")
	wantText(t, avro.Counter(sdk.CountTombstonesSkipped)+json.Counter(sdk.CountTombstonesSkipped), "0")
}
