package export

import "github.com/weirflow/weir/internal/kit/ruleset"

var (
	noEscape   = map[string]string{"Escape Character": ""}
	avroCodecs = map[string][]string{"Compression Format": {"ZSTANDARD", "XZ"}}
	pemStores  = map[string][]string{"Keystore Type": {"PEM"}, "Truststore Type": {"PEM"}}
)

// types has a row for each built-in component.
var types = map[string]Type{
	"AttributesToJSON": {Class: "processors.standard.AttributesToJSON", Bundle: "standard"},
	"AvroReader":       {Class: "avro.AvroReader", Bundle: "record-serialization-services"},
	"AvroRecordSetWriter": {
		Class: "avro.AvroRecordSetWriter", Bundle: "record-serialization-services",
		Own:   []string{"Mixed Number Type"},
		Older: []string{"schema-protocol-version"},
		Lacks: avroCodecs,
	},
	"AvroSchemaRegistry": {
		Class: "schemaregistry.services.AvroSchemaRegistry", Bundle: "registry",
		Older:  []string{"avro-reg-validated-field-names"},
		adjust: fieldNames,
	},
	"CSVReader": {
		Class: "csv.CSVReader", Bundle: "record-serialization-services",
		Own:      []string{"Inferred Fraction Type", "Starting Row", "Decimal Separator", "Time Encoding", "Infer Other Spellings"},
		Defaults: noEscape,
	},
	"CSVRecordLookupService": {
		Class: "lookup.CSVRecordLookupService", Bundle: "lookup-services",
		Own:      []string{"Starting Row"},
		Defaults: noEscape,
	},
	"CSVRecordSetWriter": {
		Class: "csv.CSVRecordSetWriter", Bundle: "record-serialization-services",
		Own:      []string{"Include Byte Order Mark", "Escape Formulas", "Decimal Separator", "Time Encoding"},
		Older:    []string{"schema-protocol-version"},
		Defaults: noEscape,
	},
	"CaptureChangeMySQL": {
		Class: "cdc.mysql.processors.CaptureChangeMySQL", Bundle: "cdc-mysql",
		Own:    []string{"Database Connection Pooling Service", "Output Format", "Snapshot", "Tables", "Excluded Tables", "Key", "Batch Size", "Connections"},
		Older:  []string{"State Update Interval", "Distributed Map Cache Client"},
		adjust: binlogDriver,
	},
	"ChangeReader": {Instead: "JsonTreeReader, and a step that unwraps each envelope"},
	"ConfluentEncodedSchemaReferenceReader": {
		Class: "confluent.schemaregistry.ConfluentEncodedSchemaReferenceReader", Bundle: "confluent-platform",
	},
	"ConfluentEncodedSchemaReferenceWriter": {
		Class: "confluent.schemaregistry.ConfluentEncodedSchemaReferenceWriter", Bundle: "confluent-platform",
	},
	"ConfluentSchemaRegistry": {Class: "confluent.schemaregistry.ConfluentSchemaRegistry", Bundle: "confluent-platform"},
	"ConsumeKafka":            consumeKafka,
	"ConsumeKafkaRecord":      consumeKafka,
	"ControlRate":             {Class: "processors.standard.ControlRate", Bundle: "standard"},
	"ConvertAvroToJSON": {
		Was:     "processors.avro.ConvertAvroToJSON",
		Instead: "ConvertRecord with an AvroReader and a JsonRecordSetWriter",
	},
	"ConvertJSONToAvro": {
		Was:     "processors.kite.ConvertJSONToAvro",
		Instead: "ConvertRecord with a JsonTreeReader and an AvroRecordSetWriter",
	},
	"ConvertJSONToSQL": {
		Was:     "processors.standard.ConvertJSONToSQL",
		Instead: "PutDatabaseRecord with a JsonTreeReader, in place of this step and its PutSQL",
		Own:     []string{"Missing Table Strategy", "Delete Matching"},
	},
	"ConvertRecord": {Class: "processors.standard.ConvertRecord", Bundle: "standard", Own: []string{"Failure Scope"}},
	"DBCPConnectionPool": {
		Class: "dbcp.DBCPConnectionPool", Bundle: "dbcp-service",
		Own:    []string{"SSL Context Service"},
		Older:  []string{"Kerberos Credentials Service", "Kerberos Principal", "Kerberos Password"},
		adjust: jdbcPool,
	},
	"DBCPConnectionPoolLookup":    {Class: "dbcp.DBCPConnectionPoolLookup", Bundle: "dbcp-service"},
	"DatabaseRecordLookupService": {Class: "lookup.db.DatabaseRecordLookupService", Bundle: "lookup-services"},
	"EnforceOrder":                {Class: "processors.standard.EnforceOrder", Bundle: "standard"},
	"EvaluateJsonPath":            {Class: "processors.standard.EvaluateJsonPath", Bundle: "standard", adjust: jsonIntoAttributes},
	"EvaluateXPath":               {Class: "processors.standard.EvaluateXPath", Bundle: "standard"},
	"ExcelReader": {
		Class: "excel.ExcelReader", Bundle: "poi",
		Own: []string{"Inferred Fraction Type", "Error Cells", "Decimal Separator", "Time Encoding", "Infer Other Spellings"},
	},
	"ExecuteSQL":       {Class: "processors.standard.ExecuteSQL", Bundle: "standard", Own: []string{"Time Types"}, Lacks: avroCodecs},
	"ExecuteSQLRecord": {Class: "processors.standard.ExecuteSQLRecord", Bundle: "standard", Own: []string{"Time Types"}},
	"ExecuteScript": {
		Class: "processors.script.ExecuteScript", Bundle: "scripting",
		Own:    []string{"Script Time Limit", "Script Memory Limit", "Run Without Input"},
		adjust: scriptEngine,
	},
	"ExtractAvroMetadata": {Class: "processors.avro.ExtractAvroMetadata", Bundle: "avro"},
	"ExtractText":         {Class: "processors.standard.ExtractText", Bundle: "standard"},
	"FetchFile":           {Class: "processors.standard.FetchFile", Bundle: "standard"},
	"ForkEnrichment":      {Class: "processors.standard.ForkEnrichment", Bundle: "standard"},
	"FreeFormTextRecordSetWriter": {
		Class: "text.FreeFormTextRecordSetWriter", Bundle: "record-serialization-services",
		Own: []string{"Date Format", "Time Format", "Timestamp Format", "Time Encoding"},
	},
	"GenerateFlowFile":   {Class: "processors.standard.GenerateFlowFile", Bundle: "standard"},
	"GenerateTableFetch": {Class: "processors.standard.GenerateTableFetch", Bundle: "standard", Own: []string{"Commit Delay"}},
	"GetFile": {
		Class: "processors.standard.GetFile", Bundle: "standard",
		Own: []string{"Quiet Time", "Unfinished File Filter"},
	},
	"GrokReader": {
		Class: "grok.GrokReader", Bundle: "record-serialization-services",
		Own: []string{"Character Set", "Date Format", "Time Format", "Timestamp Format", "Time Encoding", "Decimal Separator"},
	},
	"HandleHttpRequest": {
		Class: "processors.standard.HandleHttpRequest", Bundle: "standard",
		Own: []string{"Listen Address", "Maximum Connections", "Maximum Request Size", "Client Timeout"},
	},
	"HandleHttpResponse": {Class: "processors.standard.HandleHttpResponse", Bundle: "standard"},
	"HikariCPConnectionPool": {
		Class: "dbcp.HikariCPConnectionPool", Bundle: "dbcp-service",
		Own:    []string{"SSL Context Service"},
		adjust: jdbcPool,
	},
	"HortonworksSchemaRegistry": {
		Was:     "schemaregistry.hortonworks.HortonworksSchemaRegistry",
		Instead: "ConfluentSchemaRegistry or AvroSchemaRegistry",
		Own:     []string{"Communications Timeout"},
	},
	"IPLookupService": {Class: "lookup.maxmind.IPLookupService", Bundle: "lookup-services"},
	"JoinEnrichment": {
		Class: "processors.standard.JoinEnrichment", Bundle: "standard",
		Own: []string{"Query Time Limit", "Maximum Held Size"},
	},
	"JoltTransformJSON":   {Class: "processors.jolt.JoltTransformJSON", Bundle: "jolt"},
	"JoltTransformRecord": {Class: "processors.jolt.JoltTransformRecord", Bundle: "jolt", Own: []string{"Failure Scope"}},
	"JsonPathReader": {
		Class: "json.JsonPathReader", Bundle: "record-serialization-services",
		Own:    []string{"Inferred Fraction Type", "Max Record Size", "Character Set", "Time Encoding", "Decimal Separator"},
		Older:  []string{"Allow Comments"},
		adjust: jsonComments,
	},
	"JsonRecordSetWriter": {
		Class: "json.JsonRecordSetWriter", Bundle: "record-serialization-services",
		Own:   []string{"Time Encoding"},
		Older: []string{"schema-protocol-version"},
	},
	"JsonTreeReader": {
		Class: "json.JsonTreeReader", Bundle: "record-serialization-services",
		Own:    []string{"Unchanged Records", "Inferred Fraction Type", "Max Record Size", "Character Set", "Time Encoding", "Decimal Separator"},
		Older:  []string{"Allow Comments"},
		adjust: jsonComments,
	},
	"Kafka3ConnectionService": kafkaService,
	"ListDatabaseTables":      {Class: "processors.standard.ListDatabaseTables", Bundle: "standard"},
	"ListFile": {
		Class: "processors.standard.ListFile", Bundle: "standard",
		Own: []string{"Quiet Time", "Unfinished File Filter"},
	},
	"ListenHTTP": {
		Class: "processors.standard.ListenHTTP", Bundle: "standard",
		Own:   []string{"Listen Address", "Maximum Connections", "Maximum Request Size", "Client Timeout"},
		Older: []string{"Max Data to Receive per Second"},
	},
	"ListenSyslog": {
		Class: "processors.standard.ListenSyslog", Bundle: "standard",
		Own: []string{"Listen Address", "Maximum Connections"},
	},
	"LogAttribute": {
		Class: "processors.standard.LogAttribute", Bundle: "standard",
		Defaults: map[string]string{"Character Set": "UTF-8"},
	},
	"LogMessage":            {Class: "processors.standard.LogMessage", Bundle: "standard"},
	"LookupAttribute":       {Class: "processors.standard.LookupAttribute", Bundle: "standard"},
	"LookupRecord":          {Class: "processors.standard.LookupRecord", Bundle: "standard", Own: []string{"Failure Scope"}},
	"MapCacheClientService": {Class: "distributed.cache.client.MapCacheClientService", Bundle: "distributed-cache-services"},
	"MapCacheServer": {
		Class: "distributed.cache.server.map.MapCacheServer", Bundle: "distributed-cache-services",
		Own: []string{"Listen Address", "Client Auth"},
	},
	"MapTables":     {Instead: "UpdateRecord or QueryRecord for each table"},
	"MergeContent":  {Class: "processors.standard.MergeContent", Bundle: "standard", Own: []string{"Maximum Bin Memory"}},
	"MergeRecord":   {Class: "processors.standard.MergeRecord", Bundle: "standard", Own: []string{"Failure Scope", "Maximum Bin Memory"}},
	"ParquetReader": {Class: "parquet.ParquetReader", Bundle: "parquet"},
	"ParquetRecordSetWriter": {
		Class: "parquet.ParquetRecordSetWriter", Bundle: "parquet",
		Own:   []string{"Mixed Number Type"},
		Older: []string{"schema-protocol-version"},
	},
	"PartitionRecord":    {Class: "processors.standard.PartitionRecord", Bundle: "standard", Own: []string{"Failure Scope"}},
	"PublishKafka":       publishKafka,
	"PublishKafkaRecord": publishKafka,
	"PutDatabaseRecord": {
		Class: "processors.standard.PutDatabaseRecord", Bundle: "standard",
		Own:   []string{"Delete Matching", "Delete On Tombstone", "Key Record Reader", "Failure Scope", "Delivery", "Ledger Table", "Missing Table Strategy", "NUL Character Strategy"},
		Lacks: map[string][]string{"Statement Type": {"Use Change Events"}},
	},
	"PutFile":       {Class: "processors.standard.PutFile", Bundle: "standard"},
	"PutMatrixGate": {Instead: "InvokeHTTP, or PutDatabaseRecord"},
	"PutSQL": {
		Class: "processors.standard.PutSQL", Bundle: "standard",
		Own: []string{"Delivery", "Ledger Table", "Missing Table Strategy"},
	},
	"PutTables":          {Instead: "UpdateDatabaseTable and PutDatabaseRecord"},
	"QueryDatabaseTable": {Class: "processors.standard.QueryDatabaseTable", Bundle: "standard", Own: []string{"Commit Delay", "Time Types"}},
	"QueryDatabaseTableRecord": {
		Class: "processors.standard.QueryDatabaseTableRecord", Bundle: "standard",
		Own: []string{"Commit Delay", "Time Types"},
	},
	"QueryRecord": {
		Class: "processors.standard.QueryRecord", Bundle: "standard",
		Own:   []string{"Failure Scope", "Query Time Limit"},
		Older: []string{"Cache Schema"},
	},
	"ReadTables":                            {Instead: "ListDatabaseTables, GenerateTableFetch and ExecuteSQLRecord"},
	"ReaderLookup":                          {Class: "lookup.ReaderLookup", Bundle: "record-serialization-services"},
	"RedisConnectionPoolService":            {Class: "redis.service.RedisConnectionPoolService", Bundle: "redis"},
	"RedisDistributedMapCacheClientService": {Class: "redis.service.RedisDistributedMapCacheClientService", Bundle: "redis"},
	"ReplaceText":                           {Class: "processors.standard.ReplaceText", Bundle: "standard", Own: []string{"Backslashes In Results"}},
	"RetryFlowFile":                         {Class: "processors.standard.RetryFlowFile", Bundle: "standard"},
	"RouteOnAttribute":                      {Class: "processors.standard.RouteOnAttribute", Bundle: "standard"},
	"RouteText":                             {Class: "processors.standard.RouteText", Bundle: "standard"},
	"ScriptedFilterRecord": {
		Class: "processors.script.ScriptedFilterRecord", Bundle: "scripting",
		Own:    []string{"Failure Scope", "Script Time Limit", "Script Memory Limit"},
		adjust: scriptEngine,
	},
	"ScriptedReader": {
		Class: "record.script.ScriptedReader", Bundle: "scripting",
		Own:    []string{"Script Time Limit", "Script Memory Limit"},
		adjust: scriptEngine,
	},
	"ScriptedRecordSetWriter": {
		Class: "record.script.ScriptedRecordSetWriter", Bundle: "scripting",
		Own:    []string{"Script Time Limit", "Script Memory Limit"},
		adjust: scriptEngine,
	},
	"ScriptedTransformRecord": {
		Class: "processors.script.ScriptedTransformRecord", Bundle: "scripting",
		Own:    []string{"Failure Scope", "Script Time Limit", "Script Memory Limit"},
		adjust: scriptEngine,
	},
	"SimpleCsvFileLookupService": {
		Class: "lookup.SimpleCsvFileLookupService", Bundle: "lookup-services",
		Own:      []string{"Starting Row"},
		Defaults: noEscape,
	},
	"SimpleDatabaseLookupService": {Class: "lookup.db.SimpleDatabaseLookupService", Bundle: "lookup-services"},
	"SimpleKeyValueLookupService": {Class: "lookup.SimpleKeyValueLookupService", Bundle: "lookup-services"},
	"SplitAvro":                   {Class: "processors.avro.SplitAvro", Bundle: "avro"},
	"SplitJson":                   {Class: "processors.standard.SplitJson", Bundle: "standard"},
	"SplitRecord":                 {Class: "processors.standard.SplitRecord", Bundle: "standard", Own: []string{"Failure Scope"}},
	"SplitText":                   {Class: "processors.standard.SplitText", Bundle: "standard"},
	"SplitXml":                    {Class: "processors.standard.SplitXml", Bundle: "standard"},
	"StandardHttpContextMap":      {Class: "http.StandardHttpContextMap", Bundle: "http-context-map"},
	"StandardRestrictedSSLContextService": {
		Class: "ssl.StandardRestrictedSSLContextService", Bundle: "ssl-context-service",
		Own:   []string{"Private Key Filename"},
		Lacks: pemStores,
	},
	"StandardSSLContextService": {
		Class: "ssl.StandardSSLContextService", Bundle: "ssl-context-service",
		Own:   []string{"Private Key Filename"},
		Lacks: pemStores,
	},
	"TextReader": {Instead: "GrokReader"},
	"UpdateAttribute": {
		Class: "processors.attributes.UpdateAttribute", Bundle: "update-attribute",
		Older:  []string{ruleset.Policy},
		adjust: advancedRules,
	},
	"UpdateDatabaseTable": {Class: "processors.standard.UpdateDatabaseTable", Bundle: "standard"},
	"UpdateRecord":        {Class: "processors.standard.UpdateRecord", Bundle: "standard", Own: []string{"Failure Scope"}},
	"ValidateRecord":      {Class: "processors.standard.ValidateRecord", Bundle: "standard", Own: []string{"Failure Scope"}, adjust: schemaByName},
	"VolatileSchemaCache": {Class: "schema.inference.VolatileSchemaCache", Bundle: "record-serialization-services"},
	"XMLReader": {
		Class: "xml.XMLReader", Bundle: "record-serialization-services",
		Own:      []string{"Inferred Fraction Type", "List Elements", "Character Set", "Time Encoding", "Decimal Separator"},
		Defaults: map[string]string{"Field Name for Content": "value"},
	},
	"XMLRecordSetWriter": {
		Class: "xml.XMLRecordSetWriter", Bundle: "record-serialization-services",
		Own:   []string{"Time Encoding"},
		Older: []string{"schema-protocol-version"},
	},
}
