package kafka

import (
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	avroReader = sdk.Service[records.AvroReader]()
	avroWriter = sdk.Service[records.AvroRecordSetWriter]()
)

func TestBareAvroMessagesGoOutAndComeBack(t *testing.T) {
	b := newBed(t, 1)
	schema := props{
		"Schema Access Strategy": "schema-text-property",
		"Schema Text":            `{"type":"record","name":"r","fields":[{"name":"n","type":"long"},{"name":"s","type":"string"}]}`,
	}
	writer := sdktest.Service(avroWriter, schema, props{"Schema Write Strategy": "no-schema"})
	b.recordPublisher(props{"Record Writer": writer, "Use Transactions": false}).Put(`{"n":1,"s":"a"} {"n":-2,"s":""}`).Run()
	b.send("\x02\x08a") // it is cut short

	r := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Reader": sdktest.Service(avroReader, schema)}))
	r.Run().Want("success", `[{"n":1,"s":"a"},{"n":-2,"s":""}]`).Want("parse.failure", "\x02\x08a")
	wantList(t, values(b.read()), "\x02\x02a", "\x03\x00", "\x02\x08a")
}

func TestAWriterWithOneSchemaStartsANewFlowFileAtEachChangeOfShape(t *testing.T) {
	b := newBed(t, 1)
	b.produce(keyed("1", `{"a":1}`), keyed("1", `{"a":2}`), keyed("1", `{"b":"x"}`), tombstone("1"), keyed("1", `{"a":3}`))
	r := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Writer": sdktest.Service(avroWriter)}))
	files := r.Run().Want("parse.failure").Files("success")
	if len(files) != 3 {
		t.Fatalf("%d FlowFiles, want 3", len(files))
	}
	wantList(t, sidecar(files...), "1@0", "1@1", "1@2", "-1@3", "1@4")

	back := bedAt(t, b.brokers, 1)
	back.recordPublisher(props{"Record Reader": sdktest.Service(avroReader)}).PutFile(files...).Run()
	wantList(t, shown(back.read()), `1={"a":1}`, `1={"a":2}`, `1={"b":"x"}`, "1=∅", `1={"a":3}`)
}
