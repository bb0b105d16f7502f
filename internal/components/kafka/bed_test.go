package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

// bed is a topic of its own, with a group of the same name, and a client that acts as everyone else.
type bed struct {
	t              testing.TB
	brokers, topic string
	client         *kgo.Client
	admin          *kadm.Client
}

func newBed(t *testing.T, partitions int) *bed {
	t.Helper()
	t.Parallel()
	return bedAt(t, testserver.Kafka(t), partitions)
}

func bedAt(t testing.TB, brokers string, partitions int) *bed {
	t.Helper()
	b := &bed{t: t, brokers: brokers, topic: testserver.Topic(t, brokers, partitions)}
	b.client = b.dial()
	b.admin = kadm.NewClient(b.client)
	return b
}

func (b *bed) dial(options ...kgo.Opt) *kgo.Client {
	b.t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.brokers), kgo.DefaultProduceTopic(b.topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(10*time.Millisecond), kgo.UnknownTopicRetries(-1),
		kgo.RetryBackoffFn(func(int) time.Duration { return 20 * time.Millisecond }), kgo.DisableClientMetrics())...)
	b.must(err)
	b.t.Cleanup(client.Close)
	return client
}

func (b *bed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bed) ctx() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	b.t.Cleanup(cancel)
	return ctx
}

func (b *bed) produce(messages ...*kgo.Record) {
	b.t.Helper()
	b.must(b.client.ProduceSync(b.ctx(), messages...).FirstErr())
}

func (b *bed) send(values ...string) { b.t.Helper(); b.sendTo(0, values...) }

func (b *bed) sendTo(partition int32, values ...string) {
	b.t.Helper()
	var messages []*kgo.Record
	for _, value := range values {
		messages = append(messages, &kgo.Record{Partition: partition, Value: []byte(value)})
	}
	b.produce(messages...)
}

// transact writes values in a transaction, and returns the function that ends it.
func (b *bed) transact(values ...string) (end func(kgo.TransactionEndTry)) {
	b.t.Helper()
	client := b.dial(kgo.TransactionalID(b.topic + values[0]))
	b.must(client.BeginTransaction())
	for _, value := range values {
		b.must(client.ProduceSync(b.ctx(), kgo.StringRecord(value)).FirstErr())
	}
	return func(how kgo.TransactionEndTry) { b.must(client.EndTransaction(b.ctx(), how)) }
}

// awaitStable waits for the markers of ended transactions, which the broker writes after it has answered.
func (b *bed) awaitStable(offset int64) {
	b.t.Helper()
	eventually(b.t, fmt.Sprint("the stable offset to be ", offset), func() bool {
		ends, _ := b.admin.ListCommittedOffsets(b.ctx(), b.topic)
		return ends[b.topic][0].Offset == offset
	})
}

// committed returns the group's offset, or -1.
func (b *bed) committed(partition int32) int64 {
	offsets, _ := b.admin.FetchOffsets(b.ctx(), b.topic) // a group that was never used is an error
	if offset, ok := offsets.Lookup(b.topic, partition); ok {
		return offset.At
	}
	return -1
}

func (b *bed) wantCommitted(want int64) {
	b.t.Helper()
	if got := b.committed(0); got != want {
		b.t.Errorf("the group's offset is %d, want %d", got, want)
	}
}

func (b *bed) offsets(at int64) (offsets kadm.Offsets) {
	offsets.Add(kadm.Offset{Topic: b.topic, At: at, LeaderEpoch: -1})
	return offsets
}

// moveGroup does what a person does with kafka-consumer-groups.sh.
func (b *bed) moveGroup(to int64) {
	b.t.Helper()
	b.must(b.admin.CommitAllOffsets(b.ctx(), b.topic, b.offsets(to)))
}

func (b *bed) expireBefore(offset int64) {
	b.t.Helper()
	deleted, err := b.admin.DeleteRecords(b.ctx(), b.offsets(offset))
	b.must(err)
	b.must(deleted.Error())
}

func (b *bed) replaceTopic() {
	b.t.Helper()
	_, err := b.admin.DeleteTopic(b.ctx(), b.topic)
	b.must(err)
	eventually(b.t, "the new topic", func() bool {
		_, err := b.admin.CreateTopic(b.ctx(), 1, 1, nil, b.topic)
		return err == nil
	})
	b.client = b.dial()
	b.admin = kadm.NewClient(b.client)
	eventually(b.t, "the new topic's leader", func() bool {
		ends, err := b.admin.ListEndOffsets(b.ctx(), b.topic)
		end, found := ends.Lookup(b.topic, 0)
		return err == nil && found && end.Err == nil && end.Offset == 0
	})
}

// merge lays later settings over earlier ones. A nil value takes a property away.
func merge(base props, over ...props) props {
	merged := maps.Clone(base)
	for _, each := range over {
		maps.Copy(merged, each)
	}
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

func (b *bed) consuming(more ...props) props {
	return merge(props{"Kafka Brokers": b.brokers, "Topics": b.topic, "Group ID": b.topic, "Offset Reset": "earliest"}, more...)
}

var (
	jsonReaderType = sdk.Service[records.JsonTreeReader]()
	jsonWriterType = sdk.Service[records.JsonRecordSetWriter]()

	jsonReader = sdktest.Service(jsonReaderType)
	jsonWriter = sdktest.Service(jsonWriterType)
	asJSON     = props{"Record Reader": jsonReader, "Record Writer": jsonWriter}
	patient    = sdktest.GiveUp(time.Minute)
)

func (b *bed) consumer(more ...props) *sdktest.Runner {
	b.t.Helper()
	return sdktest.Start(b.t, sdk.Source[ConsumeKafka](), b.consuming(more...), patient)
}

func (b *bed) recordConsumer(more ...props) *sdktest.Runner {
	b.t.Helper()
	return sdktest.Start(b.t, sdk.Source[ConsumeKafkaRecord](), b.consuming(append(more, asJSON)...), patient)
}

func (b *bed) service(more ...props) props {
	settings := merge(props{"Bootstrap Servers": b.brokers, "Security Protocol": "PLAINTEXT"}, more...)
	return props{"Kafka Brokers": nil, "Kafka Connection Service": sdktest.Service(sdk.Service[Kafka3ConnectionService](), settings)}
}

// numbers returns the texts of from up to, but not including, to.
func numbers(from, to int) (all []string) {
	for n := from; n < to; n++ {
		all = append(all, strconv.Itoa(n))
	}
	return all
}

func atLeast(count int) func(*sdktest.Result) bool {
	return func(r *sdktest.Result) bool { return len(r.Files("success")) >= count }
}

func contents(results ...*sdktest.Result) (all []string) {
	for _, result := range results {
		for _, f := range result.Files("success") {
			all = append(all, f.Content)
		}
	}
	return all
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func awaitLog(t testing.TB, r *sdktest.Runner, text string) {
	t.Helper()
	eventually(t, "the log to say "+text, func() bool { return strings.Contains(r.Log(), text) })
}

func wantText(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in: %v", part, got)
		}
	}
}

func wantList[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %.900s, want %.900s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// wantAttributes takes pairs of name and value. "-" wants no such attribute.
func wantAttributes(t testing.TB, f sdktest.File, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got, set := f.Attributes[pair[0]]; set && got != pair[1] || !set && pair[1] != "-" {
			t.Errorf("%s is %q, want %q", pair[0], got, pair[1])
		}
	}
}

// expel removes a static member from the group, as its session's end would.
func (b *bed) expel(instance string) {
	b.t.Helper()
	left, err := b.admin.LeaveGroup(b.ctx(), kadm.LeaveGroup(b.topic).InstanceIDs(instance))
	b.must(err)
	b.must(left.Error())
}

// wantAllOnce checks that, taken in the order given, the results hold the offsets of two partitions once and in order.
func (b *bed) wantAllOnce(count int, results ...*sdktest.Result) {
	b.t.Helper()
	got := map[string][]string{}
	for _, result := range results {
		for _, f := range result.Files("success") {
			got[f.Attributes["kafka.partition"]] = append(got[f.Attributes["kafka.partition"]], f.Content)
		}
	}
	wantList(b.t, got["0"], numbers(0, count)...)
	wantList(b.t, got["1"], numbers(0, count)...)
	eventually(b.t, "the last commits", func() bool { return b.committed(0) == int64(count) && b.committed(1) == int64(count) })
}
