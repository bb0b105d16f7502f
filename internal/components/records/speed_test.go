package records

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"

	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const (
	orderJSON = `{"MO": "MO00001234", "MODELFAMILY": "泵车", "SO": "0000734210", "QTY": 9007199254740993, ` +
		`"PRICE": 1249.50, "RUSH": false, "NOTE": "it's \"late\"; call the site before unloading the crates", "DOCK": null}`
	orderSchema = `{"type": "record", "name": "order", "fields": [
		{"name": "MO", "type": "string"}, {"name": "MODELFAMILY", "type": "string"}, {"name": "SO", "type": "string"},
		{"name": "QTY", "type": "long"},
		{"name": "PRICE", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
		{"name": "RUSH", "type": "boolean"},
		{"name": "NOTE", "type": ["null", "string"]}, {"name": "DOCK", "type": ["null", "int"]}]}`
)

func drain(b testing.TB, service record.ReaderService, content []byte) {
	reader, err := service.NewReader(b.Context(), record.Input{Data: content})
	for err == nil {
		_, err = reader.Next()
	}
	if err != io.EOF { //nolint:errorlint // the end is never wrapped
		b.Fatal(err)
	}
	_ = reader.Close()
}

// BenchmarkRead gives the cost of one record: as a message with a reader of its own, and within a FlowFile.
func BenchmarkRead(b *testing.B) {
	b.Run("encoding-json-map", func(b *testing.B) {
		b.ReportAllocs()
		for message := []byte(orderJSON); b.Loop(); {
			if err := json.Unmarshal(message, new(map[string]any)); err != nil {
				b.Fatal(err)
			}
		}
	})
	const batch = 500
	order := readAll(b, jsonReader(b), orderJSON)
	datum := writeAll(b, avroWriter(b, bare, withSchema(orderSchema)), order...)
	for _, c := range []struct {
		name          string
		service       record.ReaderService
		message, many []byte
	}{
		{"json", jsonReader(b), []byte(orderJSON), bytes.Repeat([]byte(orderJSON+"\n"), batch)},
		{"json-schema", jsonReader(b, withSchema(orderSchema)), []byte(orderJSON), bytes.Repeat([]byte(orderJSON+"\n"), batch)},
		{"avro", avroReader(b, withSchema(orderSchema)), []byte(datum), bytes.Repeat([]byte(datum), batch)},
	} {
		b.Run(c.name+"-message", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				drain(b, c.service, c.message)
			}
		})
		b.Run(c.name+"-flowfile", func(b *testing.B) {
			b.ReportAllocs()
			for n := 0; n < b.N; n += batch {
				drain(b, c.service, c.many)
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	order := readAll(b, jsonReader(b), orderJSON)[0]
	for _, c := range []struct {
		name    string
		service record.WriterService
	}{
		{"json-copy", jsonWriter(b)},
		{"json-anew", jsonWriter(b, sdktest.Props{"Serialized JSON Input Handling": "DISABLED"})},
		{"avro", avroWriter(b, withSchema(orderSchema))},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			writer := must(c.service.NewWriter(b.Context(), record.Output{To: io.Discard}))
			for b.Loop() {
				if err := writer.Write(order); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAMessageCostsOneAllocation(t *testing.T) {
	order := readAll(t, jsonReader(t), orderJSON)
	datum := []byte(writeAll(t, avroWriter(t, bare, withSchema(orderSchema)), order...))
	message, fromJSON, fromAvro := []byte(orderJSON), jsonReader(t), avroReader(t, withSchema(orderSchema))
	writer := must(jsonWriter(t).NewWriter(t.Context(), record.Output{To: io.Discard}))
	if n := testing.AllocsPerRun(1000, func() { _ = writer.Write(order[0]) }); n > 0 {
		t.Errorf("copying a JSON record takes %v allocations", n)
	}
	for name, read := range map[string]func(){
		"JSON": func() { drain(t, fromJSON, message) },
		"Avro": func() { drain(t, fromAvro, datum) },
	} {
		// The least of many tries, since the race detector makes a sync.Pool forget at random.
		least := testing.AllocsPerRun(1, read)
		for range 100 {
			least = min(least, testing.AllocsPerRun(1, read))
		}
		if least > 1 {
			t.Errorf("reading a %s message takes %v allocations", name, least)
		}
	}
}
