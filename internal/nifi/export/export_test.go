package export_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/lang/expr"
	"github.com/weirflow/weir/internal/nifi"
)

func TestKafkaOfNiFi1BecomesThatOfNiFi2(t *testing.T) {
	f, report := exported(t, `
parameters: {pw: {env: KAFKA_PW}}
services:
  in: {type: AvroReader, properties: {Schema Access Strategy: confluent-encoded}}
  out: {type: JsonRecordSetWriter}
processors:
  read:
    type: ConsumeKafkaRecord_2_6
    properties:
      bootstrap.servers: k:9092
      Security Protocol: sasl_ssl
      Password: "#{pw}"
      Topic Name(s): orders
      Offset Reset: earliest
      Honor Transactions: false
      record-reader: in
      record-writer: out
      client.id: weir
    routes: {success: write, parse.failure: drop}
  write:
    type: PublishKafka
    properties: {Topic Name: copy, Delivery Guarantee: 1, Max Request Size: 2 MiB}
`)
	g := &f.Root
	wantProperties(t, g, "read", "Topics=orders", "auto.offset.reset=earliest", "Record Reader=@in", "Record Writer=@out",
		"Processing Strategy=RECORD", "Max Uncommitted Time=1 secs", "Kafka Connection Service=@read-kafka")
	wantProperties(t, g, "read-kafka", "bootstrap.servers=k:9092", "security.protocol=SASL_SSL", "sasl.password=#{pw}", "isolation.level=read_uncommitted", "client.id=weir")
	wantProperties(t, g, "write", "Topic Name=copy", "acks=1", "max.request.size=2 MB", "Kafka Connection Service=@write-kafka")
	wantProperties(t, g, "write-kafka", "bootstrap.servers=localhost:9092", "security.protocol=PLAINTEXT")
	wantProperties(t, g, "in", "Schema Access Strategy=schema-reference-reader", "Schema Reference Reader=@in-schema-reader")
	read := processorIn(t, g, "read")
	if read.Class != "org.apache.nifi.kafka.processors.ConsumeKafka" || read.Bundle.Artifact != "nifi-kafka-nar" || !slices.Equal(read.AutoTerminated, []string{"parse failure"}) {
		t.Errorf("got %+v", read)
	}
	wantFindings(t, report.Unsupported)
	wantFindings(t, report.Needs, ":pw")
}

func TestPlainURLsBecomeJDBC(t *testing.T) {
	for address, want := range map[string][]string{
		"mysql://app@db:3307/shop?useSSL=true": {"jdbc:mysql://db:3307/shop?useSSL=true", "Database User=app", "com.mysql.cj.jdbc.Driver", "MySQL"},
		"postgres://a%40b:hunter2@db/shop":     {"jdbc:postgresql://db/shop", "Database User=a@b", "Password=#{db.url-password}", "org.postgresql.Driver", "PostgreSQL"},
		"sqlserver://db/shop?encrypt=true":     {"jdbc:sqlserver://db;databaseName=shop;encrypt=true", "com.microsoft.sqlserver.jdbc.SQLServerDriver", "MS SQL 2012+"},
		"oracle://db:1521/orcl":                {"jdbc:oracle:thin:@//db:1521/orcl", "oracle.jdbc.OracleDriver", "Oracle 12+"},
		"sqlite:/data/a.db":                    {"jdbc:sqlite:/data/a.db", "org.sqlite.JDBC", ""},
		"jdbc:mariadb://db/shop":               {"jdbc:mariadb://db/shop", "org.mariadb.jdbc.Driver", "MySQL"},
		"mysql://#{host}/shop":                 {"jdbc:mysql://#{host}/shop", "com.mysql.cj.jdbc.Driver", "MySQL"},
		"#{url}":                               {"#{url.jdbc}", "Database User=me", "org.postgresql.Driver", "PostgreSQL"},
	} {
		f, _ := exported(t, fmt.Sprintf(`
parameters: {host: db, url: "postgres://me@db/shop"}
services:
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: %q}}
processors:
  put: {type: PutDatabaseRecord, properties: {Database Connection Pooling Service: db, Failure Scope: flowfile}}
`, address))
		last := len(want) - 1
		want[0], want[last-1] = "Database Connection URL="+want[0], "Database Driver Class Name="+want[last-1]
		wantProperties(t, &f.Root, "db", want[:last]...)
		wantProperties(t, &f.Root, "put", slices.DeleteFunc([]string{"Database Connection Pooling Service=@db", "Database Type=" + want[last]},
			func(p string) bool { return p == "Database Type=" })...)
	}
}

func TestImpliedRoutesAreWrittenOut(t *testing.T) {
	f, _ := exported(t, `
processors:
  split:
    type: SplitJson
    routes: {split: {to: put, limit: 5, size: 1 GiB, expire: 1h30m, prioritize: [priority, oldest], balance: {attribute: k}}}
  put: {type: PutSQL, retry: 3}
funnels: {waste: drop}
`)
	g, names := &f.Root, map[string]string{}
	for _, p := range g.Processors {
		names[p.ID] = p.Name
	}
	var got []string
	for _, c := range g.Connections {
		got = append(got, strings.ReplaceAll(fmt.Sprint(names[c.From], c.Relationships, names[c.To], " ", c.Limit, " ", c.Size, " ", c.Expiry, " ", c.Prioritizers, c.Attribute),
			"org.apache.nifi.prioritizer.", ""))
	}
	same(t, strings.Join(got, "\n"), `split[split]put 5 1 GB 90 min [PriorityAttributePrioritizer OldestFlowFileFirstPrioritizer]k
split[failure] 0 0 B 0 sec [FirstInFirstOutPrioritizer]
put[retry]put 10000 1 GB 0 sec [FirstInFirstOutPrioritizer]
put[failure] 0 0 B 0 sec [FirstInFirstOutPrioritizer]
[]discard 10000 1 GB 0 sec [FirstInFirstOutPrioritizer]`)
	put := processorIn(t, g, "put")
	same(t, fmt.Sprintln(processorIn(t, g, "split").AutoTerminated, put.AutoTerminated, put.Retried, put.Retries, put.Backoff, put.Yield, put.MaxBackoff),
		"[original] [success] [failure] 3 YIELD_PROCESSOR 100 ms 5 sec\n")
}

func TestSchedules(t *testing.T) {
	for schedule, want := range map[string]string{
		"":                                    "1 min",
		"0":                                   "0 sec",
		"1h30m":                               "90 min",
		"0 30 2 ? * 2":                        "0 30 2 ? * MON",
		"0 30 2 ? * 2-6 *":                    "0 30 2 ? * MON,TUE,WED,THU,FRI",
		"0 30 2 ? * MON-FRI":                  "0 30 2 ? * MON-FRI",
		"0 30 2 ? * FRI-MON":                  "0 30 2 ? * FRI,SAT,SUN,MON",
		"0 30 2 ? * */2":                      "0 30 2 ? * SUN,TUE,THU,SAT",
		"0 0 0 ? * 6L":                        "0 0 0 ? * FRIL",
		"0 0 0 ? * 1#2":                       "0 0 0 ? * SUN#2",
		"0 0 0 ? * L":                         "0 0 0 ? * SAT",
		"0 /20 22-1 LW NOV-FEB ?":             "0 0,20,40 22,23,0,1 LW NOV,DEC,JAN,FEB ?",
		"0 0/5 * 15W * ?":                     "0 0/5 * 15W * ?",
		"'@daily'":                            "@daily",
		"0 0 0 1 1 ? 2040":                    "0 0 0 1 1 ? unsupported",
		"{cron: 0 0 0 1 1 ?, zone: Etc/GMT0}": "0 0 0 1 1 ? unsupported",
	} {
		f, report := exported(t, "processors:\n  make:\n    type: GenerateFlowFile\n    routes: {success: drop}\n    schedule: "+schedule)
		if got := f.Root.Processors[0].Period + strings.Repeat(" unsupported", len(report.Unsupported)); got != want {
			t.Errorf("%s: got %s, want %s", schedule, got, want)
		}
	}
}

type attributes map[string]string

func (a attributes) Lookup(name string) (string, bool) {
	value, has := a[name]
	return value, has
}

func TestVariablesBecomeParametersThatAnAttributeStillOverrules(t *testing.T) {
	variables := attributes{"region": "eu", "a b": "${x}", "n": "2"}
	for _, text := range []string{"${region}", "$${region} $$${region}", "${ region:toUpper() }-${'a b'}", "${x:append(${region}):append('${n:plus(1)}')}", "${regions}"} {
		f, _ := exported(t, fmt.Sprintf(`
variables: {region: eu, a b: "${x}", n: 2}
processors:
  tag: {type: UpdateAttribute, properties: {v: %q}, routes: {success: drop}}
`, text))
		parameters := attributes{}
		for _, context := range f.Contexts {
			for _, p := range context.Parameters {
				parameters[p.Name] = p.Value
			}
		}
		before, errBefore := expr.Compile(text, expr.Options{Fallback: variables.Lookup})
		after, errAfter := expr.Compile(f.Root.Processors[0].Properties[0].Value, expr.Options{Parameter: parameters.Lookup})
		if errBefore != nil || errAfter != nil {
			t.Fatal(errBefore, errAfter)
		}
		for _, given := range []attributes{{}, {"region": "us", "x": "1"}, {"region": ""}} {
			want, _ := before.Eval(given)
			if got, err := after.Eval(given); got != want || err != nil {
				t.Errorf("%s with %v: %s gives %q, %v; want %q", text, given, after, got, err, want)
			}
		}
	}
}

func TestEachGroupsContextInheritsTheNearestAroundIt(t *testing.T) {
	f, _ := exported(t, `
parameters: {a: 1}
groups:
  plain:
    groups:
      inner: {parameters: {a: 2}}
`)
	plain := f.Root.Groups[0]
	same(t, fmt.Sprintln(f.Root.Context, plain.Context, plain.Groups[0].Context, f.Contexts[1].Inherits), "test test test/plain/inner [test]\n")
}

func TestWhatNiFiLacksIsReportedAndKept(t *testing.T) {
	f, report := exported(t, `
settings: {run: once, pause-at-errors: 5}
processors:
  tables: {type: PutTables}
  sql: {type: ConvertJSONToSQL}
  once: {type: PutSQL, workers: 4, key: "${id}", properties: {Delivery: exactly-once, Missing Table Strategy: auto}}
  changes: {type: PutDatabaseRecord, properties: {Statement Type: Use Change Events}}
  script: {type: ExecuteScript, properties: {Script Engine: JavaScript, Script Body: "a;\nb;"}}
  groovy: {type: ExecuteScript, properties: {Script Engine: Groovy, Script Body: a}}
  own: {type: com.acme.Enrich, properties: {Mode: fast}, routes: {done: drop}}
`)
	wantFindings(t, report.Unsupported, "tables:", "sql:", "once:Delivery", "once:key", "changes:Statement Type", "script:Script Engine", ":run", ":pause-at-errors")
	wantFindings(t, report.Needs, "own:")
	wantProperties(t, &f.Root, "once", "Delivery=exactly-once")
	if own := processorIn(t, &f.Root, "own"); own.Class != "com.acme.Enrich" || processorIn(t, &f.Root, "once").Tasks != 1 ||
		!slices.Equal(report.Scripts, []nifi.Script{{Component: "script", Language: "JavaScript", Lines: 2}}) {
		t.Errorf("got %+v and %+v", own, report.Scripts)
	}
}

func TestAdvancedRulesGoWhereNiFiKeepsThem(t *testing.T) {
	const text = `
parameters: {word: big}
processors:
  tag:
    type: UpdateAttribute
    properties:
      size: small
      Advanced Rules Policy: use-original
      Rule large, when: ${fileSize:gt(9)}
      Rule large, set size: "#{word}"
    routes: {success: drop}
`
	f, _ := exported(t, text)
	wantProperties(t, &f.Root, "tag", "size=small")
	saved := string(flow.Marshal(imported(t, asNiFiSavesIt(t, parse(t, text))).Flow))
	for _, want := range []string{"Advanced Rules Policy: use-original", "${fileSize:gt(9)}", "${#{'word'}}"} {
		if !strings.Contains(saved, want) {
			t.Errorf("%s is not in:\n%s", want, saved)
		}
	}
}

func TestIDsOutlastAnEditAndNoTwoPartsShareASpot(t *testing.T) {
	const steps = "  b: {type: SplitJson, routes: {split: [c, d]}}\n  c: {type: PutFile, routes: {failure: b}}\n  d: {type: PutFile}\n"
	first, _ := exported(t, "processors:\n  a: {type: GetFile, routes: {success: b}}\n"+steps)
	second, _ := exported(t, "processors:\n  new: {type: GetFile, routes: {success: b}}\n  renamed: {id: a, type: GetFile, routes: {success: b}}\n"+steps)
	if processorIn(t, &first.Root, "a").ID != processorIn(t, &second.Root, "renamed").ID || first.Root.Connections[0].ID != second.Root.Connections[1].ID {
		t.Error("an id has changed")
	}
	var spots []string
	for _, p := range second.Root.Processors {
		spots = append(spots, fmt.Sprint(*p.At))
	}
	same(t, strings.Join(spots, ""), "{0 0}{560 0}{0 280}{0 560}{560 560}")
}

func TestOneOfWeirsOwnPropertiesNeverBecomesAUserNamedOne(t *testing.T) {
	f, report := exported(t, `
services:
  db: {type: DBCPConnectionPool, properties: {SSL Context Service: tls}}
  tls: {type: StandardSSLContextService}
processors:
  query: {type: QueryRecord, properties: {Query Time Limit: 5 sec, all: SELECT * FROM FLOWFILE}}
  plain: {type: QueryRecord, properties: {all: SELECT * FROM FLOWFILE}}
`)
	wantFindings(t, report.Unsupported, "db:SSL Context Service", "query:Query Time Limit")
	wantProperties(t, &f.Root, "db")
	wantProperties(t, &f.Root, "query", "all=SELECT * FROM FLOWFILE")
	if !processorIn(t, &f.Root, "query").Disabled || processorIn(t, &f.Root, "plain").Disabled {
		t.Error("only the step that has lost a setting should be disabled")
	}
}

func TestAnObjectStillGoesIntoAnAttribute(t *testing.T) {
	f, _ := exported(t, `
processors:
  any: {type: EvaluateJsonPath, properties: {Destination: flowfile-attribute, a: $.a}}
  scalar: {type: EvaluateJsonPath, properties: {Destination: flowfile-attribute, Return Type: scalar}}
  content: {type: EvaluateJsonPath, properties: {a: $.a}}
`)
	wantProperties(t, &f.Root, "any", "Destination=flowfile-attribute", "a=$.a", "Return Type=json")
	wantProperties(t, &f.Root, "scalar", "Destination=flowfile-attribute", "Return Type=scalar")
	wantProperties(t, &f.Root, "content", "a=$.a")
}

func TestAPlugInsVersionIsNoPartOfItsClass(t *testing.T) {
	f := parse(t, "processors:\n  a: {type: Enrich@1.2.0}\n  b: {type: com.acme.Enrich@1.2.0}\n")
	roundTrip(t, f)
	definition, report := write(t, f)
	result := imported(t, definition)
	same(t, fmt.Sprintln(report.Unsupported[0].Type, report.Needs[0].Type, result.Report.Unsupported[0].Reason), "Enrich com.acme.Enrich Weir has no Enrich\n")
	wantFindings(t, result.Report.Unsupported, "a:", "b:")
}

func TestAServiceThatTheFlowLacksIsANeed(t *testing.T) {
	_, report := exported(t, `
services: {json: {type: JsonTreeReader}}
processors:
  convert: {type: ConvertRecord, properties: {Record Reader: json, Record Writer: elsewhere}}
`)
	wantFindings(t, report.Needs, "convert:Record Writer")
}
