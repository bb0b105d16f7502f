package registry

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/registry/registrytest"
	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

var (
	first  = id{Name: "orders", Version: 1, Number: 1}
	second = id{Name: "orders", Version: 2, Number: 2}
)

func TestConfluentFindsBySubjectVersionAndID(t *testing.T) {
	const odd = "a b/c?d#e%f+ü"
	server := registrytest.Confluent(t).Started().Add(orders...).Add(schema{Name: odd, Text: ordersV1}, schema{Name: "gone", Text: ordersV1, Deleted: true})
	a := asking(t, confluentAt(server.URL+"/"))
	a.want(id{Name: "orders"}, second, "note n")
	a.want(id{Name: "orders", Version: 1}, first, "n")
	a.want(id{Number: 1}, first, "n")
	a.want(id{Name: odd}, id{Name: odd, Version: 1, Number: 3}, "n")
	a.want(id{Number: 4}, id{Number: 4}, "n") // old messages still have its id
}

func TestConfluentRefusesWhatItLacksOrWeirCannotRead(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(orders...).Add(
		schema{Name: "proto", Type: "PROTOBUF", Text: `syntax = "proto3";`}, schema{Name: "json", Type: "JSON", Text: `{"type":"object"}`},
		schema{Name: "key", Text: `"string"`}, schema{Name: "huge", Text: ordersV1 + strings.Repeat(" ", avro.MaxSchemaBytes)})
	a := asking(t, confluentAt(server.URL))
	a.wantRefusal(id{Name: "order"}, `the schema "order"`, "Subject 'order' not found")
	a.wantRefusal(id{Name: "orders", Version: 3}, "version 3", "Version 3 not found")
	a.wantRefusal(id{Name: "orders", Version: -7}, "not a valid version")
	a.wantRefusal(id{Number: 99}, "id 99", "Schema 99 not found")
	a.wantRefusal(id{Number: 3}, `"PROTOBUF"`, "only Avro")
	a.wantRefusal(id{Name: "json"}, `"JSON"`, "only Avro")
	a.wantRefusal(id{Name: "key"}, `must be of type "record"`)
	a.wantRefusal(id{Name: "huge"}, "limit of 4 MB")

	before := len(server.Requests())
	a.wantRefusal(id{Name: "orders", Branch: "dev"}, "no branches")
	a.wantRefusal(id{NameNumber: 1, Version: 1}, "by its subject")
	for _, name := range []string{"..", "a/../b", "a\nb", "\xff"} {
		a.wantRefusal(id{Name: name}, "cannot be a name")
	}
	a.wantRefusal(id{Name: strings.Repeat("x", maxNameBytes+1)}, "limit of 1000 bytes")
	wantRequests(t, server, before)
}

func TestAnIDNeedsNoSubjectButAnOutageIsNotTakenForNone(t *testing.T) {
	for status, outage := range map[int]bool{403: false, 404: false, 405: false, 429: true, 503: true} {
		server := registrytest.Confluent(t).Started().Add(orders...)
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			refused := strings.HasSuffix(r.URL.Path, "/versions")
			if refused {
				w.WriteHeader(status)
			}
			return refused
		})
		if a := asking(t, confluentAt(server.URL)); outage {
			a.wantOutage(id{Number: 1}, fmt.Sprint(status))
		} else {
			a.want(id{Number: 1}, id{Number: 1}, "n")
		}
	}
}

func TestANewRegistryNamesTheSubjectAtOnce(t *testing.T) {
	server := registrytest.Confluent(t).Started()
	server.Answer(200, fmt.Sprintf(`{"subject":"orders","version":1,"guid":"x","schemaType":"AVRO","schema":%q,"ts":1,"deleted":false}`, ordersV1))
	asking(t, confluentAt(server.URL)).want(id{Number: 1}, first, "n")
	wantRequests(t, server, 1)
}

func uses(subjects ...string) (references []registrytest.Reference) {
	for _, subject := range subjects {
		references = append(references, registrytest.Reference{Name: "x." + subject, Subject: subject, Version: 1})
	}
	return references
}

func TestASchemaMayUseTheTypesOfOtherSubjects(t *testing.T) {
	server := registrytest.Confluent(t).Started().Add(
		schema{Name: "unit", Deleted: true, Text: `{"type":"enum","name":"unit","namespace":"x","symbols":["kg","l"]}`},
		schema{Name: "weight", Uses: uses("unit"), Text: `{"type":"record","name":"x.weight","fields":[{"name":"u","type":"unit","default":"kg"}]}`},
		schema{Name: "volume", Uses: uses("unit"), Text: `{"type":"record","name":"x.volume","fields":[{"name":"u","type":"x.unit","default":7},
			{"name":"d","type":{"type":"bytes","logicalType":"decimal","precision":4,"scale":1}}]}`},
		schema{Name: "parcel", Uses: uses("weight", "volume"), Text: `{"type":"record","name":"parcel","fields":[
			{"name":"w","type":"x.weight"},{"name":"v","type":["null","x.volume"]},{"name":"again","type":"x.weight"}]}`},
		schema{Name: "weight", Text: ordersV1}, // a later version must not be taken
		schema{Name: "orphan", Uses: uses("lost"), Text: ordersV1},
		schema{Name: "loop", Uses: uses("loop"), Text: `{"type":"record","name":"a","fields":[{"name":"b","type":"b"}]}`})
	a := asking(t, confluentAt(server.URL))
	s := a.want(id{Name: "parcel"}, id{Name: "parcel", Version: 1, Number: 4}, "w v again")
	wantRequests(t, server, 4)

	// Its text goes into avro.schema and into files, so it must need no registry.
	alone, err := avro.ParseLax(s.Avro)
	if err != nil {
		t.Fatal(err)
	}
	weight, volume := alone.Record.Fields[0].Type.Schema, alone.Record.Fields[1].Type.Schema
	if weight.Fields[0].Default.Text() != "kg" || len(volume.Fields[0].Type.Symbols) != 2 || volume.Fields[1].Type.Kind != record.KindDecimal {
		t.Errorf("a part was lost in %s", s.Avro)
	}
	a.wantRefusal(id{Name: "orphan"}, `it uses version 1 of the schema "lost"`, "not found")
	a.wantRefusal(id{Name: "loop"}, "not a valid Avro schema")
}

func TestAnEndlessChainOfReferencesIsRefused(t *testing.T) {
	server := registrytest.Confluent(t).Started()
	for padding, says := range map[int]string{0: "limit of 200 other schemas", 1 << 20: "limit of 4 MB"} {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			_, _ = fmt.Fprintf(w, `{"schema":"%s{}","references":[{"subject":"s","version":%d}]}`, strings.Repeat(" ", padding), len(server.Requests()))
			return true
		})
		asking(t, confluentAt(server.URL)).wantRefusal(id{Name: "s"}, says)
	}
}
