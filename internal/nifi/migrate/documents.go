package migrate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/units"
)

func documentFamily() family {
	const (
		byHTTP   = "[InvokeHTTP] on the cluster's REST API"
		bySearch = "[SearchElasticsearch], or [InvokeHTTP] for a query that its input gives"
	)
	clientAuth := needless("Client Auth", "the server decides whether to ask for a certificate", "REQUIRED")
	mongoStep := []rule{
		clientAuth,
		when(is("Client Service"), needless("Mongo URI", "the Client Service takes its place"), needless("SSL Context Service", "the Client Service has its own")),
	}
	mongoPut := append([]rule{otherwise("Repeated Inserts", "fail"), otherwise("Finer Times", "truncate")}, mongoStep...)
	return family{
		packages: []string{"elasticsearch", "processors.elasticsearch", "mongodb", "processors.mongodb"},
		classes: map[string]class{
			"PutElasticsearchHttp": {becomes: "PutElasticsearchJson", rules: []rule{
				ownElasticsearchClient,
				renamed("put-es-id-attr", "Identifier Attribute"), renamed("put-es-index", "Index"), renamed("put-es-type", "Type"),
				renamed("put-es-index-op", "Index Operation"), renamed("put-es-batch-size", "Max FlowFiles Per Batch"),
				successIs("successful"),
			}},
			"PutElasticsearchHttpRecord": {becomes: "PutElasticsearchRecord", rules: []rule{
				ownElasticsearchClient,
				renamed("put-es-record-record-reader", "Record Reader"), renamed("put-es-record-record-writer", "Result Record Writer"),
				renamed("put-es-record-log-all-errors", "Log Error Responses"), renamed("put-es-record-index", "Index"),
				renamed("put-es-record-type", "Type"), needless("Character Set", "JSON is sent in UTF-8", "UTF-8"),
				always("Retain Record Path ID Field", "true"), always("Retain Record Timestamp", "true"),
				when(is("put-es-record-id-path"), differs("ID Record Path", "index and create make up an id for a record that lacks one, where NiFi failed the FlowFile")),
				when(is("Result Record Writer"), successIs("successful"),
					differs("Result Record Writer", "success gets the stored records from this writer, a FlowFile for each request, even if none was refused")),
			}},
		},
		rules: map[string][]rule{
			"PutElasticsearchJson": {when(isOwnClass, when(before(2, 0),
				otherwise("Output Error Documents", "false"), when(is("Output Error Documents", "true"), successIs("successful"))))},
			"PutElasticsearchRecord": {when(isOwnClass,
				otherwise("Date Format", "yyyy-MM-dd"), otherwise("Time Format", "HH:mm:ss"), otherwise("Timestamp Format", "yyyy-MM-dd HH:mm:ss"))},
			"MongoDBControllerService": {clientAuth},
			"GetMongo":                 mongoStep,
			"PutMongo": append([]rule{
				when(before(1, 6), when(is("Mode", "update"), when(not(is("Update Query")), otherwise("Update Query Key", "_id")))),
			}, mongoPut...),
			"PutMongoRecord": append([]rule{when(before(2, 0), when(not(before(1, 16)), otherwise("Bypass Validation", "true")))}, mongoPut...),
		},
		nearest: map[string]replacement{
			"PutElasticsearch": "[PutElasticsearchJson], on the cluster's HTTP port", "PutElasticsearch5": "[PutElasticsearchJson], on the cluster's HTTP port",
			"ConsumeElasticsearch":   "[SearchElasticsearch] with a range in its query",
			"JsonQueryElasticsearch": bySearch, "PaginatedJsonQueryElasticsearch": bySearch,
			"QueryElasticsearchHttp": bySearch, "ScrollElasticsearchHttp": "[SearchElasticsearch] with a query_string",
			"FetchElasticsearch": byHTTP, "FetchElasticsearchHttp": byHTTP, "GetElasticsearch": byHTTP,
			"DeleteByQueryElasticsearch": byHTTP, "UpdateByQueryElasticsearch": byHTTP,
			"ElasticSearchLookupService": "[RestLookupService]", "ElasticSearchStringLookupService": "[RestLookupService]",
			"GetMongoRecord":         "[GetMongo] with several results in an array, and [ConvertRecord]",
			"PutMongoBulkOperations": "[PutMongoRecord] with Update Key Fields",
		},
	}
}

func isOwnClass(j *job) bool { return j.class == j.Type }

func successIs(relationship string) rule {
	return func(j *job) { j.renameRelationship("success", relationship) }
}

// ownElasticsearchClient moves the connection that NiFi 1's HTTP processors held themselves into services.
func ownElasticsearchClient(j *job) {
	client := j.makeService("Client Service", "elasticsearch.ElasticSearchClientServiceImpl", "client")
	j.moveTo(client, "elasticsearch-http-url", "HTTP Hosts", "Username", "Username", "Password", "Password",
		"SSL Context Service", "SSL Context Service", "proxy-configuration-service", "Proxy Configuration Service")
	give := func(name, value string) {
		client.Properties = append(client.Properties, nifi.Property{Name: name, Value: value})
	}
	for _, limit := range []struct{ key, property, usual string }{
		{"elasticsearch-http-connect-timeout", "Connect Timeout", "5 secs"}, {"elasticsearch-http-response-timeout", "Read Timeout", "15 secs"},
	} {
		period, err := units.ParsePeriod(cmp.Or(j.value(limit.key), limit.usual))
		if j.remove(limit.key); err != nil || period <= 0 {
			j.note(limit.key, "left out, since it is no fixed period; set the client's %s", limit.property)
			continue
		}
		give(limit.property, strconv.FormatInt(period.Milliseconds(), 10))
	}
	suppress := cmp.Or(j.value("suppress-nulls"), "never-suppress")
	if j.remove("suppress-nulls"); suppress == "always-suppress" { // it kept what was only empty
		suppress = "suppress-nulls"
	}
	give("Suppress Null and Empty Values", suppress)

	proxyKeys := []string{
		"elasticsearch-http-proxy-host", "Proxy Server Host", "elasticsearch-http-proxy-port", "Proxy Server Port",
		"proxy-username", "Proxy User Name", "proxy-password", "Proxy User Password",
	}
	proxy := &nifi.Component{}
	byService := slices.ContainsFunc(client.Properties, func(p nifi.Property) bool { return p.Name == "Proxy Configuration Service" && !p.Unset })
	if j.is(proxyKeys[0]) && !byService {
		proxy = j.makeService("", "proxy.StandardProxyConfigurationService", "proxy")
		proxy.Properties = []nifi.Property{{Name: "Proxy Type", Value: "HTTP"}}
		client.Properties = append(client.Properties, nifi.Property{Name: "Proxy Configuration Service", Value: proxy.ID, Service: true})
	}
	j.moveTo(proxy, proxyKeys...)

	j.set("Refused Documents", "failure")
	j.note("", "it was %s; a refused document has its reason in elasticsearch.bulk.error, and an outage is waited out", j.class)
}
