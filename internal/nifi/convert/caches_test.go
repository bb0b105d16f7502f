package convert

import (
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

func withCache(host string, more ...nifi.Component) *nifi.Flow {
	from := fed(ending(processor("tell", "Notify", "release-signal-id", "x", "distributed-cache-service", "client"), "success", "failure"))
	from.Root.Services = append(more,
		component("client", "org.apache.nifi.distributed.cache.client.DistributedMapCacheClientService", "Server Hostname", host),
		component("server", "org.apache.nifi.distributed.cache.server.map.DistributedMapCacheServer", "Port", "4557"))
	return from
}

func TestAServerThatOnlyTheFlowUsesBecomesABuiltInCache(t *testing.T) {
	convert(t, withCache("localhost")).finds().notes("it stands for the client and for its server").
		has("type: BuiltInCache", "Maximum Cache Entries: 10000", "Eviction Strategy: Least Frequently Used").lacks("type: MapCache")
}

func TestAServerThatIsNotInTheFileIsPointedOut(t *testing.T) {
	from := withCache("localhost")
	from.Root.Services = from.Root.Services[:1]
	convert(t, from).finds().notes("its server is not in the file").has("type: MapCacheClientService")
}

func TestAServerThatOthersMayUseStays(t *testing.T) {
	second := component("second", "org.apache.nifi.distributed.cache.client.MapCacheClientService", "Server Hostname", "localhost")
	for _, from := range []*nifi.Flow{
		withCache("nifi.example.com"), withCache("localhost", second), withCache("localhost", component("lookup", "com.acme.Lookup", "cache", "client")),
	} {
		convert(t, from).has("type: MapCacheServer", "type: MapCacheClientService").lacks("BuiltInCache")
	}
}
