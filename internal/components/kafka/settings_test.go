package kafka

import (
	"testing"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

var offline = &bed{brokers: "127.0.0.1:9092", topic: "orders"}

const nifiPartitioners = "org.apache.nifi.processors.kafka.pubsub.Partitioners."

func TestSettingsAreRefusedByName(t *testing.T) {
	sasl := props{"Security Protocol": "SASL_SSL"}
	for says, settings := range map[string]props{
		"Weir has no Kerberos; use PLAIN":     sasl,
		`"Kerberos Keytab" is not supported`:  merge(sasl, props{"Kerberos Keytab": "k"}),
		"Weir has no OAuth":                   merge(sasl, props{"SASL Mechanism": "OAUTHBEARER"}),
		`"Password" is required for PLAIN`:    merge(sasl, props{"SASL Mechanism": "PLAIN", "Username": "u"}),
		`"sasl.jaas.config" is not supported`: {"sasl.jaas.config": "x"},
		`did you mean "client.id"`:            {"client.idd": "x"},
		"is not host:port":                    {"Kafka Brokers": "localhost"},
		"cannot hold an account":              {"Kafka Brokers": "u:p@localhost:9092"},
		"not a whole number":                  {"request.timeout.ms": "1s"},
		"set it on the service":               merge(offline.service(), props{"Security Protocol": "SSL"}),
	} {
		_, err := sdktest.Check(sdk.Source[ConsumeKafka](), offline.consuming(settings))
		wantText(t, err, says)
		_, err = sdktest.Check(sdk.Sink[PublishKafka](), offline.publishing(settings))
		wantText(t, err, says)
	}
	for says, settings := range map[string]props{
		`set "Topic Format" to pattern`:     {"Topics": "orders.*"},
		`"Topics" is not valid`:             {"Topics": "(", "Topic Format": "pattern"},
		"can only be false":                 {"enable.auto.commit": true},
		"applies only to publishers":        {"retries": 1},
		`"Message Demarcator" is required`:  {"Processing Strategy": "DEMARCATOR"},
		"client properties are not valid":   {"session.timeout.ms": 1000, "heartbeat.interval.ms": 2000},
		`"Max Poll Records" cannot be set `: merge(offline.service(), props{"Max Poll Records": 5}),
	} {
		_, err := sdktest.Check(sdk.Source[ConsumeKafka](), offline.consuming(settings))
		wantText(t, err, says)
	}
	for says, settings := range map[string]props{
		`"acks" must be all`:            {"acks": "1"},
		"when enable.idempotence is":    {"enable.idempotence": false},
		"cannot name a topic":           {"Topic Name": "a,b"},
		`"linger.ms" is "soon"`:         {"linger.ms": "soon"},
		"applies only to consumers":     {"client.rack": "a"},
		`"Record Writer" is required`:   {"Record Reader": jsonReader},
		`"Partition" is required`:       {"Partitioner Class": nifiPartitioners + "ExpressionLanguagePartitioner"},
		"cannot partition by a Record":  {"Partitioner Class": nifiPartitioners + "RecordPathPartitioner", "Partition": "/id"},
		`"Kafka Key" cannot be set whe`: {"Kafka Key": "k", "Key Attribute Encoding": "do-not-add"},
	} {
		_, err := sdktest.Check(sdk.Sink[PublishKafka](), offline.publishing(settings))
		wantText(t, err, says)
	}
}

func TestASettingWithoutEffectWarns(t *testing.T) {
	for says, settings := range map[string]props{
		"Message Demarcator": merge(asJSON, props{"Message Demarcator": ","}),
		"Kafka Key":          merge(asJSON, props{"Kafka Key": "k", "Message Key Field": "id"}),
		"Partition":          {"Partition": "1"},
		"linger.ms":          {"linger.ms": 5},
		"batch.size":         {"batch.size": 16384},
	} {
		warnings, err := sdktest.Check(sdk.Sink[PublishKafka](), offline.publishing(settings))
		if wantText(t, warnings, says, "has no effect"); err != nil {
			t.Error(err)
		}
	}
}

func TestATuningWarningHidesNoRefusal(t *testing.T) {
	settings := props{"auto.commit.interval.ms": 1000}
	warnings, err := sdktest.Check(sdk.Source[ConsumeKafka](), offline.consuming(settings))
	if wantText(t, warnings, "has no effect"); err != nil {
		t.Error(err)
	}
	_, err = sdktest.Check(sdk.Source[ConsumeKafka](), offline.consuming(settings, props{"session.timeout.ms": 1000, "heartbeat.interval.ms": 2000}))
	wantText(t, err, "client properties are not valid")
}

func TestListsAsPeopleTypeThem(t *testing.T) {
	var brokers brokerList
	if err := brokers.UnmarshalText([]byte(" PLAINTEXT://a:1, [::1]:2,\nb:3, ")); err != nil {
		t.Fatal(err)
	}
	wantList(t, brokers, "a:1", "[::1]:2", "b:3")
	wanted, err := subscribe("b, a,,b ", "names")
	if err != nil {
		t.Fatal(err)
	}
	wantList(t, wanted.names, "a", "b")
}
