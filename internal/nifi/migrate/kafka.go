package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/term"
)

const partitioners = "org.apache.nifi.processors.kafka.pubsub.Partitioners"

func kafkaFamily() family {
	consumer := []rule{
		when(kafkaClient("_0_9", "_0_10"), otherwise("Honor Transactions", "false")),
		when(ownsClient, otherwise("Max Uncommitted Time", "1 secs")),
		when(before(2, 4), otherwise("Max Uncommitted Time", "1 secs")),
		when(not(is("Offset Reset", "none")), otherwise("Data Loss Strategy", "Continue")),
		when(is("Commit Offsets", "false"), differs("Commit Offsets", "no publisher commits them, so only the data folder has the position")),
		isolationLevel, loginFromJAAS, keepsOffsets,
	}
	publisher := []rule{
		when(kafkaClient("_0_9", "_0_10"), otherwise("Transactions Enabled", "false")),
		when(kafkaClient("_0_9", "_0_10", "_0_11", "_1_0"), otherwise("Delivery Guarantee", "0")),
		when(before(1, 16), otherwise("Delivery Guarantee", "0")),
		changed("Partitioner Class",
			partitioners+"$RoundRobinPartitioner", partitioners+".RoundRobinPartitioner",
			partitioners+"$ExpressionLanguagePartitioner", partitioners+".ExpressionLanguagePartitioner",
			partitioners+"$RecordPathPartitioner", partitioners+".RecordPathPartitioner"),
		changed("Record Metadata Strategy", "Use Configured Values", "FROM_PROPERTIES", "Metadata From Record", "FROM_RECORD"),
		loginFromJAAS,
	}
	const kerberos = "SASL with SCRAM or PLAIN, or TLS with a client certificate"
	return family{
		packages: []string{"processors.kafka", "processors.kafka.pubsub", "kafka.processors", "kafka.service"},
		classes: map[string]class{
			"ConsumeKafka2CDP": {becomes: "ConsumeKafka"}, "ConsumeKafka2RecordCDP": {becomes: "ConsumeKafkaRecord"},
			"PublishKafka2CDP": {becomes: "PublishKafka"}, "PublishKafka2RecordCDP": {becomes: "PublishKafkaRecord"},
			"GetKafka": {"ConsumeKafka", getKafka()}, "PutKafka": {"PublishKafka", putKafka()},
		},
		rules: map[string][]rule{
			"ConsumeKafka": append([]rule{
				when(is("Kafka Connection Service"), when(isNever("Processing Strategy", "DEMARCATOR"),
					needless("Message Demarcator", "the Processing Strategy is not DEMARCATOR"))),
			}, consumer...),
			"PublishKafka": append([]rule{
				when(is("Record Reader"), needless("Message Demarcator", "the Record Reader cuts the messages")),
				when(not(ownsClient), when(anySet("Message Demarcator"),
					needless("Kafka Key", "NiFi 2 gives no key to messages that it cuts at a demarcator"),
					always("Kafka Key Attribute Encoding", "do-not-add"))),
				when(not(ownsClient), when(is("Record Reader"), when(not(anySet("Message Key Field", "Kafka Key")),
					differs("Message Key Field", "a record from Kafka keeps its key; for none, set Kafka Key Attribute Encoding to do-not-add")))),
			}, publisher...),
			"ConsumeKafkaRecord": consumer,
			"PublishKafkaRecord": append([]rule{
				when(not(is("Kafka Key")), otherwise("Kafka Key Attribute Encoding", "do-not-add")), // NiFi's takes a key only from a field
			}, publisher...),
			"Kafka3ConnectionService": {loginFromJAAS},
		},
		nearest: map[string]replacement{
			"/Kerberos Credentials Service": kerberos, "/Kerberos User Service": kerberos, "/Kerberos Service Name": kerberos,
			"/Kerberos Principal": kerberos, "/Kerberos Keytab": kerberos, "/AWS Profile Name": kerberos,
			"/OAuth2 Access Token Provider Service":           kerberos,
			"DBCPConnectionPool/Kerberos Credentials Service": "a Database User and Password",
			"DBCPConnectionPool/Kerberos User Service":        "a Database User and Password",
			"DBCPConnectionPool/Kerberos Principal":           "a Database User and Password",
			"HikariCPConnectionPool/Kerberos User Service":    "a Database User and Password",

			"AmazonMSKConnectionService": "[Kafka3ConnectionService] with SCRAM or a client certificate",
			"KafkaRecordSink":            "[PublishKafkaRecord]",
		},
	}
}

// ownsClient holds for the processors of NiFi 1, which name their brokers themselves.
func ownsClient(j *job) bool { return strings.HasPrefix(j.component.Class, apache+"processors.") }

// kafkaClient holds for the processors that were built on one of Kafka's clients. Those for 0.9 have the simple names
// that NiFi 2 gave to others.
func kafkaClient(suffixes ...string) condition {
	return func(j *job) bool {
		suffix := versionSuffix.FindString(j.class)
		if suffix == "" && ownsClient(j) && !strings.HasSuffix(j.class, "CDP") {
			suffix = "_0_9"
		}
		return !j.cpp && slices.Contains(suffixes, suffix)
	}
}

func isolationLevel(j *job) {
	if ownsClient(j) {
		needless("isolation.level", "NiFi sets it by Honor Transactions")(j)
	}
}

var jaasLogin = regexp.MustCompile(`^\s*[\w.]+\.(?:Plain|Scram)LoginModule\s+required\s+username\s*=\s*"([^"\\]*)"\s+password\s*=\s*"([^"\\]*)"\s*;\s*$`)

// loginFromJAAS takes over the way to give a login before NiFi had properties for one.
func loginFromJAAS(j *job) {
	const key = "sasl.jaas.config"
	jaas := j.given(key)
	if jaas == nil || j.is("Username") {
		return
	}
	if login := jaasLogin.FindStringSubmatch(jaas.Value); login != nil {
		j.remove(key)
		j.set("Username", login[1])
		j.set("Password", login[2])
		j.note("Username", "it and the Password come from %s", key)
	} else {
		jaas.Sensitive = true
	}
}

func keepsOffsets(j *job) {
	group := j.value("Group ID")
	if group == "" || varies(group) {
		group = "GROUP"
	}
	topic, _, _ := strings.Cut(j.value("Topics"), ",")
	if topic = strings.TrimSpace(topic); topic == "" || varies(topic) || j.is("Topic Format", "pattern") {
		topic = "TOPIC"
	}
	find := "Kafka keeps it, so with the same Group ID Weir goes on where NiFi stopped, without this command. For another group or " +
		"cluster, OFFSET is CURRENT-OFFSET in `kafka-consumer-groups.sh --bootstrap-server BROKER --describe --group %s`."
	if j.class == "GetKafka" {
		find = "ZooKeeper keeps it: OFFSET is the value of /consumers/%s/offsets/TOPIC/PARTITION."
	}
	j.keeps(fmt.Sprintf(find, term.Word(group))+" Name each partition, with commas between.", topic+"/0=OFFSET")
}

// getKafka is for the consumer of Kafka 0.8, which found the brokers through ZooKeeper.
func getKafka() []rule {
	const noZooKeeper = "Weir does not use ZooKeeper"
	return []rule{
		renamed("Topic Name", "Topics"),
		renamed("Kafka Communications Timeout", "Communications Timeout"),
		renamed("Client Name", "client.id"),
		changed("Auto Offset Reset", "smallest", "earliest", "largest", "latest"),
		needless("ZooKeeper Connection String", noZooKeeper),
		needless("Zookeeper Commit Frequency", noZooKeeper, "60 secs"),
		needless("ZooKeeper Communications Timeout", noZooKeeper, "30 secs"),
		when(not(is("Batch Size")), always("Batch Size", "1")),
		when(is("Batch Size", "1"), needless("Message Demarcator", "each message is a FlowFile", `\n`), usual("Batch Size", "1")),
		when(is("Batch Size"), otherwise("Message Demarcator", `\n`), unescaped("Message Demarcator"), renamed("Batch Size", "Max Poll Records")),
		func(j *job) { j.Placeholder = "set Kafka Brokers, and remove this line" }, // or it would try localhost
		lacks("Kafka Brokers", "GetKafka asked ZooKeeper for the brokers, so the file does not name them"),
	}
}

func unescaped(property string) rule {
	return func(j *job) {
		if p := j.given(property); p != nil {
			p.Value = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(p.Value)
		}
	}
}

// putKafka is for the publisher of Kafka 0.8.
func putKafka() []rule {
	const ownBatches = "Weir sends what is queued at once"
	return []rule{
		renamed("Known Brokers", "Kafka Brokers"),
		renamed("Message Delimiter", "Message Demarcator"),
		renamed("Compression Codec", "Compression Type"),
		renamed("Max Record Size", "Max Request Size"),
		renamed("Communications Timeout", "Acknowledgment Wait Time"),
		otherwise("Acknowledgment Wait Time", "30 secs"),
		renamed("Client Name", "client.id"),
		needless("Max Buffer Size", ownBatches, "5 MB"),
		needless("Async Batch Size", ownBatches, "16384", "200"),
		needless("Batch Size", ownBatches, "16384", "200"),
		needless("Queue Buffering Max Time", ownBatches),
		needless("Producer Type", ownBatches, "sync"),
		needless("Queue Enqueue Timeout", ownBatches),
		needless("Compressed Topics", "the Compression Type is for all topics"),
		when(is("Partition"), always("Partitioner Class", partitioners+".ExpressionLanguagePartitioner")),
		needless("Partition Strategy", "NiFi's later versions ignore it too: the Partition or the key decides", "Round Robin"),
	}
}
