package migrate

import (
	"strings"
	"sync"

	"github.com/weirflow/weir/internal/nifi"
)

// cppClasses are MiNiFi C++'s components that do what NiFi's of the same name do. Its database processors do not: they
// use ODBC, and write JSON.
var cppClasses = sync.OnceValue(func() map[string]class {
	const ownBatches = "Weir sizes its own batches"
	classes := map[string]class{
		"LogAttribute": {rules: []rule{
			needless("FlowFiles To Log", ownBatches, "0", "1"),
			needless("Maximum Payload Line Length", "Weir does not break lines", "0"),
			usual("Hexencode Payload", "false"),
			changed("Log Level", "critical", "error"),
		}},
		"MergeContent": {rules: []rule{
			needless("Batch Size", ownBatches, "1"),
			renamed("Header File", "Header"), renamed("Footer File", "Footer"), renamed("Demarcator File", "Demarcator"),
			otherwise("Delimiter Strategy", "Filename"),
			when(not(is("Maximum number of Bins")), always("Maximum number of Bins", "100")),
			bytesWithoutUnit("Minimum Group Size"), bytesWithoutUnit("Maximum Group Size"),
		}},
		"GenerateFlowFile": {rules: []rule{
			otherwise("File Size", "1 kB"), otherwise("Data Format", "Binary"), otherwise("Unique FlowFiles", "true"), bytesWithoutUnit("File Size"),
		}},
		"GetFile": {rules: []rule{
			otherwise("File Filter", ".*"), bytesWithoutUnit("Minimum File Size"), bytesWithoutUnit("Maximum File Size"),
			usual("Maximum File Size", "0 B"), usual("Maximum File Age", "0 sec"),
		}},
		"PutFile": {rules: []rule{otherwise("Directory", "."), usual("Maximum File Count", "-1")}},
		"PublishKafka": {rules: []rule{
			renamed("Known Brokers", "Kafka Brokers"), renamed("Client Name", "client.id"),
			renamed("Compress Codec", "Compression Type"), renamed("Attributes to Send as Headers", "FlowFile Attribute Header Pattern"),
			renamed("Message Timeout", "Acknowledgment Wait Time"), otherwise("Acknowledgment Wait Time", "30 sec"),
			needless("Request Timeout", "the Acknowledgment Wait Time bounds all tries", "10 sec"),
			needless("Batch Size", ownBatches, "10"), needless("Target Batch Payload Size", ownBatches, "512 KB"),
			needless("Queue Buffering Max Time", ownBatches), needless("Queue Max Buffer Size", ownBatches), needless("Queue Max Message", ownBatches),
			changed("Delivery Guarantee", "-1", "all"), otherwise("Delivery Guarantee", "1"), otherwise("Transactions Enabled", "false"),
		}},
		"ConsumeKafka": {rules: []rule{
			renamed("Topic Names", "Topics"), changed("Topic Name Format", "Patterns", "pattern"),
			renamed("Max Poll Time", "Max Uncommitted Time"), changed("Key Attribute Encoding", "UTF-8", "utf-8"),
		}},
		"ExecuteScript": {rules: []rule{otherwise("Script Engine", "python")}},
	}
	for name := range strings.FieldsSeq("AttributesToJSON EvaluateJsonPath FetchFile ListFile ReplaceText RetryFlowFile RouteOnAttribute " +
		"RouteText SplitJson SplitText UpdateAttribute") {
		classes[name] = class{}
	}
	for name, c := range classes {
		classes[name] = class{name, c.rules}
	}
	classes["UpdateAttribute"] = class{"UpdateAttribute", []rule{func(j *job) { j.renameRelationship("failure", "") }}}
	classes["RouteOnAttribute"] = class{"RouteOnAttribute", []rule{func(j *job) {
		if j.given("failure") == nil {
			j.renameRelationship("failure", "")
		}
	}}}
	return classes
})

func bytesWithoutUnit(property string) rule {
	return func(j *job) {
		if p := j.given(property); p != nil && isDigits(p) {
			p.Value += " B"
		}
	}
}

func isDigits(p *nifi.Property) bool {
	return p.Value != "" && strings.Trim(p.Value, "0123456789") == ""
}
