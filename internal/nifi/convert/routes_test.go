package convert

import (
	"testing"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
)

func splitter(ended ...string) nifi.Processor {
	return ending(processor("split", "SplitJson", "JsonPath Expression", "$.*"), ended...)
}

func TestWhatNiFiEndedIsDroppedWhereWeirWouldKeepIt(t *testing.T) {
	convert(t, fed(splitter("split", "original", "failure", "gone"))).finds().has("routes: {split: drop, failure: drop}")
}

func TestConnectionsOfEveryShape(t *testing.T) {
	from := fed(splitter("split"), tagger("tag", "x"))
	from.Root.Funnels = []nifi.Part{{ID: "f"}}
	from.Root.Connections = append(from.Root.Connections,
		connection("split", "tag", "split", "original"), connection("split", "tag", "split"), connection("split", "split", "failure"), connection("split", "f", "failure"))
	convert(t, from).finds().notes("connected twice", "leads nowhere").
		has("split: [tag, copy],", "original: tag,", "failure: [parked-failures, split]}", "parked-failures: {disabled: true}", "to: tag}")
}

func TestConnectedRelationshipsThatAStepLacks(t *testing.T) {
	from := fed(splitter("split"), ending(processor("route", "RouteOnAttribute"), "unmatched"))
	from.Root.Connections = append(from.Root.Connections, connection("split", "route", "sideways"), connection("route", "split", "removed"))
	convert(t, from).finds(`unsupported split: "sideways"`, `need route: "removed"`).lacks("placeholder:")
}

func TestTwoNamesForOneRelationshipMakeNoCopy(t *testing.T) {
	from, to := &node{kind: flow.KindProcessor, unit: &unit{}}, &node{}
	from.unit.Relationships = map[string]string{"comms.failure": "failure"}
	for _, name := range []string{"comms.failure", "failure"} {
		join(&link{Connection: &nifi.Connection{}, from: from, to: to, relationship: name})
	}
	if new(converter).separateCopies(from); len(from.outputs) != 1 || from.outputs[0].to != to {
		t.Errorf("it has %d links", len(from.outputs))
	}
}

func TestDanglingConnections(t *testing.T) {
	from := fed(splitter("original", "failure"))
	from.Root.Connections = append(from.Root.Connections, connection("split", "lost", "split"), connection("lost", "split", "success"))
	convert(t, from).finds("need split: comes from something that the file lacks", "need missing-target: target that the file lacks").
		has("split: missing-target,", "missing-target: {disabled: true}")
}

func TestASourceThatLoopsToItselfStaysASource(t *testing.T) {
	from := definition(nifi.Group{
		Services:    []nifi.Component{component("db", "DBCPConnectionPool", "Database Connection URL", "jdbc:postgresql://db.example/shop")},
		Processors:  []nifi.Processor{ending(processor("query", "ExecuteSQL", "Database Connection Pooling Service", "db", "SQL Query", "SELECT 1"), "success")},
		Connections: []nifi.Connection{connection("query", "query", "failure")},
	})
	convert(t, from).finds().notes("loop to itself").has("schedule: 0 sec routes: {success: drop}")
}

func TestQueues(t *testing.T) {
	const prioritizer = "org.apache.nifi.prioritizer."
	for want, edit := range map[string]func(*nifi.Connection){
		"tag}": func(c *nifi.Connection) {
			c.Size, c.Prioritizers = "1024 MB", []string{prioritizer + "FirstInFirstOutPrioritizer"}
		},
		"{to: tag, limit: none, size: none}}":              func(c *nifi.Connection) { c.Limit, c.Size = "0", "0 MB" },
		"{to: tag, limit: 5, size: 2 MB, expire: 1 hour}}": func(c *nifi.Connection) { c.Limit, c.Size, c.Expiry = "5", "2 MB", "1 hour" },
		"{to: tag, balance: round-robin}}":                 func(c *nifi.Connection) { c.Balance = "ROUND_ROBIN" },
		"{to: tag, balance: {attribute: id}}}":             func(c *nifi.Connection) { c.Balance, c.Attribute = "PARTITION_BY_ATTRIBUTE", "id" },
		"{to: tag, prioritize: [priority, oldest]}}": func(c *nifi.Connection) {
			c.Prioritizers = []string{prioritizer + "PriorityAttributePrioritizer", prioritizer + "OldestFlowFileFirstPrioritizer"}
		},
	} {
		from := fed(tagger("tag", "x"))
		edit(&from.Root.Connections[0])
		convert(t, from).finds().has("{success: " + want)
	}

	from := fed(tagger("tag", "x"))
	from.Root.Connections[0].Prioritizers = []string{"com.acme.Largest"}
	convert(t, from).finds("unsupported make: com.acme.Largest")
}
