// Package cache has the services that keep a shared map: the built-in one, clients of Redis and of a map cache server, and
// that server.
package cache

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[BuiltInCache](),
		sdk.Service[MapCacheClientService](sdk.Was("DistributedMapCacheClientService")),
		sdk.Service[MapCacheServer](sdk.Was("DistributedMapCacheServer"), sdk.Serves(), sdk.Restricted()),
		sdk.Service[RedisConnectionPoolService](),
		sdk.Service[RedisDistributedMapCacheClientService](),
	}
}

var (
	_ sdk.Cache = (*BuiltInCache)(nil)
	_ sdk.Cache = (*MapCacheClientService)(nil)
	_ sdk.Cache = (*RedisDistributedMapCacheClientService)(nil)
)
