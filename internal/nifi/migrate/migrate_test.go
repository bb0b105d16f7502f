package migrate

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/nifi"
)

const byPath = "Replacement Value Strategy=record-path-value"

func TestClassesFindTheirType(t *testing.T) {
	for class, want := range map[string]string{
		"processors.kafka.pubsub.ConsumeKafkaRecord_2_6":            "ConsumeKafkaRecord",
		"processors.kafka.pubsub.PublishKafka2RecordCDP":            "PublishKafkaRecord",
		"processors.kafka.PutKafka":                                 "PublishKafka",
		"distributed.cache.client.DistributedMapCacheClientService": "MapCacheClientService",
		"=org::apache::nifi::minifi::processors::LogAttribute":      "LogAttribute",
		"minifi.processors.PutSQL":                                  "",
		"processors.custom.PutFile":                                 "",
		"processors.standard.TextReader":                            "",
		"processors.standard.NoSuchThing":                           "",
		"=com.acme.processors.standard.PutFile":                     "",
	} {
		c := component(class, "1.28.1")
		r := migrated(c)
		if want == "" {
			if r.Type != c.Class || r.Declared != nil || len(r.Unsupported) != 1 || r.Unsupported[0].Replacement != plugIn {
				t.Errorf("%s became %+v", class, r)
			}
		} else if r.Type != want || r.Declared == nil {
			t.Errorf("%s became %s, want %s", class, r.Type, want)
		}
	}
}

func TestABareNameIsABuiltInOnlyInAnExport(t *testing.T) {
	c := component("=SplitText", "1.0.0")
	if r := migrated(c); r.Type != "python.SplitText" || r.Declared != nil {
		t.Errorf("a Python processor became %s", r.Type)
	}
	c.Bundle.Group = ownBundle
	if r := migrated(c); r.Declared == nil {
		t.Errorf("an export's became %s", r.Type)
	}
	r := Component(component("=ExecuteSQL", ""), Source{Catalog: builtins(), Flow: &nifi.Flow{Format: nifi.MiNiFiCpp}})
	if _, err := builtins().Find(r.Type); err == nil {
		t.Errorf("MiNiFi C++'s became %s, which would run", r.Type)
	}
}

func TestPropertiesComeOutAsNiFiRanThem(t *testing.T) {
	const standard, pubsub = "processors.standard.", "processors.kafka.pubsub."
	for name, c := range map[string]struct {
		from  *nifi.Component
		want  []string
		notes string
	}{
		"defaults in any spelling go, and the rest is put in order": {
			from: component(standard+"ExtractText", "1.28.1", "b=(.)", "gone", "Maximum Buffer Size=1024 KB", "Enable DOTALL Mode=TRUE", "Character Set=UTF-8", "a=(.)"),
			want: []string{"Enable DOTALL Mode=TRUE", "b=(.)", "a=(.)"},
		},
		"an empty text stays, and an inactive value is noted": {
			from:  component(standard+"ReplaceText", "1.28.1", "Replacement Value=", "Regular Expression=x", "Replacement Strategy=Always Replace"),
			want:  []string{"Replacement Strategy=Always Replace", "Replacement Value="},
			notes: "Search Value",
		},
		"a default from before 1.13": {from: component(standard+"ReplaceText", "1.12.1"), want: []string{"Evaluation Mode=Entire text"}},
		"the same after it":          {from: component(standard+"ReplaceText", "1.13.0")},
		"of two names, the version's own counts": {
			from:  component(standard+"LogMessage", "2.11.0", "log-message=stale", "Log Message=present"),
			want:  []string{"Log Message=present"},
			notes: "Log Message",
		},
		"a database write is all or nothing": {
			from: component(standard+"PutDatabaseRecord", "1.19.0", "put-db-record-statement-type=INSERT", "put-db-record-max-batch-size=0",
				"put-db-record-update-keys=id"),
			want:  []string{"Statement Type=INSERT", "Failure Scope=flowfile", "Missing Table Strategy=fail"},
			notes: "Update Keys",
		},
		"so is a record step": {from: component(standard+"ConvertRecord", "2.11.0"), want: []string{"Failure Scope=flowfile"}},
		"and a merge":         {from: component(standard+"MergeRecord", "2.11.0"), want: []string{"Failure Scope=flowfile"}},
		"a DELETE matches every field": {
			from: component(standard+"ConvertJSONToSQL", "1.28.1", "Statement Type=DELETE"),
			want: []string{"Statement Type=DELETE", "Delete Matching=all-fields", "Missing Table Strategy=fail"},
		},
		"a query's records have JDBC's types": {
			from: component(standard+"ExecuteSQLRecord", "1.28.1"), want: []string{"Time Types=milliseconds"},
		},
		"a backslash in a result escapes": {
			from: component(standard+"ReplaceText", "1.28.1", "Replacement Value=${a}"),
			want: []string{"Replacement Value=${a}", "Backslashes In Results=escape"},
		},
		"unchanged JSON is copied": {
			from: component("json.JsonTreeReader", "1.28.1", "Date Format=yyyy"),
			want: []string{"Date Format=yyyy", "Time Encoding=epoch-millis", "Inferred Fraction Type=double", "Unchanged Records=as-read"},
		},
		"NiFi 2 gives no key to what it cuts": {
			from:  component("kafka.processors.PublishKafka", "2.11.0", "Topic Name=t", "Message Demarcator=\n", "Kafka Key=k"),
			want:  []string{"Topic Name=t", "Kafka Key Attribute Encoding=do-not-add", "Message Demarcator=\n"},
			notes: "Kafka Key",
		},
		"PutKafka": {
			from: component("processors.kafka.PutKafka", "1.9.2", "Known Brokers=b:9092", "Topic Name=t", "Message Delimiter=;", "Kafka Key=${k}",
				"Compression Codec=gzip", "Delivery Guarantee=1", "Max Buffer Size=5 MB", "Partition Strategy=Round Robin", "Client Name=c"),
			want: []string{"Topic Name=t", "Kafka Brokers=b:9092", "Delivery Guarantee=1", "Transactions Enabled=false", "Compression Type=gzip",
				"Acknowledgment Wait Time=30 secs", "Kafka Key=${k}", "Message Demarcator=;", "client.id=c"},
		},
		"date patterns and zones in RecordPaths": {
			from: component(standard+"UpdateRecord", "1.28.1", byPath,
				`/a=format(toDate(/l[0,1], 'yyyy#', 'PST'), "[dd]", "EDT")`, `/b=concat(format(/a, 'y'), '#', 'EDT')`),
			want: []string{"Failure Scope=flowfile", byPath,
				`/a=format(toDate(/l[0,1], 'yyyy\'#\'', 'PST'), "'['dd']'", "GMT")`, `/b=concat(format(/a, 'y'), '#', 'EDT')`},
			notes: "/a",
		},
		"an attribute takes only a scalar": {
			from: component(standard+"EvaluateJsonPath", "1.28.1", "Destination=flowfile-attribute", "Return Type=auto-detect", "a=$.a"),
			want: []string{"Destination=flowfile-attribute", "Return Type=scalar", "a=$.a"},
		},
		"a setting of Weir's in an export stays": {
			from: component(standard+"PutDatabaseRecord", "2.11.0", "Failure Scope=record", "Missing Table Strategy=wait"),
			want: []string{"Missing Table Strategy=wait"},
		},
		"a CSV reader works nothing out": {
			from: component("csv.CSVReader", "1.19.0", "Skip Header Line=false", "csv-reader-csv-parser=jackson-csv"),
			want: []string{"Value Separator=,", `Escape Character=\`, "Treat First Line as Header=true", "Starting Row=1",
				"Time Encoding=epoch-millis", "Inferred Fraction Type=double", "Infer Other Spellings=false"},
			notes: "CSV Parser,Schema Access Strategy",
		},
		"a named CSV format has its own marks": {
			from: component("csv.CSVRecordSetWriter", "1.19.0", "CSV Format=excel", "Value Separator=,", `Escape Character=\`),
			want: []string{"CSV Format=excel", "Escape Formulas=false", "Time Encoding=epoch-millis"},
		},
		"an early JSON writer": {
			from: component("json.JsonRecordSetWriter", "1.3.0", "Date Format=yyyy", "Time Format=HH", "Timestamp Format=[yyyy]'T'#HH"),
			want: []string{"Schema Write Strategy=schema-name", "Schema Access Strategy=schema-name", "Date Format=yyyy", "Time Format=HH",
				"Timestamp Format='['yyyy']T#'HH", "Allow Scientific Notation=true"},
			notes: "Schema Access Strategy",
		},
		"a switch that became a choice": {
			from: component("schemaregistry.services.AvroSchemaRegistry", "2.7.0", "Validate Field Names=false"),
			want: []string{"Validation Strategy=NONE"},
		},
		"Kafka 0.9 has no transactions": {
			from: component(pubsub+"PublishKafka", "1.11.4", "topic=t"),
			want: []string{"Topic Name=t", "Delivery Guarantee=0", "Transactions Enabled=false"},
		},
		"NiFi 2's processor of that name has": {from: component("kafka.processors.PublishKafka", "2.11.0", "Topic Name=t"), want: []string{"Topic Name=t"}},
		"a partitioner is a nested class": {
			from: component(pubsub+"PublishKafkaRecord_2_6", "1.28.1", "partitioner.class="+partitioners+"$RecordPathPartitioner", "partition=/id"),
			want: []string{"Kafka Key Attribute Encoding=do-not-add", "Partitioner Class=" + partitioners + ".RecordPathPartitioner", "Partition=/id"},
		},
		"a login comes out of JAAS": {
			from: component(pubsub+"ConsumeKafka_0_10", "1.9.2", "security.protocol=SASL_SSL", "sasl.mechanism=PLAIN", "auto.offset.reset=none",
				`sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" password="p w";`),
			want: []string{"Offset Reset=none", "Security Protocol=SASL_SSL", "SASL Mechanism=PLAIN", "Username=ann", "Password=p w",
				"Honor Transactions=false", "Max Uncommitted Time=1 secs"},
			notes: "Username",
		},
		"GetKafka": {
			from: component("processors.kafka.GetKafka", "1.9.2", "ZooKeeper Connection String=zk:2181", "Topic Name=t", "Group ID=g", "Batch Size=50",
				"Auto Offset Reset=smallest", "Client Name=c"),
			want: []string{"Topics=t", "Group ID=g", "Offset Reset=earliest", "Data Loss Strategy=Continue", "Honor Transactions=false",
				"Max Poll Records=50", "Max Uncommitted Time=1 secs", "Message Demarcator=\n", "client.id=c"},
			notes: "ZooKeeper Connection String",
		},
		"MiNiFi C++ has other keys and defaults": {
			from: component("minifi.processors.MergeContent", "", "Minimum Group Size=10", "Demarcator File=/d", "Batch Size=1", "Maximum Number of Entries=7"),
			want: []string{"Maximum Number of Entries=7", "Minimum Group Size=10 B", "Maximum Number of Bins=100", "Delimiter Strategy=Filename", "Demarcator=/d"},
		},
		"a file is taken at once": {
			from: component(standard+"GetFile", "2.7.0"),
			want: []string{"Quiet Time=0 sec", "Unfinished File Filter=", "Polling Interval=0 sec"},
		},
		"date patterns in expressions": {
			from:  component("processors.attributes.UpdateAttribute", "1.28.1", "a=${now():format('[HH]')}", `b=${x:toDate("ss.S#")}`, "c=:format('[')"),
			want:  []string{`a=${now():format('\'[\'HH\']\'')}`, `b=${x:toDate("ss.S'#'")}`, "c=:format('[')"},
			notes: "b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := migrated(c.from)
			wantProperties(t, r, c.want...)
			if got := propertiesOf(r.Notes); got != c.notes || len(r.Unsupported) > 0 {
				t.Errorf("notes on %q, want on %q; unsupported: %v", got, c.notes, r.Unsupported)
			}
			if found := problems(r); found != nil {
				t.Errorf("Weir says %q", found)
			}
		})
	}
}

func TestWhatHangsOnAParameterStaysAndIsNotRefusedWhileInactive(t *testing.T) {
	r := migrated(component("kafka.service.Kafka3ConnectionService", "2.11.0", "security.protocol=#{plain}", "sasl.kerberos.service.name=kafka"))
	wantProperties(t, r, "Security Protocol=#{plain}", "Kerberos Service Name=kafka")
	if len(r.Unsupported) > 0 {
		t.Errorf("unsupported: %v", r.Unsupported)
	}
}

func TestNothingIsLeftOutForAParametersPresentValue(t *testing.T) {
	r := migrated(component("kafka.processors.ConsumeKafka", "2.11.0",
		"Kafka Connection Service=k", "Processing Strategy=#{unknown}", "Message Demarcator=;", "auto.offset.reset=none"))
	wantProperties(t, r, "Offset Reset=none", "Kafka Connection Service=k", "Processing Strategy=#{unknown}", "Message Demarcator=;")
}

func TestWhatNoSettingGivesIsNoted(t *testing.T) {
	const update = "processors.standard.UpdateRecord"
	for _, c := range []struct {
		from  *nifi.Component
		about string
		noted bool
	}{
		{component("processors.standard.QueryRecord", "2.11.0", "a=select avg (n) from FLOWFILE"), "AVG", true},
		{component("processors.standard.QueryRecord", "2.11.0", "a=select n from FLOWFILE"), "AVG", false},
		{component(update, "1.28.1", "/a=${b:toDate('yyyy')}"), "after its pattern", true},
		{component(update, "2.11.0", "/a=${b:toDate('yyyy')}"), "after its pattern", false},
		{component("csv.CSVReader", "2.11.0"), "00420", true},
		{component("csv.CSVReader", "2.11.0", "Schema Access Strategy=schema-name"), "rounds", true},
		{component("processors.kafka.pubsub.PublishKafka_2_6", "1.28.1"), "waited for", true},
		{component(update, "2.11.0", byPath, "/a=format(/b, 'HH')"), "in UTC", true},
		{component(update, "2.11.0", "/a=${now():format('HH')}"), "in UTC", false},
		{component("json.JsonTreeReader", "2.11.0", "Timestamp Format=HH:mm'Z'"), "in UTC", true},
		{component("json.JsonTreeReader", "2.11.0", "Timestamp Format=HH:mmXXX"), "in UTC", false},
	} {
		notes := migrated(c.from).Notes
		if slices.ContainsFunc(notes, func(f nifi.Finding) bool { return strings.Contains(f.Reason, c.about) }) != c.noted {
			t.Errorf("%v gives the notes %v", c.from.Properties, notes)
		}
	}
}

func TestMiNiFisQueryHasANearReplacement(t *testing.T) {
	if r := migrated(component("minifi.processors.QueryDatabaseTable", "")); r.Unsupported[0].Replacement != "QueryDatabaseTableRecord" {
		t.Errorf("unsupported: %v", r.Unsupported)
	}
}

func TestOnlyMySQLHasFlags(t *testing.T) {
	for url, want := range map[string]int{"jdbc:postgresql://db/shop": 0, "jdbc:mariadb://db/shop": 1, "#{url}": 1} {
		pool := func(string) *nifi.Component {
			return component("dbcp.DBCPConnectionPool", "1.28.1", "Database Connection URL="+url)
		}
		if r := Component(component("processors.standard.ExecuteSQL", "1.28.1"), Source{Catalog: builtins(), Service: pool}); len(r.Notes) != want {
			t.Errorf("%s gives the notes %v", url, r.Notes)
		}
	}
}

func TestWhatIsNotHonouredStaysAndIsReported(t *testing.T) {
	r := migrated(component("processors.standard.JoltTransformJSON", "1.28.1", "jolt-transform=jolt-transform-custom", "jolt-custom-class=a.B", "novel=1", "stale"))
	wantProperties(t, r, "Jolt Transform=jolt-transform-custom", "Custom Transformation Class Name=a.B", "novel=1")
	if got := propertiesOf(r.Unsupported); got != "Custom Transformation Class Name,novel" || r.Unsupported[0].Replacement == "" {
		t.Errorf("unsupported: %v", r.Unsupported)
	}
}

func TestADatePatternThatWouldMeanSomethingElseCannotStart(t *testing.T) {
	for value, blocked := range map[string]bool{"${now():format('u')}": true, "${now():format('#{marks}')}": true, `${now():format("'u'HH")}`: false} {
		for version, old := range map[string]bool{"1.28.1": true, "2.0.0": false} {
			r := migrated(component("processors.attributes.UpdateAttribute", version, "a="+value))
			if want := blocked && old; (r.Placeholder != "") != want || (len(r.Unsupported) > 0) != want {
				t.Errorf("%s in %s gives the placeholder %q", value, version, r.Placeholder)
			}
		}
	}
}

func TestScripts(t *testing.T) {
	const execute, ecma = "processors.script.ExecuteScript", "Script Engine=ECMAScript"
	for name, c := range map[string]struct {
		from               *nifi.Component
		script             nifi.Script
		unsupported, needs string
		placeholder        bool
	}{
		"Jython":            {from: component(execute, "1.28.1", "Script Engine=python", "Script Body=a\nb\n"), script: nifi.Script{Language: "Jython", Lines: 2}, unsupported: engine},
		"by a parameter":    {from: component(execute, "2.11.0", "Script Language=#{groovy}", "Script File=a.groovy"), script: nifi.Script{Language: "Groovy", File: "a.groovy"}, unsupported: engine},
		"Groovy by default": {from: component("processors.script.ScriptedFilterRecord", "1.28.1", "Script Body=true"), script: nifi.Script{Language: "Groovy", Lines: 1}, unsupported: engine},
		"a lacking type":    {from: component("processors.groovyx.ExecuteGroovyScript", "1.28.1", "groovyx-script-body=x"), script: nifi.Script{Language: "Groovy", Lines: 1}},
		"blank":             {from: component(execute, "1.28.1", ecma, "Script Body= \n"), needs: body},
		"known classes":     {from: component(execute, "1.28.1", ecma, `Script Body=Java.type("org.apache.commons.io.IOUtils"); java.nio.charset.StandardCharsets.UTF_8`)},
		"another class": {
			from:   component(execute, "1.28.1", ecma, "Script Body=java.util.UUID.randomUUID()"),
			script: nifi.Script{Language: "ECMAScript with Java classes", Lines: 1}, unsupported: body, placeholder: true,
		},
	} {
		r := migrated(c.from)
		var script nifi.Script
		if r.Script != nil {
			script = *r.Script
		}
		if script != c.script || propertiesOf(r.Unsupported) != c.unsupported || propertiesOf(r.Needs) != c.needs || (r.Placeholder != "") != c.placeholder {
			t.Errorf("%s: script %+v, unsupported %v, needs %v, placeholder %q", name, script, r.Unsupported, r.Needs, r.Placeholder)
		}
	}
	alone := Component(component(execute, "1.28.1", ecma, "Script Body=1"), Source{Catalog: builtins()})
	wantProperties(t, alone, ecma, "Script Body=1", "Run Without Input=true")
}

func TestPositionsNameNiFisKeysAndQuoteForTheShell(t *testing.T) {
	const standard = "processors.standard."
	for _, c := range []struct {
		from     *nifi.Component
		find, to string
	}{
		{component(standard+"QueryDatabaseTable", "1.28.1", `Table Name="People"`, "Maximum-value Columns=Changed, id"), "people@!@changed", "'VALUE'"},
		{component(standard+"GenerateTableFetch", "1.28.1", "Table Name=${t}", "Maximum-value Columns=id"), "TABLE@!@COLUMN", "'after:TABLE=VALUE'"},
		{component("cdc.mysql.processors.CaptureChangeMySQL", "1.28.1", "capture-change-mysql-use-gtid=true"), "binlog.gtidset", "'GTIDS'"},
		{component("processors.kafka.pubsub.ConsumeKafka_2_6", "1.28.1", "topic=a, b", "group.id=my group"), "--group 'my group'", "'a/0=OFFSET'"},
		{component(standard+"ListFile", "1.28.1"), "processed.timestamp", "'MILLISECONDS'"},
		{component("processors.attributes.UpdateAttribute", "1.28.1", "Store State=Store state locally", "it's=1"), "View state", `'it'\''s=VALUE'`},
	} {
		r := migrated(c.from)
		if r.Position == nil || !r.Declared.HasMethod("Seek") {
			t.Fatalf("%s has no position, or cannot move", r.Type)
		}
		got := r.Position("a b", "my flow.yaml")
		if !strings.Contains(got.Find, c.find) || got.Command != "weir state reset 'a b' --flow 'my flow.yaml' --to "+c.to {
			t.Errorf("%s: %+v", r.Type, got)
		}
	}
	if migrated(component(standard+"QueryDatabaseTable", "1.28.1", "Table Name=t")).Position != nil {
		t.Error("a query without a cursor has a position")
	}
}

func TestImpliedIsWhatAnImportAdds(t *testing.T) {
	declared, _ := builtins().Find("PutDatabaseRecord")
	got := pairs(Implied(declared, component("", "", "Table Name=t", "Missing Table Strategy=wait").Properties, true))
	if !slices.Equal(got, []string{"Failure Scope=flowfile"}) {
		t.Errorf("implied: %q", got)
	}
}

func TestRowsNameOnlyWhatTheCatalogHas(t *testing.T) {
	has := func(name string) bool {
		declared, err := builtins().Find(name)
		return err == nil && declared.Name == name
	}
	for name := range families().rules {
		if !has(name) {
			t.Errorf("there are rules for %s", name)
		}
	}
	for key, phrase := range families().nearest {
		if has(key) {
			t.Errorf("%s is replaced, though Weir has it", key)
		}
		for _, m := range regexp.MustCompile(`(\[?)\b([A-Z][A-Za-z0-9]*[a-z][A-Z]\w*|[A-Z]{2,}[a-z]\w*)\]?`).FindAllStringSubmatch(string(phrase), -1) {
			if m[2] != "JavaScript" && m[2] != "ECMAScript" && (m[1] == "" || !has(m[2])) {
				t.Errorf("%s is replaced by %s", key, m[0])
			}
		}
	}
	if got := Replacement(apache+"record.sink.kafka.KafkaRecordSink_2_6", ""); got != "PublishKafkaRecord" {
		t.Errorf("replacement: %q", got)
	}
}
