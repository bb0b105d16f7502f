package migrate

import (
	"regexp"
	"slices"

	"github.com/weirflow/weir/internal/nifi"
)

// differenceFamily notes where NiFi loses or spoils data and Weir does not. docs/nifi-differences.md lists them.
func differenceFamily() family {
	const strategy = "Schema Access Strategy"
	infers := is(strategy, "infer-schema")
	keepsCodes := when(infers, differs(strategy, "a code such as 00420 stays text; NiFi makes a number of it"))
	neverRounds := when(not(is(strategy, "infer-schema", "csv-header-derived")),
		differs(strategy, "a value that its type cannot hold whole fails; NiFi rounds or cuts it"))
	keepsDigits := differs("", "a number keeps its digits, so 7.50 stays 7.50; NiFi writes 7.5")
	waits := differs("", "a cluster that is down is waited for; NiFi sends the FlowFiles to failure")
	return family{
		rules: map[string][]rule{
			"CSVReader": {
				differs("", "a row with values past the last column fails, and one with no values is passed over; "+
					"NiFi drops those values, and reads a record of nulls"),
				keepsCodes, neverRounds,
			},
			"XMLReader":      {keepsCodes, neverRounds},
			"JsonTreeReader": {neverRounds},
			"JsonPathReader": {neverRounds},
			"CSVRecordSetWriter": {
				when(is("Escape Character"), differs("", `a quote in a value is doubled, and a list is JSON; NiFi writes \" and Java's notation`)),
			},
			"JsonRecordSetWriter": {
				when(not(is(strategy, "inherit-record-schema")),
					differs(strategy, "an unchanged JSON record may be converted to this schema; NiFi copies its text if it was read with an equal one")),
			},
			"EvaluateJsonPath":  {keepsDigits},
			"JoltTransformJSON": {keepsDigits},
			"SplitJson":         {keepsDigits},
			"ConvertAvroToJSON": {
				differs("", "a decimal of Avro's logical type is a number; NiFi writes its raw bytes"),
				when(is("Avro schema"), differs("Avro schema", "every bare record is read; NiFi drops all but the first")),
			},
			"ExecuteScript":      {differs("", "a script that throws sends its FlowFile to failure; NiFi rolls back, and tries again")},
			"QueryRecord":        {when(mentions(average), differs("", "AVG of whole numbers keeps its fraction, unless it is put in FLOOR; NiFi drops it"))},
			"PublishKafka":       {when(not(is("Failure Strategy", "Rollback")), waits)},
			"PublishKafkaRecord": {when(not(is("Failure Strategy", "Rollback")), waits)},
			"ValidateRecord": {
				when(is("Strict Type Checking", "false"), differs("Strict Type Checking", `a valid "7" for a number is written as 7; NiFi copies JSON as it came`)),
			},
		},
		everywhere: []rule{
			when(before(2, 0), when(mentions(parsesDate),
				differs("", "toDate fails on text that goes on after its pattern, as in NiFi 2; NiFi 1 passes over the rest"))),
		},
	}
}

var (
	average    = regexp.MustCompile(`(?i)\bAVG\s*\(`)
	parsesDate = regexp.MustCompile(`:\s*toDate\s*\(\s*[^\s)]`)
)

// mentions holds if the value of some property has a match.
func mentions(pattern *regexp.Regexp) condition {
	return func(j *job) bool {
		return slices.ContainsFunc(j.Properties, func(p nifi.Property) bool { return pattern.MatchString(j.resolve(p.Value)) })
	}
}
