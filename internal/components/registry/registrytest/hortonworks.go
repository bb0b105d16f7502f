package registrytest

import (
	"cmp"
	"net/http"
	"strconv"
	"testing"
)

// Hortonworks returns a registry with Hortonworks' API, under /api/v1. The ids of its names count from 101.
func Hortonworks(t testing.TB) *Server {
	return newServer(t, func(s *Server, mux *http.ServeMux) {
		route := func(path string, body func(Schema) object, matches func(*http.Request, Schema) bool) {
			mux.HandleFunc("GET /api/v1/schemaregistry"+path, func(w http.ResponseWriter, r *http.Request) {
				if schema, found := s.latest(func(each Schema) bool { return matches(r, each) }); found {
					reply(w, http.StatusOK, body(schema))
				} else {
					reply(w, http.StatusNotFound, object{"responseCode": 1101, "responseMessage": "Entity with id [" + r.URL.Path + "] not found."})
				}
			})
		}
		named := func(r *http.Request, each Schema) bool { return each.Name == r.PathValue("name") }
		numbered := func(r *http.Request, n int) bool { return strconv.Itoa(n) == r.PathValue("number") }

		route("/schemas/{name}", hortonworksName, named)
		route("/schemasById/{number}", hortonworksName, func(r *http.Request, each Schema) bool { return numbered(r, each.NameID) })
		route("/schemas/versionsById/{number}", hortonworksVersion, func(r *http.Request, each Schema) bool { return numbered(r, each.ID) })
		route("/schemas/{name}/versions/{number}", hortonworksVersion, func(r *http.Request, each Schema) bool {
			return named(r, each) && numbered(r, each.Version)
		})
		route("/schemas/{name}/versions/latest", hortonworksVersion, func(r *http.Request, each Schema) bool {
			return named(r, each) && cmp.Or(each.Branch, "MASTER") == cmp.Or(r.FormValue("branch"), "MASTER")
		})
		mux.HandleFunc("GET /api/v1/schemaregistry/schemaproviders", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, object{"entities": []object{{"type": "avro"}, {"type": "json"}}})
		})
	})
}

func hortonworksName(schema Schema) object {
	return object{"id": schema.NameID, "schemaMetadata": object{"name": schema.Name, "type": cmp.Or(schema.Type, "avro"), "schemaGroup": "Kafka"}}
}

func hortonworksVersion(schema Schema) object {
	const enabled = 5
	return object{
		"id": schema.ID, "schemaMetadataId": schema.NameID, "name": schema.Name, "version": schema.Version,
		"schemaText": schema.Text, "stateId": enabled, "mergeInfo": nil,
	}
}
