package testserver

import (
	"bytes"
	"context"
	"crypto/tls"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

func kafkaClient(t *testing.T, brokers string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(brokers), kgo.MetadataMinAge(10*time.Millisecond))...)
	must(t, "make a client", err)
	t.Cleanup(client.Close)
	return client
}

func TestTopicLastsAsLongAsItsTest(t *testing.T) {
	ctx, cancel := adminContext()
	defer cancel()
	brokers := Kafka(t)
	admin := kadm.NewClient(kafkaClient(t, brokers))
	var topic string
	t.Run("use", func(t *testing.T) {
		topic = Topic(t, brokers, 5)
		topics, err := admin.ListTopics(ctx, topic)
		must(t, "describe", err)
		if got := len(topics[topic].Partitions); got != 5 {
			t.Errorf("got %d partitions, want 5", got)
		}
	})
	for {
		topics, err := admin.ListTopics(ctx)
		must(t, "wait for the topic to go", err)
		if !topics.Has(topic) {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestBrokerCarriesALargeMessageThroughATransactionToAGroup(t *testing.T) {
	ctx, cancel := adminContext()
	defer cancel()
	brokers := RealKafka(t)
	topic, value := Topic(t, brokers, 1), bytes.Repeat([]byte("x"), 5<<20)
	producer := kafkaClient(t, brokers, kgo.TransactionalID(topic),
		kgo.ProducerBatchMaxBytes(8<<20), kgo.ProducerBatchCompression(kgo.NoCompression()))
	must(t, "begin", producer.BeginTransaction())
	must(t, "produce", producer.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: value}).FirstErr())
	must(t, "commit", producer.EndTransaction(ctx, kgo.TryCommit))

	consumer := kafkaClient(t, brokers, kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic),
		kgo.SessionTimeout(3*time.Second), kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	fetched := consumer.PollFetches(ctx)
	must(t, "consume", fetched.Err())
	if records := fetched.Records(); len(records) != 1 || !bytes.Equal(records[0].Value, value) {
		t.Errorf("got %d records, want the one that was sent", len(records))
	}
}

func TestSecureListeners(t *testing.T) {
	withCert := Certs(t).ClientTLS(t)
	mutual, oneWay := kgo.DialTLSConfig(withCert), kgo.DialTLSConfig(&tls.Config{RootCAs: withCert.RootCAs})
	account := scram.Auth{User: KafkaUser, Pass: KafkaPassword}
	password := func(text string) kgo.Opt { return kgo.SASL(plain.Auth{User: KafkaUser, Pass: text}.AsMechanism()) }
	for name, c := range map[string]struct {
		listener func(testing.TB) string
		options  []kgo.Opt
		admitted bool
	}{
		"TLS":              {KafkaTLS, []kgo.Opt{oneWay}, true},
		"mutual TLS":       {KafkaMutualTLS, []kgo.Opt{mutual}, true},
		"no certificate":   {KafkaMutualTLS, []kgo.Opt{oneWay}, false},
		"PLAIN":            {KafkaSASL, []kgo.Opt{password(KafkaPassword)}, true},
		"a wrong password": {KafkaSASL, []kgo.Opt{password("wrong")}, false},
		"SCRAM-SHA-256":    {KafkaSASL, []kgo.Opt{kgo.SASL(account.AsSha256Mechanism())}, true},
		"SCRAM-SHA-512":    {KafkaSASL, []kgo.Opt{kgo.SASL(account.AsSha512Mechanism())}, true},
		"SCRAM over TLS":   {KafkaSASLOverTLS, []kgo.Opt{oneWay, kgo.SASL(account.AsSha512Mechanism())}, true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if err := kafkaClient(t, c.listener(t), c.options...).Ping(ctx); (err == nil) != c.admitted {
				t.Errorf("got %v, want admitted = %t", err, c.admitted)
			}
		})
	}
}
