package elasticsearch

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

// script is a server that gives prepared replies: those of Elasticsearch itself, and faults that a healthy node will not show.
type script struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	replies  []string
	requests []string
	header   http.Header
}

// newScript takes replies such as `200 {...}`, or `items 201 429`. After them, it takes every action of a bulk request.
func newScript(t *testing.T, replies ...string) *script {
	s := &script{t: t, replies: replies}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

var actionLine = regexp.MustCompile(`(?m)^\{"(index|create|update|delete)":\{"_index"`)

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var content io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		content, _ = gzip.NewReader(content)
	}
	body, _ := io.ReadAll(content)
	s.requests, s.header = append(s.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body))), r.Header
	reply := "items" + strings.Repeat(" 201", len(actionLine.FindAll(body, -1)))
	if len(s.replies) > 0 {
		reply, s.replies = s.replies[0], s.replies[1:]
	}
	status, text, _ := strings.Cut(reply, " ")
	if status == "items" {
		var items []string
		for code := range strings.FieldsSeq(text) {
			if code >= "400" {
				code += `,"error":{"type":"error_` + code + `","reason":"no"}`
			}
			items = append(items, `{"index":{"status":`+code+`}}`)
		}
		status, text = "200", `{"items":[`+strings.Join(items, ",")+`]}`
	}
	if strings.Contains(text, "deprecated") {
		w.Header().Set("Warning", "299 deprecated")
	}
	code, _ := strconv.Atoi(status)
	w.WriteHeader(code)
	_, _ = io.WriteString(w, text)
}

func (s *script) start(c sdk.Component, more ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(s.t, c, merged(append([]sdktest.Setting{client(s.URL), sdktest.Props{"Index": "i"}}, more...)...)...)
}

func (s *script) seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

var marks = regexp.MustCompile(`"v":"(\w+)"`)

// marks returns the field v of each request's documents.
func (s *script) marks() (all []string) {
	for _, request := range s.seen() {
		var found []string
		for _, match := range marks.FindAllStringSubmatch(request, -1) {
			found = append(found, match[1])
		}
		all = append(all, strings.Join(found, " "))
	}
	return all
}
