package httpclient

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/catalog"
	"github.com/weirflow/weir/internal/flow"
)

func TestWorkersWithoutAKeyAreWarnedOf(t *testing.T) {
	all, err := catalog.New(Components()...)
	if err != nil {
		t.Fatal(err)
	}
	for key, warned := range map[string]bool{"": true, `key: "${uuid}",`: false} {
		f, _ := flow.Parse([]byte(`weir: 1
name: calls
processors:
  get: {type: GetHTTP, properties: {URL: "http://h", Filename: a}, routes: {success: call}}
  call: {type: InvokeHTTP, workers: 2, ` + key + ` properties: {HTTP URL: "http://h"}, routes: {Response: drop}}
`))
		_, problems := flow.Compile(f, flow.Options{Catalog: all})
		equal(t, fmt.Sprint(problems), strings.Contains(fmt.Sprint(problems), "sent again too"), warned)
	}
}
