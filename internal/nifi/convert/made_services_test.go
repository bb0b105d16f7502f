package convert

import "testing"

func TestAConnectionThatAProcessorHeldBecomesAService(t *testing.T) {
	put := processor("put", "org.apache.nifi.processors.elasticsearch.PutElasticsearchHttp", "elasticsearch-http-url", "http://search:9200", "put-es-index", "i")
	convert(t, fed(ending(put, "success"))).finds().
		has("put-client: type: ElasticSearchClientServiceImpl properties: HTTP Hosts: http://search:9200", "Client Service: put-client")
}
