// Package registrytest runs schema registries for tests. They follow the read-only part of Confluent's and Hortonworks'
// APIs, as their sources have it, errors included.
package registrytest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Schema is one version of a subject or name.
type Schema struct {
	Name, Text string
	Type       string // unless it is Avro
	Branch     string // unless it is Hortonworks' MASTER
	Uses       []Reference
	Deleted    bool // softly

	// Set by Add. ID and Version count from 1.
	ID, NameID, Version int
}

// Reference names a version of another subject, in Confluent's registry.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Server is one registry. It is not started, so that a test may give it TLS.
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	schemas  []Schema
	requests []*http.Request
	before   func(http.ResponseWriter, *http.Request) bool
}

func newServer(t testing.TB, routes func(*Server, *http.ServeMux)) *Server {
	s, mux := new(Server), http.NewServeMux()
	routes(s, mux)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		before := s.before
		s.mu.Unlock()
		if before == nil || !before(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// Started starts the server without TLS.
func (s *Server) Started() *Server {
	s.Start()
	return s
}

// Add registers each schema as the next version of its name.
func (s *Server) Add(schemas ...Schema) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, schema := range schemas {
		schema.ID, schema.NameID, schema.Version = len(s.schemas)+1, 101+len(s.schemas), 1
		for _, earlier := range s.schemas {
			if earlier.Name == schema.Name {
				schema.NameID, schema.Version = earlier.NameID, earlier.Version+1
			}
		}
		s.schemas = append(s.schemas, schema)
	}
	return s
}

// Intercept lets before see each request first, and tell whether it has answered. nil ends that.
func (s *Server) Intercept(before func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = before
}

// Answer gives every request the same answer.
func (s *Server) Answer(status int, body string) {
	s.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body)) // the client may have left
		return true
	})
}

// Requests returns all that came so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// latest returns the last schema that matches.
func (s *Server) latest(matches func(Schema) bool) (Schema, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, schema := range slices.Backward(s.schemas) {
		if matches(schema) {
			return schema, true
		}
	}
	return Schema{}, false
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
