package migrate

import (
	"regexp"
	"strings"
	"sync"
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
			otherwise("Maximum number of Bins", "100"), otherwise("Maximum Number of Entries", "2147483647"),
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
			needless("Queue Buffering Max Time", ownBatches, "5 millis"), needless("Queue Max Buffer Size", ownBatches, "1 MB"),
			needless("Queue Max Message", ownBatches, "1000"), needless("Debug contexts", "they are librdkafka's"),
			usual("Max Flow Segment Size", "0 B"), usual("Fail empty flow files", "false"), renamed("Kerberos Keytab Path", "Kerberos Keytab"),
			bytesWithoutUnit("Max Request Size"),
			changed("Delivery Guarantee", "-1", "all"), otherwise("Delivery Guarantee", "1"), otherwise("Transactions Enabled", "false"),
		}},
		"ConsumeKafka": {rules: []rule{
			renamed("Topic Names", "Topics"), changed("Topic Name Format", "Patterns", "pattern"),
			renamed("Max Poll Time", "Max Uncommitted Time"), otherwise("Max Uncommitted Time", "4 seconds"),
			renamed("Kerberos Keytab Path", "Kerberos Keytab"), usual("Duplicate Header Handling", "Keep Latest"),
			needless("Session Timeout", "the client keeps its session alive by itself", "60 seconds"), headerList,
		}},
		"EvaluateJsonPath": {rules: []rule{otherwise("Destination", "flowfile-attribute")}},
		"ExecuteScript":    {rules: []rule{otherwise("Script Engine", "python")}},
		"FetchFile": {rules: []rule{
			changed("Log level when file not found", "CRITICAL", "FATAL", "OFF", "NONE"),
			changed("Log level when permission denied", "CRITICAL", "FATAL", "OFF", "NONE"),
		}},
		"InvokeHTTP": {rules: cppInvokeHTTP()},
		"JoltTransformJSON": {rules: []rule{
			usual("Jolt Transformation DSL", "Shift"), otherwise("Jolt Transformation DSL", "jolt-transform-shift"),
		}},
		"ListFile":         {rules: []rule{otherwise("File Filter", ".*")}},
		"RetryFlowFile":    {rules: []rule{changed("Reuse Mode", "Fail on Reuse", "fail", "Warn on Reuse", "warn", "Reset Reuse", "reset")}},
		"RouteOnAttribute": {rules: []rule{when(not(anySet("failure")), noFailure)}},
		"RouteText": {rules: []rule{
			changed("Routing Strategy", "Dynamic Routing", "", "Route On All", "Route to 'matched' if line matches all conditions",
				"Route On Any", "Route to 'matched' if lines matches any condition"),
			changed("Matching Strategy", "Matches Regex", "Matches Regular Expression", "Contains Regex", "Contains Regular Expression"),
			usual("Segmentation Strategy", "Per Line"), usual("Grouping Fallback Value", ""),
			onlyInCpp("Segmentation Strategy", "Grouping Fallback Value"),
		}},
		"UpdateAttribute": {rules: []rule{noFailure}},
	}
	classes["PublishMQTT"] = cppPublishMQTT()
	for name := range strings.FieldsSeq("AttributesToJSON ConvertRecord ReplaceText SplitJson SplitRecord SplitText") {
		classes[name] = class{}
	}
	for name, c := range classes {
		classes[name] = class{name, c.rules}
	}
	addCppS3(classes)
	return classes
})

func headerList(j *job) {
	if p := j.given("Headers To Add As Attributes"); p != nil && !varies(p.Value) {
		var names []string
		for name := range strings.SplitSeq(p.Value, ",") {
			names = append(names, regexp.QuoteMeta(strings.TrimSpace(name)))
		}
		p.Name, p.Value = "Header Name Pattern", strings.Join(names, "|")
	}
}

func bytesWithoutUnit(property string) rule {
	return func(j *job) {
		if p := j.given(property); p != nil && p.Value != "" && strings.Trim(p.Value, "0123456789") == "" {
			p.Value += " B"
		}
	}
}

// noFailure is for a step whose failures go to Weir's error queue, since it has no relationship for them.
func noFailure(j *job) { j.renameRelationship("failure", "") }

// onlyInCpp refuses keys that Weir would take for properties of the user's own.
func onlyInCpp(keys ...string) rule {
	return func(j *job) {
		for _, key := range keys {
			if j.given(key) != nil {
				j.block(key, "only MiNiFi C++'s %s has this setting", j.class)
			}
		}
	}
}
