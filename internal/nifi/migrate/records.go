package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/nifi"
)

func recordFamily() family {
	const strategy, writeStrategy = "Schema Access Strategy", "Schema Write Strategy"
	namedSchema := when(before(1, 9), otherwise(strategy, "schema-name"))
	writerSchema := when(before(1, 4), otherwise(strategy, "schema-name"))
	textWriter := []rule{writerSchema, when(before(1, 9), otherwise(writeStrategy, "schema-name"))}
	csvFile := []rule{csvMarks, otherwise("Starting Row", "1")}
	const byConversion = "[ConvertRecord] with a reader and a writer for the two formats"
	return family{
		packages: []string{
			"avro", "csv", "excel", "grok", "json", "parquet", "text", "xml", "schema.inference", "schemaregistry.services",
			"schemaregistry.hortonworks", "confluent.schemaregistry",
		},
		rules: map[string][]rule{
			"AvroRecordSetWriter": {writerSchema},
			"AvroSchemaRegistry": {
				renamed("Validate Field Names", "avro-reg-validated-field-names"),
				when(is("avro-reg-validated-field-names", "false"), always("Validation Strategy", "NONE")),
				when(is("avro-reg-validated-field-names", "true", "false"), func(j *job) { j.remove("avro-reg-validated-field-names") }),
			},
			"CSVReader": append([]rule{
				when(before(1, 9), otherwise(strategy, "csv-header-derived")),
				needless("CSV Parser", "Weir has one parser"),
				when(isAlways(strategy, "infer-schema", "csv-header-derived"),
					always("Treat First Line as Header", "true"), // whatever the file says, as in NiFi
					needless("Ignore CSV Header Column Names", "the names come from the header")),
				otherwise("Treat First Line as Header", "false"),
			}, csvFile...),
			"CSVRecordLookupService":     csvFile,
			"SimpleCsvFileLookupService": csvFile,
			"CSVRecordSetWriter": append([]rule{
				csvMarks, usual("Value Separator", ","),
				needless("CSV Writer", "Weir has one writer"),
				when(is("CSV Format", "excel"), otherwise("Escape Formulas", "false")),
			}, textWriter...),
			"ExcelReader": {
				when(before(1, 28), otherwise(strategy, "infer-schema")),
				otherwise("Starting Row", "1"), otherwise("Error Cells", "null"), usual("Input File Type", "XLSX"),
			},
			// NiFi writes each field as its type's own text here, and not as milliseconds.
			"FreeFormTextRecordSetWriter": {
				otherwise("Date Format", "yyyy-MM-dd"), otherwise("Time Format", "HH:mm:ss"), otherwise("Timestamp Format", "yyyy-MM-dd HH:mm:ss"),
			},
			"JsonPathReader": {namedSchema},
			"JsonTreeReader": {
				namedSchema,
				when(convertsValues, otherwise("Unchanged Records", "as-read")),
			},
			"JsonRecordSetWriter": append([]rule{scientificNotation}, textWriter...),
			"QueryRecord":         {needless("cache-schema", "NiFi ignores it too", "true", "false")},
			"ValidateRecord":      {changed(strategy, "schema-name-property", "schema-name")},
			"XMLReader": {
				namedSchema,
				when(not(func(j *job) bool { return j.given("Field Name for Content") != nil }),
					differs("Field Name for Content", "the text of an element that has attributes is kept as the field value; NiFi drops it")),
			},
			"XMLRecordSetWriter": textWriter,
		},
		everywhere: []rule{
			when(not(allSet("Date Format", "Time Format", "Timestamp Format")), when(isNiFis, otherwise("Time Encoding", "epoch-millis"))),
			when(isNiFis, otherwise("Infer Other Spellings", "false"), otherwise("Failure Scope", "flowfile"),
				otherwise("Inferred Fraction Type", "double")),
			when(isNiFis, when(is(strategy, "inherit-record-schema"), otherwise("Mixed Number Type", "double"))),
			when(usesMachineZone, differs("", "a time that is read or written without a zone is in UTC; NiFi may take its machine's zone")),
		},
		nearest: map[string]replacement{
			"/Schema Reference Reader": "the Schema Access Strategy inherit-record-schema",

			"CalculateRecordStats": "[QueryRecord] with COUNT and GROUP BY",
			"ConvertAvroSchema":    "[ConvertRecord] with a schema on its writer, or [QueryRecord] to rename fields",
			"ConvertAvroToORC":     "[ConvertRecord] with a [ParquetRecordSetWriter]",
			"ConvertAvroToParquet": byConversion,
			"ConvertCSVToAvro":     byConversion,
			"ExcelToCSVProcessor":  "[ConvertExcelToCSVProcessor]",
			"ExtractGrok":          "[ConvertRecord] with a [GrokReader]",
			"FetchParquet":         "[FetchFile] and a [ParquetReader]",
			"ForkRecord":           "[JoltTransformRecord] or [ScriptedTransformRecord]",
			"InferAvroSchema":      "a reader with the Schema Access Strategy infer-schema",
			"PutParquet":           "[ConvertRecord] with a [ParquetRecordSetWriter], and [PutFile]",
			"RemoveRecordField":    "[JoltTransformRecord] or [QueryRecord]",
			"RenameRecordField":    "[JoltTransformRecord] or [QueryRecord]",
			"SampleRecord":         "[QueryRecord] or [ScriptedFilterRecord]",
			"SplitExcel":           "an [ExcelReader] with Required Sheets",
			"Syslog5424Reader":     "[GrokReader]",
			"SyslogReader":         "[GrokReader]",
			"ValidateCsv":          "[ValidateRecord] with a [CSVReader]",
			"ValidateJson":         "[ValidateRecord] with an Avro schema",
			"ValidateXml":          "[ValidateRecord] with an [XMLReader]",
		},
	}
}

func usesMachineZone(j *job) bool {
	if takesRecordPaths(j) {
		return slices.ContainsFunc(j.Properties, func(p nifi.Property) bool { return dateFunction.MatchString(p.Value) })
	}
	pattern := j.given("Timestamp Format")
	return pattern != nil && pattern.Value != "" && !strings.ContainsAny(quotedText.ReplaceAllString(pattern.Value, ""), "XxZzVO")
}

var quotedText = regexp.MustCompile(`'[^']*'`)

// convertsValues holds for a reader whose values may say something else than its text.
func convertsValues(j *job) bool {
	return !isAlways("Schema Access Strategy", "infer-schema")(j) || anySet("Date Format", "Time Format", "Timestamp Format")(j)
}

// csvMarks writes out NiFi's separator and escape, where Weir would look for the one and do without the other.
func csvMarks(j *job) {
	otherwise("Value Separator", ",")(j)
	otherwise("Escape Character", `\`)(j)
	usual("Escape Character", "")(j)
	if !j.is("CSV Format", "custom") && !varies(j.text("CSV Format")) {
		usual("Value Separator", ",")(j)
		usual("Escape Character", `\`)(j)
	}
}

// scientificNotation is as NiFi 2 decides it: a writer that does not know the property is from before it existed.
func scientificNotation(j *job) {
	const property = "Allow Scientific Notation"
	if j.version.Before(2, 0) || j.version.Before(2, 1) && j.find(property) == nil {
		otherwise(property, "true")(j)
	}
}
