package export

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weirflow/weir/internal/flow"
)

// NiFi 2 has one consumer and one publisher, which take the cluster from a service.
var (
	consumeKafka = Type{
		Class: "kafka.processors.ConsumeKafka", Bundle: "kafka", adjust: kafkaConsumer,
		Keys:  map[string]string{"Offset Reset": "auto.offset.reset", "Value Record Reader": "Record Reader", "Record Value Writer": "Record Writer"},
		Own:   []string{"Join Group", "Data Loss Strategy"},
		Older: slices.Concat(clusterProperties, olderLogins, []string{"Honor Transactions"}),
	}
	publishKafka = Type{
		Class: "kafka.processors.PublishKafka", Bundle: "kafka", adjust: kafkaPublisher,
		Keys: map[string]string{
			"Delivery Guarantee": "acks", "Compression Type": "compression.type", "Max Request Size": "max.request.size",
			"Partitioner Class": "partitioner.class", "Partition": "partition",
		},
		Own:   []string{"Failure Scope"},
		Older: slices.Concat(clusterProperties, olderLogins),
		Lacks: map[string][]string{"Partitioner Class": {nifiPartitioners + "RecordPathPartitioner"}},
	}
	kafkaService = Type{
		Class: "kafka.service.Kafka3ConnectionService", Bundle: "kafka-3-service", adjust: kafkaConnection,
		Keys: map[string]string{
			"Bootstrap Servers": "bootstrap.servers", "Security Protocol": "security.protocol", "SASL Mechanism": "sasl.mechanism",
			"Username": "sasl.username", "Password": "sasl.password", "Transaction Isolation Level": "isolation.level",
			"Max Poll Records": "max.poll.records", "Client Timeout": "default.api.timeout.ms", "Max Metadata Wait Time": "max.block.ms",
			"Acknowledgment Wait Time": "ack.wait.time", "Kerberos User Service": "kerberos-user-service",
			"Kerberos Service Name": "sasl.kerberos.service.name", "OAuth2 Access Token Provider Service": "oauth2-access-token-provider-service",
		},
		Older: append([]string{"Token Authentication"}, olderLogins...),
	}

	// clusterProperties are those that a processor has in NiFi 1, and the service in NiFi 2.
	clusterProperties = []string{
		"Kafka Brokers", "Security Protocol", "SASL Mechanism", "Username", "Password", "Token Authentication", "SSL Context Service",
		"Kerberos User Service", "Kerberos Service Name", "OAuth2 Access Token Provider Service",
		"Max Poll Records", "Communications Timeout", "Acknowledgment Wait Time", "Max Metadata Wait Time",
	}
	olderLogins = []string{"Kerberos Credentials Service", "Kerberos Principal", "Kerberos Keytab", "AWS Profile Name"}
)

const (
	connectionService = "Kafka Connection Service"
	nifiPartitioners  = "org.apache.nifi.processors.kafka.pubsub.Partitioners."
)

func kafkaConsumer(c *component) {
	if c.declared.Property("Processing Strategy") == nil {
		c.set("Processing Strategy", "RECORD")
		c.setUnlessGiven("Max Uncommitted Time", c.value("Max Uncommitted Time"))
	} else if c.find(connectionService) == nil && c.value("Message Demarcator") != "" && c.value("Processing Strategy") == "FLOW_FILE" {
		c.set("Processing Strategy", "DEMARCATOR")
	}
	if c.find("Header Name Prefix") != nil && c.value("Processing Strategy") != "FLOW_FILE" {
		c.lacks("Header Name Prefix", "NiFi applies it only to FlowFiles of one message", "")
	}
	kafkaCluster(c)
}

func kafkaPublisher(c *component) {
	for name, renamed := range map[string]map[string]string{
		"Partitioner Class":        {nifiPartitioners + "RoundRobinPartitioner": "org.apache.kafka.clients.producer.RoundRobinPartitioner"},
		"Record Metadata Strategy": {"Use Configured Values": "FROM_PROPERTIES", "Metadata From Record": "FROM_RECORD"},
	} {
		if present := renamed[c.value(name)]; present != "" {
			c.set(name, present)
		}
	}
	if c.find("Partition") != nil {
		c.note(c.finding("Partition", "NiFi 2 may choose other partitions for the same values"))
	}
	kafkaCluster(c)
}

// kafkaCluster moves a processor's own connection and client properties to a service.
func kafkaCluster(c *component) {
	if c.find(connectionService) != nil {
		for _, p := range c.settings {
			if p.index >= 0 && (p.declared == nil || slices.Contains(c.row.Older, p.name)) {
				c.lacks(p.name, "NiFi 2 has this only on the connection service", "the same setting there")
			}
		}
		return
	}
	moved := []flow.Entry{{Name: text("Bootstrap Servers"), Value: c.value("Kafka Brokers")}, {Name: text("Security Protocol"), Value: "PLAINTEXT"}}
	for _, p := range c.settings {
		switch entry := (flow.Entry{Name: text(p.name), Value: p.value}); {
		case p.name == "Kafka Brokers":
			moved[0].Value = p.value
		case p.name == "Security Protocol":
			moved[1].Value = p.value
		case p.name == "Communications Timeout":
			moved = append(moved, flow.Entry{Name: text("Client Timeout"), Value: p.value})
		case p.name == "Honor Transactions":
			if honoured, err := strconv.ParseBool(strings.ToLower(c.value(p.name))); err == nil && !honoured {
				moved = append(moved, flow.Entry{Name: text("Transaction Isolation Level"), Value: "read_uncommitted"})
			}
		case p.index >= 0 && (p.declared == nil || slices.Contains(c.row.Older, p.name)):
			moved = append(moved, entry)
		default:
			continue
		}
		p.taken = true
	}
	c.makeService(connectionService, "kafka", "Kafka3ConnectionService", moved...)
}

func kafkaConnection(c *component) {
	if strings.EqualFold(c.value("Token Authentication"), "true") {
		c.lacks("Token Authentication", "NiFi 2 has no such property", "")
	}
	// NiFi reads no expression here, so variables are filled in.
	if p := c.find("Bootstrap Servers"); p != nil && strings.Contains(p.value, "${") {
		if p.value = c.withVariables(p.value); strings.Contains(p.value, "${") {
			c.lacks(p.name, "NiFi 2 reads no expression here", "a parameter")
		}
	}
}
