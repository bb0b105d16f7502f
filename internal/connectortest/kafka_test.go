package connectortest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/components/kafka"
	"github.com/weirflow/weir/internal/connectortest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
)

func TestKafka(t *testing.T) {
	testserver.Slow(t)
	t.Parallel()
	brokers, server := testserver.PrivateKafka(t)
	dial := func(t *testing.T) (string, *kgo.Client) {
		topic := testserver.Topic(t, brokers, 1)
		client, err := kgo.NewClient(kgo.SeedBrokers(brokers), kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(topic),
			kgo.MetadataMinAge(10*time.Millisecond), kgo.UnknownTopicRetries(-1))
		must(t, err)
		t.Cleanup(client.Close)
		return topic, client
	}
	source := func(component sdk.Component, own props) func(*testing.T) {
		return func(t *testing.T) {
			connectortest.Sources(t, func(t *testing.T) connectortest.Source {
				topic, client := dial(t)
				return connectortest.Source{
					Component: component, Server: server,
					Settings: settings(props{"Kafka Brokers": brokers, "Topics": topic, "Group ID": topic, "Offset Reset": "earliest"}, own),
					Produce: func(item string) error {
						return client.ProduceSync(t.Context(), kgo.StringRecord(asRecord(item).Content)).FirstErr()
					},
				}
			})
		}
	}
	sink := func(component sdk.Component, own props) func(*testing.T) {
		return func(t *testing.T) {
			connectortest.Sinks(t, func(t *testing.T) connectortest.Sink {
				topic, client := dial(t)
				var stored []string
				return connectortest.Sink{
					Component: component, Server: server, Good: asRecord, Bad: asRecord(strings.Repeat("x", 2<<20)),
					ByRecord: own["Record Reader"] != nil,
					Settings: settings(props{"Kafka Brokers": brokers, "Topic Name": topic}, own),
					Stored: func() []string {
						stored = readToEnd(t, client, stored)
						return stored
					},
				}
			})
		}
	}
	asJSON := props{"Record Reader": jsonReader, "Record Writer": jsonWriter}
	t.Run("ConsumeKafka", source(sdk.Source[kafka.ConsumeKafka](), props{}))
	t.Run("ConsumeKafkaRecord", source(sdk.Source[kafka.ConsumeKafkaRecord](), asJSON))
	t.Run("PublishKafka", sink(sdk.Sink[kafka.PublishKafka](), props{}))
	t.Run("PublishKafkaRecord", sink(sdk.Sink[kafka.PublishKafkaRecord](), asJSON))
}

// readToEnd adds the committed items that have come since it was last called.
func readToEnd(t *testing.T, client *kgo.Client, items []string) []string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, client.ProduceSync(ctx, kgo.StringRecord("end")).FirstErr())
	for {
		fetches := client.PollFetches(ctx)
		must(t, ctx.Err())
		for _, message := range fetches.Records() {
			if string(message.Value) == "end" {
				return items
			}
			items = append(items, connectortest.ItemsIn(string(message.Value))...)
		}
	}
}
