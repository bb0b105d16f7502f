// Package elasticsearch writes to and searches Elasticsearch and OpenSearch.
//
// It speaks their REST API over net/http. Elastic's transport library would send a bulk request again after a lost reply,
// does not know OpenSearch's roles of nodes, and brings OpenTelemetry into the binary.
package elasticsearch

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[ElasticSearchClientServiceImpl](),
		sdk.Sink[PutElasticsearchJson](sdk.Writes(putError, bulkError, errorCount, "elasticsearch.bulk.operation.count")),
		sdk.Sink[PutElasticsearchRecord](sdk.Writes(putError, bulkError, errorCount, successCount, "record.count")),
		sdk.Source[SearchElasticsearch](sdk.Writes("mime.type", "aggregation.name", "aggregation.number", "page.number", "hit.count")),
	}
}
