package registrytest

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
)

// Confluent returns a registry with Confluent's API.
func Confluent(t testing.TB) *Server {
	return newServer(t, func(s *Server, mux *http.ServeMux) {
		mux.HandleFunc("GET /subjects/{subject}/versions/{version}", s.confluentVersion)
		mux.HandleFunc("GET /schemas/ids/{id}", s.confluentID(confluentText))
		mux.HandleFunc("GET /schemas/ids/{id}/versions", s.confluentID(func(schema Schema) any {
			if schema.Deleted {
				return []object{}
			}
			return []object{{"subject": schema.Name, "version": schema.Version}}
		}))
		mux.HandleFunc("GET /subjects", func(w http.ResponseWriter, _ *http.Request) {
			subjects := []string{}
			if schema, found := s.latest(func(Schema) bool { return true }); found {
				subjects = append(subjects, schema.Name)
			}
			reply(w, http.StatusOK, subjects)
		})
		mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusNotFound, object{"error_code": 404, "message": "HTTP 404 Not Found"})
		})
	})
}

func confluentText(schema Schema) any {
	body := object{"schema": schema.Text}
	if schema.Type != "" {
		body["schemaType"] = schema.Type
	}
	if schema.Uses != nil {
		body["references"] = schema.Uses
	}
	return body
}

func confluentError(w http.ResponseWriter, code int, format string, args ...any) {
	reply(w, code/100, object{"error_code": code, "message": fmt.Sprintf(format, args...)})
}

func (s *Server) confluentID(body func(Schema) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if schema, found := s.latest(func(each Schema) bool { return strconv.Itoa(each.ID) == r.PathValue("id") }); found {
			reply(w, http.StatusOK, body(schema))
		} else {
			confluentError(w, 40403, "Schema %s not found", r.PathValue("id"))
		}
	}
}

func (s *Server) confluentVersion(w http.ResponseWriter, r *http.Request) {
	subject, text := r.PathValue("subject"), r.PathValue("version")
	version, _ := strconv.Atoi(text)
	newest := text == "latest" || version == -1
	visible := func(each Schema) bool {
		return each.Name == subject && (!each.Deleted || r.FormValue("deleted") == "true")
	}
	_, known := s.latest(visible)
	switch schema, found := s.latest(func(each Schema) bool { return visible(each) && (newest || each.Version == version) }); {
	case !newest && version < 1:
		confluentError(w, 42202, "The specified version '%s' is not a valid version id.", text)
	case !known:
		confluentError(w, 40401, "Subject '%s' not found.", subject)
	case !found:
		confluentError(w, 40402, "Version %d not found.", version)
	default:
		body := confluentText(schema).(object)
		body["subject"], body["version"], body["id"] = schema.Name, schema.Version, schema.ID
		reply(w, http.StatusOK, body)
	}
}
