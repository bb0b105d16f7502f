package registry

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

const (
	frame1 = "\x00\x00\x00\x00\x01"
	frame2 = "\x00\x00\x00\x00\x02"
)

var (
	fromJSON = use[records.JsonTreeReader]()
	toJSON   = use[records.JsonRecordSetWriter]()
	framed   = props{"Schema Write Strategy": "confluent-encoded"}
)

func reading(strategy string, registry any) props {
	return props{"Schema Access Strategy": strategy, "Schema Registry": registry}
}

func named(name string, registry any) props {
	return merge(reading("schema-name", registry), props{"Schema Name": name})
}

func TestEachFormOfReferenceIsWrittenAndReadInEachFormat(t *testing.T) {
	confluent := confluentAt(registrytest.Confluent(t).Started().Add(orders...).URL)
	hortonworks := hortonworksAt(registrytest.Hortonworks(t).Started().Add(orders...))
	services := [2]props{
		{"Schema Reference Writer": use[ConfluentEncodedSchemaReferenceWriter]()},
		{"Schema Reference Reader": use[ConfluentEncodedSchemaReferenceReader](), "Schema Access Strategy": "schema-reference-reader"},
	}
	protocol := func(n any) [2]props { return [2]props{{"schema-protocol-version": n}} }
	for _, c := range []struct {
		strategy   string
		registry   any
		more       [2]props // for the writer and the reader
		prefix     string
		attributes []string
	}{
		{"schema-reference-writer", confluent, services, frame2, nil},
		{"confluent-encoded", confluent, [2]props{}, frame2, nil},
		{"confluent-encoded", hortonworks, [2]props{}, frame2, nil},
		{"hwx-content-encoded-schema", hortonworks, protocol(1), "\x01\x00\x00\x00\x00\x00\x00\x00\x65\x00\x00\x00\x02", nil},
		{"hwx-content-encoded-schema", hortonworks, protocol(2), "\x02\x00\x00\x00\x00\x00\x00\x00\x02", nil},
		{"hwx-content-encoded-schema", hortonworks, protocol("${protocol}"), "\x03\x00\x00\x00\x02", nil},
		{"hwx-schema-ref-attributes", hortonworks, protocol(1), "", []string{"schema.protocol.version", "1", "schema.identifier", "101", "schema.version", "2"}},
		{"hwx-schema-ref-attributes", hortonworks, protocol(3), "", []string{"schema.protocol.version", "3", "schema.version.id", "2"}},
	} {
		w := merge(named("orders", c.registry), props{"Schema Write Strategy": c.strategy}, c.more[0])
		r := merge(reading(c.strategy, c.registry), c.more[1])
		const asJSON = `[{"note":"none","n":1},{"note":"x","n":-1}]`
		for body, format := range map[string][2]any{
			"\x08none\x02\x02x\x01": {use[records.AvroRecordSetWriter](w), use[records.AvroReader](r)},
			asJSON:                  {use[records.JsonRecordSetWriter](w), use[records.JsonTreeReader](r)},
		} {
			f := converter(t, fromJSON, format[0]).Put(`{"n":1} {"n":"-1","note":"x"}`, "protocol", "3").Run().Want("success", c.prefix+body).One("success")
			wantAttributes(t, f, c.attributes...)
			back := converter(t, format[1], use[records.JsonRecordSetWriter](props{"Schema Write Strategy": "schema-name"}))
			wantAttributes(t, back.PutFile(f).Run().Want("success", asJSON).One("success"), "schema.name", "orders", "schema.version", "2")
		}
	}
}

func TestOtherFormatsGetReferencesFromTheSameKit(t *testing.T) {
	registry := confluentAt(registrytest.Confluent(t).Started().Add(orders...).URL)
	w, r := merge(named("orders", registry), framed), reading("confluent-encoded", registry)
	for name, format := range map[string][2]any{
		"csv": {use[csv.CSVRecordSetWriter](w), use[csv.CSVReader](r, props{"Treat First Line as Header": true})},
		"xml": {use[xml.XMLRecordSetWriter](w, props{"Name of Root Tag": "all"}), use[xml.XMLReader](r, props{"Expect Records as Array": true})},
	} {
		f := converter(t, fromJSON, format[0]).Put(`{"n":1} {"n":777}`).Run().One("success")
		if !strings.HasPrefix(f.Content, frame2) {
			t.Errorf("%s is %q", name, f.Content)
		}
		back := converter(t, format[1], toJSON).Put(strings.Replace(f.Content, "777", "x", 1))
		bad := back.Run().Want("success", `[{"note":"none","n":1}]`).One("failure")
		back.Put(strings.NewReplacer(",x", ",2", ">x<", ">2<").Replace(bad.Content)).Run().Want("success", `[{"note":"none","n":2}]`)
	}
}

func TestAnInheritedSchemaKeepsItsReference(t *testing.T) {
	registry := confluentAt(registrytest.Confluent(t).Started().Add(orders...).URL)
	r := converter(t, use[records.AvroReader](reading("confluent-encoded", registry)), use[records.JsonRecordSetWriter](framed))
	r.Put(frame1+"\x02").Put(frame2+"\x00\x04").Run().Want("success", frame1+`[{"n":1}]`, frame2+`[{"note":"","n":2}]`)

	none := use[records.JsonTreeReader](reading("confluent-encoded", registry))
	converter(t, none, use[records.JsonRecordSetWriter](framed)).Put(frame1+"[]").Run().Want("success", frame1+"[]")
	converter(t, none, use[records.AvroRecordSetWriter](framed)).Put(frame1+"[]").Run().Want("success", "")

	tombstone := []record.Origin{{Key: []byte("7"), Delete: true}}
	if f := r.PutFile(sdktest.File{Origins: tombstone}).Run().Want("success", "[]").One("success"); len(f.Origins) != 1 || !f.Origins[0].Delete {
		t.Errorf("the tombstone became %+v", f.Origins)
	}
	inferred := converter(t, fromJSON, use[records.AvroRecordSetWriter](framed))
	wantWords(t, inferred.Put(`{"n":1}`).Run().One("failure").Reason, "has no id in a registry")
	hortonworks := converter(t, use[records.JsonTreeReader](named("orders", registry)), use[records.AvroRecordSetWriter](props{"Schema Write Strategy": "hwx-content-encoded-schema"}))
	wantWords(t, hortonworks.Put(`{"n":1}`).Run().One("failure").Reason, "set schema-protocol-version to 3")
}

func TestABranchGoesIntoTheAttributes(t *testing.T) {
	registry := hortonworksAt(registrytest.Hortonworks(t).Started().Add(orders[0], schema{Name: "orders", Branch: "dev", Text: ordersV2}))
	writer := use[records.JsonRecordSetWriter](named("orders", registry), props{"Schema Branch": "dev", "Schema Write Strategy": "hwx-schema-ref-attributes"})
	wantAttributes(t, converter(t, fromJSON, writer).Put(`{"n":1}`).Run().One("success"), "schema.branch", "dev", "schema.version", "2")
}

func TestABadRecordKeepsItsReferenceSoThatARetryReadsIt(t *testing.T) {
	const text = `{"type":"record","name":"r","fields":[{"name":"n","type":"string"}]}`
	registry := confluentAt(registrytest.Confluent(t).Started().Add(schema{Name: "r", Text: text}).URL)
	strict := use[records.JsonRecordSetWriter](props{"Schema Access Strategy": "schema-text-property", "Schema Text": ordersV1})
	for _, c := range []struct {
		reader                    any
		good, unreadable, refused string
	}{
		{use[records.AvroReader](reading("confluent-encoded", registry)), "\x027", "\x02\xff", "\x02x"},
		{use[records.JsonTreeReader](reading("confluent-encoded", registry)), `{"n":"7"}` + "\n", `{"n":}`, "\n" + `{"n":"x"}`},
	} {
		r := converter(t, c.reader, strict).Put(frame1 + c.good + c.unreadable + c.refused)
		r.Run().Want("success", `[{"n":7}]`).Want("failure", frame1+c.unreadable, frame1+strings.TrimSpace(c.refused))
		r.Configure(props{"Record Reader": c.reader, "Record Writer": toJSON}).RetryFailures()
		r.Run().Want("success", `[{"n":"x"}]`).Want("failure", frame1+c.unreadable)
	}
}

func TestContentWithoutAUsableReferenceFailsWithItsCause(t *testing.T) {
	server := registrytest.Hortonworks(t).Started().Add(orders...)
	const attributes = "hwx-schema-ref-attributes"
	for _, c := range []struct {
		strategy, content string
		attributes        []string
		says              string
	}{
		{"confluent-encoded", `{"a":1}`, nil, "starts like plain JSON"},
		{"confluent-encoded", "Obj\x01\x04", nil, "embedded-avro-schema"},
		{"confluent-encoded", "\x00\x00\x01", nil, "ends after 3 of the 5 bytes"},
		{"confluent-encoded", frame1, nil, "ends right after its schema reference"},
		{"confluent-encoded", "\x03\x00\x00\x00\x01\x02", nil, "first byte is 3, not 0"},
		{"confluent-encoded", "\x00\x00\x00\x00\x00\x02", nil, "the number 0"},
		{"confluent-encoded", "\x00\xff\xff\xff\xff\x02", nil, "the number -1"},
		{"hwx-content-encoded-schema", frame1 + "\x02", nil, "first byte is 0, not 1, 2 or 3"},
		{"hwx-content-encoded-schema", "\x01\x00\x00\x00\x00\x00\x00\x00\x65", nil, "ends after 9 of the 13 bytes"},
		{"hwx-content-encoded-schema", "\x01\x00\x00\x00\x00\x00\x00\x00\x65\x00\x00\x00\x00\x02", nil, "the number 0"},
		{attributes, "\x02", nil, "schema.protocol.version is not set"},
		{attributes, "\x02", []string{"schema.protocol.version", "4"}, "from 1 to 3"},
		{attributes, "\x02", []string{"schema.protocol.version", "1", "schema.identifier", "101"}, "schema.version is not set"},
		{attributes, "\x02", []string{"schema.protocol.version", " 2 ", "schema.version.id", "x"}, `schema.version.id is "x"`},
	} {
		r := converter(t, use[records.AvroReader](reading(c.strategy, hortonworksAt(server))), toJSON)
		wantWords(t, r.Put(c.content, c.attributes...).Run().Want("failure", c.content).One("failure").Reason, c.says)
	}
	wantRequests(t, server, 0)
}

func TestAFlowWaitsForItsRegistryAndKeepsItsOrder(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		down := len(server.Requests()) <= 2
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down
	})
	r := converter(t, use[records.AvroReader](reading("confluent-encoded", confluentAt(server.URL))), toJSON)
	r.Put(frame1 + "\x02").Put("\x00\x00\x00\x00\x09\x02").Put(frame1 + "\x04")
	r.Run().Want("success", `[{"n":1}]`, `[{"n":2}]`).Want("failure", "\x00\x00\x00\x00\x09\x02")
}

// firstLine is a form of reference of a user's own: the schema's name, on a line.
type firstLine struct{ beyond int }

func (l firstLine) ReadSchemaReference(_ context.Context, _ record.Attributes, head []byte) (id, int, error) {
	name, _, _ := strings.Cut(string(head), "\n")
	return id{Name: name}, len(name) + 1 + l.beyond, nil
}

func (firstLine) WriteSchemaReference(_ context.Context, schema id) ([]byte, []record.Attribute, error) {
	return []byte(schema.Name + "\n"), []record.Attribute{{Name: "framed", Value: "yes"}}, nil
}

func TestAUsersOwnFormOfReferenceWorks(t *testing.T) {
	local := reading("schema-reference-reader", use[records.AvroSchemaRegistry](props{"orders": ordersV1}))
	writer := use[records.AvroRecordSetWriter](props{"Schema Write Strategy": "schema-reference-writer", "Schema Reference Writer": firstLine{}})
	r := converter(t, use[records.JsonTreeReader](local, props{"Schema Reference Reader": firstLine{}}), writer)
	wantAttributes(t, r.Put("orders\n"+`{"n":"1"}`).Run().Want("success", "orders\n\x02").One("success"), "framed", "yes")

	r = converter(t, use[records.JsonTreeReader](local, props{"Schema Reference Reader": firstLine{beyond: 3}}), writer)
	wantWords(t, r.Put("orders\n{}").Run().One("failure").Reason, "took 10 of the 9 bytes")

	_, err := sdktest.Check(sdk.Service[records.AvroReader](), local, props{"Schema Reference Reader": use[ConfluentEncodedSchemaReferenceReader]()})
	wantWords(t, err, "only by name")
}

func TestOneOutputHoldsRecordsOfOneReference(t *testing.T) {
	registry := confluentAt(registrytest.Confluent(t).Started().Add(orders...).URL)
	reader := opened[record.ReaderService](t, use[records.AvroReader](reading("confluent-encoded", registry)))
	one, two := formattest.ReadAll(t, reader, frame1+"\x02")[0], formattest.ReadAll(t, reader, frame2+"\x00\x02")[0]
	_, err := formattest.Write(opened[record.WriterService](t, use[records.JsonRecordSetWriter](framed)), one, two)
	wantWords(t, err, record.ErrSchemaChanged.Error())
}

func TestLargeContentIsReadBehindItsReference(t *testing.T) {
	registry := confluentAt(registrytest.Confluent(t).Started().Add(orders...).URL)
	reader := opened[record.ReaderService](t, use[records.AvroReader](reading("confluent-encoded", registry)))
	in := formattest.Streamed(frame2 + strings.Repeat("\x02a\x02", 100_000) + "\x02\xff\x04")
	got := formattest.Read(reader, in)
	if len(got.Records) != 100_000 || got.Err != nil || len(got.Bad) != 1 || string(got.Bad[0].Content) != frame2+"\x02\xff\x04" {
		t.Fatalf("read %d records, then %q and %v", len(got.Records), got.Reasons(), got.Err)
	}
	if excerpt, err := reader.Excerpt(t.Context(), in, got.Records[9]); err != nil || string(excerpt) != frame2+"\x02a\x02" {
		t.Errorf("the excerpt is %q, %v", excerpt, err)
	}
}

// BenchmarkFramedMessage shows what a reference adds to reading one message.
func BenchmarkFramedMessage(b *testing.B) {
	registry := confluentAt(registrytest.Confluent(b).Started().Add(orders...).URL)
	for _, c := range []struct {
		name     string
		settings props
		messages [2]string
	}{
		{"schema text", props{"Schema Access Strategy": "schema-text-property", "Schema Text": ordersV2}, [2]string{"\x02a\x02", "\x02b\x02"}},
		{"one id", reading("confluent-encoded", registry), [2]string{frame2 + "\x02a\x02", frame2 + "\x02b\x02"}},
		{"two ids in turn", reading("confluent-encoded", registry), [2]string{frame2 + "\x02a\x02", frame1 + "\x02"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			service := opened[record.ReaderService](b, use[records.AvroReader](c.settings))
			inputs := [2]record.Input{formattest.InMemory(c.messages[0]), formattest.InMemory(c.messages[1])}
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				reader, err := service.NewReader(b.Context(), inputs[n%2])
				if err != nil {
					b.Fatal(err)
				}
				if _, err := reader.Next(); err != nil || reader.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
