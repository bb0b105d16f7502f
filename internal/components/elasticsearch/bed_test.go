package elasticsearch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	putJSON    = sdk.Sink[PutElasticsearchJson]()
	putRecords = sdk.Sink[PutElasticsearchRecord]()
	searchStep = sdk.Source[SearchElasticsearch]()
)

func client(url string, more ...sdktest.Setting) sdktest.Props {
	settings := append([]sdktest.Setting{sdktest.Props{"HTTP Hosts": url}}, more...)
	return sdktest.Props{"Client Service": sdktest.Service(sdk.Service[ElasticSearchClientServiceImpl](), settings...)}
}

func jsonReader(props ...sdktest.Setting) sdktest.Props {
	return sdktest.Props{"Record Reader": sdktest.Service(sdk.Service[records.JsonTreeReader](), props...)}
}

func tombstone(key string) record.Origin {
	return record.Origin{Stream: "t", Key: []byte(key), Delete: true}
}

// merged lets a later property take the place of an earlier one.
func merged(settings ...sdktest.Setting) []sdktest.Setting {
	props := sdktest.Props{}
	all := []sdktest.Setting{props}
	for _, setting := range settings {
		if more, ok := setting.(sdktest.Props); ok {
			maps.Copy(props, more)
		} else {
			all = append(all, setting)
		}
	}
	return all
}

func wantIn(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("got %.1000s, want %q in it", text, want)
	}
}

func wantEqual(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%.1500s\nwant\n%.1500s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// bed is an index of the test's own, in a real OpenSearch.
type bed struct {
	t          *testing.T
	url, index string
}

func newBed(t *testing.T, shards int) *bed {
	b := &bed{t: t}
	b.url, b.index = testserver.OpenSearch(t)
	b.do("PUT", "", fmt.Sprintf(`{"settings":{"number_of_shards":%d,"number_of_replicas":0},"mappings":{"properties":{"n":{"type":"long"}}}}`, shards))
	t.Cleanup(func() { b.do("DELETE", "*", "") })
	return b
}

func (b *bed) try(method, url, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		err = fmt.Errorf("%s %s: %s", method, url, reply)
	}
	return reply, err
}

// do calls a path after the index's name, or one of the cluster if it starts with two slashes.
func (b *bed) do(method, path, body string) []byte {
	b.t.Helper()
	url := b.url + "/" + b.index + path
	if strings.HasPrefix(path, "//") {
		url = b.url + path[1:]
	}
	reply, err := b.try(method, url, body)
	if err != nil {
		b.t.Fatal(err)
	}
	return reply
}

func (b *bed) settings(more ...sdktest.Setting) []sdktest.Setting {
	return merged(append([]sdktest.Setting{client(b.url), sdktest.Props{"Index": b.index}}, more...)...)
}

func (b *bed) start(c sdk.Component, more ...sdktest.Setting) *sdktest.Runner {
	return sdktest.Start(b.t, c, b.settings(more...)...)
}

// stored returns each document as id=source, in the order of a sort.
func (b *bed) stored(sort string) (all []string) {
	b.t.Helper()
	b.do("POST", "*/_refresh", "")
	var reply struct {
		Hits struct {
			Hits []struct {
				ID     string          `json:"_id"`
				Source json.RawMessage `json:"_source"`
			}
		}
	}
	if err := json.Unmarshal(b.do("GET", "*/_search?size=1000&sort="+sort, ""), &reply); err != nil {
		b.t.Fatal(err)
	}
	for _, hit := range reply.Hits.Hits {
		all = append(all, hit.ID+"="+string(hit.Source))
	}
	return all
}

func (b *bed) want(documents ...string) {
	b.t.Helper()
	wantEqual(b.t, b.stored("_id"), documents...)
}
