package export_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
)

const withBuiltInCaches = `
services:
  theirs: {type: MapCacheClientService, properties: {Server Hostname: elsewhere}}
  seen: {type: BuiltInCache, properties: {Maximum Cache Entries: 50}}
processors:
  once: {type: DetectDuplicate, properties: {Distributed Cache Service: seen}}
  tell: {type: Notify, properties: {Release Signal Identifier: x}}
  hold: {type: Wait, properties: {Release Signal Identifier: x}}
`

func TestEachBuiltInCacheBecomesAServerAndItsClient(t *testing.T) {
	f, report := exported(t, withBuiltInCaches)
	wantProperties(t, &f.Root, "seen", "Server Hostname=localhost", "Server Port=4558")
	wantProperties(t, &f.Root, "seen-server", "Port=4558", "Maximum Cache Entries=50", "Eviction Strategy=Least Recently Used")
	wantProperties(t, &f.Root, "built-in-cache", "Server Hostname=localhost", "Server Port=4559")
	wantProperties(t, &f.Root, "built-in-cache-server", "Port=4559", "Maximum Cache Entries=1000000", "Eviction Strategy=Least Recently Used")
	for _, step := range []string{"tell", "hold"} {
		wantProperties(t, &f.Root, step, "Release Signal Identifier=x", "Distributed Cache Service=@built-in-cache")
	}
	wantFindings(t, report.Unsupported)
	wantFindings(t, report.Needs, "seen:", "tell:")
	roundTrip(t, parse(t, withBuiltInCaches))

	if back := string(flow.Marshal(imported(t, asNiFiSavesIt(t, parse(t, withBuiltInCaches))).Flow)); strings.Count(back, "type: BuiltInCache") != 2 || strings.Contains(back, "MapCacheServer") {
		t.Errorf("without the residue it comes back as:\n%s", back)
	}
}

func TestAChangedServerComesBackWithAllItsSteps(t *testing.T) {
	definition, _ := write(t, parse(t, withBuiltInCaches))
	for changed, property := range map[string]string{
		"built-in-cache": "Communications Timeout", "built-in-cache-server": "Maximum Cache Entries", "seen-server": "Maximum Cache Entries", "tell": "Signal Counter Delta",
	} {
		back := string(flow.Marshal(imported(t, edited(t, definition, func(top object) { named(top, changed)["properties"].(object)[property] = "77" })).Flow))
		servers, clients := strings.Count(back, "type: MapCacheServer"), strings.Count(back, "type: MapCacheClientService")
		if shared := strings.Count(back, "Service: built-in-cache"); !strings.Contains(back, "77") || servers != clients-1 || shared == 1 {
			t.Errorf("after a change to %s:\n%s", changed, back)
		}
	}
}
