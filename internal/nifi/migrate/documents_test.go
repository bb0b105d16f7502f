package migrate

import (
	"slices"
	"testing"
)

func TestNiFi1sHTTPProcessorsGetAClientOfTheirOwn(t *testing.T) {
	r := migrated(component("processors.elasticsearch.PutElasticsearchHttp", "1.12.1",
		"elasticsearch-http-url=http://search:9200", "Username=u", "Password=p", "SSL Context Service", "elasticsearch-http-response-timeout=2 mins",
		"elasticsearch-http-proxy-host=proxy", "elasticsearch-http-proxy-port=3128", "proxy-username", "Character Set=UTF-8",
		"put-es-index=${to}", "put-es-type=_doc", "put-es-id-attr=id", "put-es-index-op=upsert", "put-es-batch-size=5", "refresh=true"))
	if r.Type != "PutElasticsearchJson" || len(r.Services) != 2 || len(r.Unsupported) > 0 || r.Relationships["success"] != "successful" {
		t.Fatalf("it became %+v", r)
	}
	wantProperties(t, r, "Client Service="+r.Services[0].ID, "Index=${to}", "Type=_doc", "Index Operation=upsert", "Refused Documents=failure",
		"Max FlowFiles Per Batch=5", "Identifier Attribute=id", "refresh=true")
	wantProperties(t, migrated(r.Services[0]), "HTTP Hosts=http://search:9200", "Username=u", "Password=p",
		"Proxy Configuration Service="+r.Services[1].ID, "Read Timeout=120000", "Suppress Null and Empty Values=never-suppress")
	wantProperties(t, migrated(r.Services[1]), "Proxy Type=HTTP", "Proxy Server Host=proxy", "Proxy Server Port=3128")

	r = migrated(component("processors.elasticsearch.PutElasticsearchHttpRecord", "1.28.1", "elasticsearch-http-url=http://search:9200",
		"put-es-record-index=i", "put-es-record-id-path=/id", "suppress-nulls=always-suppress", "put-es-record-record-writer", "put-es-record-log-all-errors=false"))
	wantProperties(t, r, "Client Service="+r.Services[0].ID, "Index=i", "Refused Documents=failure", "ID Record Path=/id",
		"Retain Record Path ID Field=true", "Time Encoding=epoch-millis", "Failure Scope=flowfile")
	if client := pairs(migrated(r.Services[0]).Properties); !slices.Contains(client, "Suppress Null and Empty Values=suppress-nulls") || r.Relationships["success"] != "original" {
		t.Errorf("the client has %q, and the relationships are %v", client, r.Relationships)
	}
}

func TestNiFi1sSuccessLacksRefusedDocumentsOnlyIfTheyGoToErrors(t *testing.T) {
	for setting, want := range map[string]string{"true": "successful", "false": "original"} {
		r := migrated(component("processors.elasticsearch.PutElasticsearchJson", "1.28.1", "put-es-json-error-documents="+setting))
		if got := r.Relationships["success"]; got != want {
			t.Errorf("with %s, success became %s, want %s", setting, got, want)
		}
	}
}

func TestAMongoProcessorHasOneConnection(t *testing.T) {
	const put = "processors.mongodb.PutMongo"
	wantProperties(t, migrated(component(put, "1.28.1", "mongo-client-service=s", "Mongo URI=mongodb://old", "ssl-client-auth=NONE", "Update Query Key=_id")),
		"Client Service=s", "Repeated Inserts=fail", "Finer Times=truncate")
	wantProperties(t, migrated(component(put, "1.5.0", "Mongo URI=mongodb://db", "Write Concern=MAJORITY", "Mode=update")),
		"Mongo URI=mongodb://db", "Write Concern=MAJORITY", "Repeated Inserts=fail", "Finer Times=truncate", "Mode=update", "Update Query Key=_id")
}
