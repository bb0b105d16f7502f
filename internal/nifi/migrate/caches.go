package migrate

func cacheFamily() family {
	return family{
		packages: []string{"distributed.cache.client", "distributed.cache.server.map", "redis.service", "lookup", "lookup.db", "lookup.maxmind", "ssl"},
		rules: map[string][]rule{
			"DistributeLoad": {
				when(isNever("Distribution Strategy", "load distribution service"),
					needless("Hostnames", "it is only for a Load Distribution Service"),
					needless("Load Distribution Service ID", "the strategy does not use it")),
			},
			"MonitorActivity": {when(is("Monitoring Scope", "cluster"), differs("Monitoring Scope", "it watches this node alone"))},
			"MapCacheServer": {
				when(func(j *job) bool { return j.given("Listen Address") == nil },
					always("Listen Address", "0.0.0.0"),
					differs("Listen Address", "it listens for other machines, as in NiFi; remove the property if only this one uses it")),
				when(is("Persistence Directory"), differs("Persistence Directory", "NiFi's files in it are not read, so the cache starts empty")),
			},
		},
		nearest: map[string]replacement{
			"DistributedMapCacheLookupService":            "[FetchDistributedMapCache], or a [SimpleDatabaseLookupService]",
			"DeduplicateRecord":                           "[SplitRecord] and [DetectDuplicate], or [QueryRecord] with SELECT DISTINCT",
			"GeoEnrichIP":                                 "[LookupRecord] with an [IPLookupService]",
			"GeoEnrichIPRecord":                           "[LookupRecord] with an [IPLookupService]",
			"PropertiesFileLookupService":                 "[SimpleKeyValueLookupService]",
			"SimpleRedisDistributedMapCacheClientService": "[RedisDistributedMapCacheClientService]",
		},
	}
}
