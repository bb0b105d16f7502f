package registry

import (
	"testing"

	"github.com/weirflow/weir/internal/components/registry/registrytest"
)

func TestHortonworksFindsByNameBranchVersionAndIDs(t *testing.T) {
	server := registrytest.Hortonworks(t).Started().Add(orders...).Add(
		schema{Name: "orders", Branch: "a & b", Text: ordersV1}, schema{Name: "orders:k v", Text: ordersV1}, schema{Name: "j", Type: "json", Text: "{}"})
	a := asking(t, hortonworksAt(server))
	one, two := id{Name: "orders", Version: 1, Number: 1, NameNumber: 101}, id{Name: "orders", Version: 2, Number: 2, NameNumber: 101}
	a.want(id{Name: "orders"}, two, "note n")
	a.want(id{Name: "orders", Version: 1}, one, "n")
	a.want(id{Name: "orders", Branch: "a & b"}, id{Name: "orders", Branch: "a & b", Version: 3, Number: 3, NameNumber: 101}, "n")
	a.want(id{Number: 2}, two, "note n")
	a.want(id{NameNumber: 101, Version: 1}, one, "n")
	a.want(id{Name: "orders:k v"}, id{Name: "orders:k v", Version: 1, Number: 4, NameNumber: 104}, "n")

	for _, unknown := range []id{
		{Name: "order"}, {Name: "orders", Version: 9}, {Name: "orders", Branch: "dev"}, {Number: 9}, {NameNumber: 9, Version: 1}, {NameNumber: 101, Version: 9},
	} {
		a.wantRefusal(unknown, "the registry does not have it", "not found")
	}
	a.wantRefusal(id{Name: "j"}, `"json"`, "only Avro")
	a.wantRefusal(id{}, "neither a name nor an id")
}

func TestHortonworksIncludesOtherSchemas(t *testing.T) {
	server := registrytest.Hortonworks(t).Started().Add(orders...).Add(
		schema{Name: "old", Text: `{"type":"record","name":"box","includeSchemas":[{"name":"orders","version":"1"}],"fields":[{"name":"o","type":"order"}]}`},
		schema{Name: "new", Text: `{"type":"record","name":"box","includeSchemas":[{"name":"orders"}],"fields":[{"name":"o","type":"order"}]}`})
	a := asking(t, hortonworksAt(server))
	for name, fields := range map[string]int{"old": 1, "new": 2} {
		if s, err := a.Schema(t.Context(), id{Name: name}); err != nil || len(s.Fields[0].Type.Schema.Fields) != fields {
			t.Errorf("%s is %+v, %v", name, s, err)
		}
	}
}

func TestOnlyHortonworksOwnNotFoundIsFinal(t *testing.T) {
	server := registrytest.Hortonworks(t).Started().Add(orders...)
	asking(t, use[HortonworksSchemaRegistry](props{"url": server.URL})).wantOutage(id{Number: 1}, "404", "check the URL")

	a := asking(t, hortonworksAt(server))
	server.Answer(400, `{"responseCode":1114,"responseMessage":"the database is gone"}`)
	a.wantOutage(id{Number: 1}, "the database is gone")
	server.Answer(200, `{"entities":[]}`)
	a.wantOutage(id{Number: 1}, "not a schema registry's")
}
