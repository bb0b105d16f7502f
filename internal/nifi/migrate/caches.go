package migrate

func cacheFamily() family {
	const byLookup = "[LookupAttribute] with a [SimpleDatabaseLookupService] over a table"
	return family{
		packages: []string{"distributed.cache.client", "distributed.cache.server.map", "redis.service", "lookup", "lookup.db", "lookup.maxmind", "ssl"},
		rules: map[string][]rule{
			"MapCacheServer": {
				when(func(j *job) bool { return j.given("Listen Address") == nil },
					always("Listen Address", "0.0.0.0"),
					differs("Listen Address", "it listens for other machines, as in NiFi; remove the property if only this one uses it")),
				when(is("Persistence Directory"), differs("Persistence Directory", "NiFi's files in it are not read, so the cache starts empty")),
			},
		},
		nearest: map[string]replacement{
			"DetectDuplicate":                             "[ExecuteScript] with state, or [PutDatabaseRecord] with INSERT_IGNORE",
			"DistributedMapCacheLookupService":            "[SimpleDatabaseLookupService] or [SimpleKeyValueLookupService]",
			"FetchDistributedMapCache":                    byLookup,
			"GeoEnrichIP":                                 "[LookupRecord] with an [IPLookupService]",
			"GeoEnrichIPRecord":                           "[LookupRecord] with an [IPLookupService]",
			"PropertiesFileLookupService":                 "[SimpleKeyValueLookupService]",
			"PutDistributedMapCache":                      "[PutSQL] into a table",
			"SimpleRedisDistributedMapCacheClientService": "[RedisDistributedMapCacheClientService]",
			"Notify": "[ForkEnrichment] and [JoinEnrichment], or [MergeContent] with Defragment",
			"Wait":   "[ForkEnrichment] and [JoinEnrichment], or [MergeContent] with Defragment",
		},
	}
}
