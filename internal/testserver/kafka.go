package testserver

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The account on the SASL listeners, for PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
const (
	KafkaUser     = "weir"
	KafkaPassword = "weir-secret"
)

// Kafka returns the host:port of the real broker if WEIR_TEST_KAFKA is set. Otherwise each call starts a new
// in-process broker, so call it once in a test.
func Kafka(t testing.TB) string {
	t.Helper()
	if os.Getenv("WEIR_TEST_KAFKA") != "" || os.Getenv("WEIR_TEST_REQUIRE") != "" {
		return RealKafka(t)
	}
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.AllowAutoTopicCreation(),
		kfake.DefaultNumPartitions(3),
		kfake.GroupMinSessionTimeout(500*time.Millisecond),
	)
	must(t, "start the in-process broker", err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

// RealKafka returns the real broker's plain listener. Make topics through this one; the others reach them too.
func RealKafka(t testing.TB) string {
	t.Helper()
	return lookup(t, "WEIR_TEST_KAFKA", "kafka")
}

// KafkaTLS returns the TLS listener on which a client certificate is optional.
func KafkaTLS(t testing.TB) string {
	t.Helper()
	return lookup(t, "WEIR_TEST_KAFKA_TLS", "kafka")
}

// KafkaMutualTLS returns the TLS listener that requires a client certificate.
func KafkaMutualTLS(t testing.TB) string {
	t.Helper()
	return lookup(t, "WEIR_TEST_KAFKA_MTLS", "kafka")
}

// KafkaSASL returns the SASL_PLAINTEXT listener.
func KafkaSASL(t testing.TB) string {
	t.Helper()
	return lookup(t, "WEIR_TEST_KAFKA_SASL", "kafka")
}

// KafkaSASLOverTLS returns the SASL_SSL listener.
func KafkaSASLOverTLS(t testing.TB) string {
	t.Helper()
	return lookup(t, "WEIR_TEST_KAFKA_SASL_TLS", "kafka")
}

// Topic creates a topic with a unique name, and deletes it at clean-up. Every partition is ready for use.
func Topic(t testing.TB, brokers string, partitions int) string {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.MetadataMinAge(10*time.Millisecond))
	must(t, "make a Kafka client", err)
	t.Cleanup(client.Close)
	admin, topic := kadm.NewClient(client), uniqueName()

	ctx, cancel := adminContext()
	defer cancel()
	_, err = admin.CreateTopic(ctx, int32(partitions), 1, nil, topic)
	must(t, "create a topic on "+brokers, err)
	t.Cleanup(func() {
		ctx, cancel := adminContext()
		defer cancel()
		if _, err := admin.DeleteTopic(ctx, topic); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			t.Errorf("delete topic %s: %v", topic, err)
		}
	})
	must(t, "wait for topic "+topic, awaitLeaders(ctx, admin, topic, partitions))
	return topic
}

// The controller confirms a new topic before the broker leads its partitions.
func awaitLeaders(ctx context.Context, admin *kadm.Client, topic string, partitions int) error {
	for {
		ends, err := admin.ListEndOffsets(ctx, topic)
		if err = errors.Join(err, ends.Error()); err == nil && len(ends[topic]) == partitions {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
