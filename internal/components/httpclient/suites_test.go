package httpclient

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/sdk/sdktest"
)

// board is a page that grows.
type board struct {
	mu   sync.Mutex
	text string
}

func (b *board) add(item string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text += item + " "
	return nil
}

func (b *board) read() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text
}

func (b *board) handle(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		text := b.read()
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(text)))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	} else if body := bodyOf(r); body == "bad" {
		w.WriteHeader(http.StatusUnprocessableEntity)
	} else {
		_ = b.add(body)
	}
}

func TestTheSourcesPassTheSuite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ url, relationship string }{"get": {"URL", "success"}, "invoke": {"HTTP URL", "Response"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				page := new(board)
				s := serve(t, page.handle)
				settings := props{c.url: s.url}
				if name == "get" {
					settings["Filename"] = "page"
				}
				return connectortest.Source{
					Component: named(name), Settings: []sdktest.Setting{settings, sdktest.Every(50 * time.Millisecond)},
					Produce: page.add, Relationship: c.relationship, Delivery: connectortest.Rereads, Server: s,
				}
			})
		})
	}
}

func TestTheSinksPassTheSuite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings               props
		url, succeeded, failed string
	}{"post": {nil, "URL", "success", "failure"}, "invoke": {props{"HTTP Method": "PUT"}, "HTTP URL", "Original", "No Retry"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
				page := new(board)
				s := serve(t, page.handle)
				return connectortest.Sink{
					Component: named(name), Settings: []sdktest.Setting{merged(props{c.url: s.url}, c.settings)},
					Good: func(item string) sdktest.File { return sdktest.File{Content: item} }, Bad: sdktest.File{Content: "bad"},
					Succeeded: c.succeeded, Failed: c.failed, Stored: func() []string { return strings.Fields(page.read()) }, Server: s,
				}
			})
		})
	}
}
