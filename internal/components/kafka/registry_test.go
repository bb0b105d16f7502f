package kafka

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/weirflow/weir/internal/components/registry"
	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

const (
	frame1 = "\x00\x00\x00\x00\x01"
	frame2 = "\x00\x00\x00\x00\x02"
	frame3 = "\x00\x00\x00\x00\x03"
)

// Read with the other's schema, a message of either gives wrong values or none.
var orderSchemas = []registrytest.Schema{
	{Name: "orders-value", Text: `{"type":"record","name":"order","fields":[{"name":"n","type":"long"}]}`},
	{Name: "orders-value", Text: `{"type":"record","name":"order","fields":[{"name":"note","type":"string","default":"-"},{"name":"n","type":"long"}]}`},
}

func registryAt(server *registrytest.Server) any {
	return sdktest.Service(sdk.Service[registry.ConfluentSchemaRegistry](), props{"Schema Registry URLs": server.URL})
}

func framedReader(server *registrytest.Server) any {
	return sdktest.Service(avroReader, props{"Schema Access Strategy": "confluent-encoded", "Schema Registry": registryAt(server)})
}

// Hazard K4.
func TestEachFramedMessageIsReadWithItsOwnSchema(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orderSchemas...)
	byService := sdktest.Service(avroReader, props{
		"Schema Access Strategy": "schema-reference-reader", "Schema Registry": registryAt(server),
		"Schema Reference Reader": sdktest.Service(sdk.Service[registry.ConfluentEncodedSchemaReferenceReader]()),
	})
	for failure, start := range map[string]func(*bed) *sdktest.Runner{ // NiFi 1 and 2 differ in the relationship's name
		"parse.failure": func(b *bed) *sdktest.Runner {
			return sdktest.Start(b.t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Reader": framedReader(server)}), patient)
		},
		"parse failure": func(b *bed) *sdktest.Runner {
			return b.consumer(b.service(), asJSON, props{"Processing Strategy": "RECORD", "Record Reader": byService})
		},
	} {
		t.Run(failure, func(t *testing.T) {
			b := newBed(t, 1)
			b.produce(keyed("a", frame1+"\x02"), keyed("b", frame2+"\x02x\x04"), keyed("c", `{"a":1}`), keyed("d", "\x00\x00\x01"), keyed("e", frame1+"\x06"))
			result := start(b).Run().Want("success", `[{"n":1},{"note":"x","n":2},{"n":3}]`).Want(failure, `{"a":1}`, "\x00\x00\x01")
			wantList(t, sidecar(result.Files("success")...), "a@0", "b@1", "e@4")
			for i, f := range result.Files(failure) {
				offset, cause := fmt.Sprint(2+i), []string{"starts like plain JSON", "ends after 3 of the 5 bytes"}[i]
				wantText(t, f.Reason, "partition 0, offset "+offset, cause)
				wantAttributes(t, f, "kafka.partition", "0", "kafka.offset", offset, "kafka.key", "cd"[i:i+1])
			}
			b.wantCommitted(5)
		})
	}
}

func TestAConsumerWaitsForItsRegistryAndRejectsOnlyAnUnknownID(t *testing.T) {
	b := newBed(t, 1)
	server := registrytest.Confluent(t).Started().Add(orderSchemas...)
	failures := make(chan int, 2)
	failures <- http.StatusServiceUnavailable
	failures <- http.StatusUnauthorized
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		down := r.URL.Path == "/schemas/ids/2" && len(failures) > 0
		if down {
			w.WriteHeader(<-failures)
		}
		return down
	})
	b.send(frame1+"\x02", frame3+"\x06", frame2+"\x00\x04", frame3+"\x08")
	r := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Reader": framedReader(server)}), patient)
	result := r.Run().Want("success", `[{"n":1},{"note":"","n":2}]`).Want("parse.failure", frame3+"\x06", frame3+"\x08")
	wantText(t, result.Files("parse.failure")[0].Reason, "offset 1", "Schema 3 not found")
	wantText(t, r.Log(), "503")

	server.Add(registrytest.Schema{Name: "late", Text: orderSchemas[0].Text})
	r.RetryFailures().Run().Want("success", `[{"n":3}]`, `[{"n":4}]`)
}

func TestEachPublishedRecordGetsItsOwnFrame(t *testing.T) {
	b := newBed(t, 1)
	server := registrytest.Confluent(t).Started().Add(orderSchemas...)
	writer := sdktest.Service(avroWriter, props{
		"Schema Access Strategy": "schema-name", "Schema Name": "orders-value", "Schema Registry": registryAt(server),
		"Schema Write Strategy":   "schema-reference-writer",
		"Schema Reference Writer": sdktest.Service(sdk.Service[registry.ConfluentEncodedSchemaReferenceWriter]()),
	})
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool { // the publisher must wait this out
		down := len(server.Requests()) == 1
		if down {
			w.WriteHeader(http.StatusBadGateway)
		}
		return down
	})
	publisher := b.recordPublisher(props{"Record Writer": writer, "Message Key Field": "n", "Use Transactions": false})
	publisher.Put(`{"n":1} {"n":"x"} {"n":2,"note":"y"}`).Run().Want("failure", `{"n":"x"}`)
	wantList(t, shown(b.read()), "1="+frame2+"\x02-\x02", "2="+frame2+"\x02y\x04")

	r := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Reader": framedReader(server)}), patient)
	r.Run().Want("success", `[{"note":"-","n":1},{"note":"y","n":2}]`)
}

func TestFramedMessagesCrossTopicsWithTheirIDsKeysAndTombstones(t *testing.T) {
	b := newBed(t, 1)
	server := registrytest.Confluent(t).Started().Add(orderSchemas...)
	b.produce(keyed("a", frame1+"\x02"), keyed("b", frame1+"\x04"), tombstone("a"), keyed("c", frame2+"\x00\x06"), keyed("d", frame1+"\x08"))
	inherit := sdktest.Service(avroWriter, props{"Schema Write Strategy": "confluent-encoded"})
	both := props{"Record Reader": framedReader(server), "Record Writer": inherit}
	r := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(both), patient)
	files := r.Run().Want("success", frame1+"\x02\x04", frame2+"\x00\x06", frame1+"\x08").Files("success")
	b.produce(tombstone("b"))
	files = append(files, r.Run().Want("success", "").Files("success")...)

	copied := bedAt(t, b.brokers, 1)
	copied.recordPublisher(both).PutFile(files...).Run()
	wantList(t, shown(copied.read()), shown(b.read())...)
}
