package kafka

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func (b *bed) publishing(more ...props) props {
	return merge(props{"Kafka Brokers": b.brokers, "Topic Name": b.topic}, more...)
}

// unhurried keeps a loaded machine from looking like a cluster that is down, after which messages may repeat.
var unhurried = props{"Acknowledgment Wait Time": "1 min"}

func (b *bed) publisher(more ...props) *sdktest.Runner {
	b.t.Helper()
	return sdktest.Start(b.t, sdk.Sink[PublishKafka](), merge(b.publishing(unhurried), more...), patient)
}

func (b *bed) recordPublisher(more ...props) *sdktest.Runner {
	b.t.Helper()
	return sdktest.Start(b.t, sdk.Sink[PublishKafkaRecord](), merge(b.publishing(unhurried, asJSON), more...), patient)
}

// read returns what a consumer sees, by partition and offset. It finds each partition's end by writing a marker.
func (b *bed) read(isolation ...kgo.Opt) (messages []*kgo.Record) {
	b.t.Helper()
	ends, err := b.admin.ListEndOffsets(b.ctx(), b.topic)
	b.must(err)
	marker := []byte(fmt.Sprint("end ", ends[b.topic]))
	for partition := range ends[b.topic] {
		b.produce(&kgo.Record{Partition: partition, Key: marker})
	}
	client := b.dial(append([]kgo.Opt{kgo.ConsumeTopics(b.topic), kgo.FetchIsolationLevel(kgo.ReadCommitted())}, isolation...)...)
	for left := len(ends[b.topic]); left > 0; {
		fetches := client.PollFetches(b.ctx())
		b.must(fetches.Err())
		for _, message := range fetches.Records() {
			if slices.Equal(message.Key, marker) {
				left--
			} else if !strings.HasPrefix(string(message.Key), "end ") {
				messages = append(messages, message)
			}
		}
	}
	slices.SortStableFunc(messages, func(x, y *kgo.Record) int { return int(x.Partition - y.Partition) })
	return messages
}

// shown lists messages as key=value, with ∅ for nil, and their headers.
func shown(messages []*kgo.Record) (all []string) {
	show := func(data []byte) string {
		if data == nil {
			return "∅"
		}
		return string(data)
	}
	for _, m := range messages {
		text := show(m.Key) + "=" + show(m.Value)
		for _, h := range m.Headers {
			text += " " + h.Key + ":" + show(h.Value)
		}
		all = append(all, text)
	}
	return all
}

func values(messages []*kgo.Record) (all []string) {
	for _, m := range messages {
		all = append(all, string(m.Value))
	}
	return all
}

func partitions(messages []*kgo.Record) (all []string) {
	for _, m := range messages {
		all = append(all, fmt.Sprintf("%d:%s", m.Partition, m.Value))
	}
	return all
}

func (b *bed) configure(name, value string) {
	b.t.Helper()
	_, err := b.admin.AlterTopicConfigs(b.ctx(), []kadm.AlterConfig{{Name: name, Value: &value}}, b.topic)
	b.must(err)
	eventually(b.t, name, func() bool {
		described, _ := b.admin.DescribeTopicConfigs(b.ctx(), b.topic)
		return len(described) == 1 && slices.ContainsFunc(described[0].Configs, func(c kadm.Config) bool {
			return c.Key == name && c.MaybeValue() == value
		})
	})
}

// bothWays runs a test with and without transactions.
func bothWays(t *testing.T, test func(t *testing.T, transactions props)) {
	t.Parallel()
	for _, on := range []bool{true, false} {
		t.Run(fmt.Sprint("transactions ", on), func(t *testing.T) { test(t, props{"Use Transactions": on}) })
	}
}

func TestPublishKeysHeadersAndTombstones(t *testing.T) {
	b := newBed(t, 1)
	r := b.publisher(props{"Attributes to Send as Headers (Regex)": "h.", "Message Header Encoding": "ISO-8859-1"})
	r.Put("a", "kafka.key", "泵", "h1", "é", "h2", "", "h10", "no").Put("b").Put("", "kafka.key", "")
	r.Put("", "kafka.key", "7", "kafka.tombstone", "true").Put("kept", "kafka.tombstone", "true").Put("c", "h1", "泵")
	r.PutFile(sdktest.File{Content: "d", Attributes: map[string]string{"kafka.key": "\uFFFDk"}, Origins: []record.Origin{{Key: []byte("\xffk")}}})
	result := r.Run().Want("success", "a", "b", "", "", "kept", "d").Want("failure", "c")
	wantAttributes(t, result.Files("success")[0], "msg.count", "1")
	wantText(t, result.One("failure").Reason, `header "h1"`)
	wantList(t, shown(b.read()), "泵=a h1:\xe9 h2:", "∅=b", "=", "7=∅", "∅=kept", "\xffk=d")
}

func TestPublishThroughAServiceWithAHexKey(t *testing.T) {
	b := newBed(t, 1)
	r := b.publisher(b.service(), props{"Acknowledgment Wait Time": nil, "Kafka Key": "${id}", "Kafka Key Attribute Encoding": "hex"})
	result := r.Put("a", "id", "4A4b", "kafka.key", "00").Put("b", "id", "xyz").Run()
	wantText(t, result.Want("success", "a").One("failure").Reason, `"xyz" is not pairs of hexadecimal digits`)
	wantList(t, shown(b.read()), "JK=a")
}

func TestPublishKeepsTheOrderOfEachKey(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		b := newBed(t, 3)
		r := sdktest.Start(t, sdk.Sink[PublishKafka](), b.publishing(transactions, unhurried), sdktest.Workers(3, "${kafka.key}"), patient)
		want, got := map[string][]string{}, map[string][]string{}
		for n := range 3000 {
			key, value := fmt.Sprint(n%7), fmt.Sprintf("%2000d", n)
			want[key] = append(want[key], value)
			r.Put(value, "kafka.key", key)
		}
		r.Run()
		for _, m := range b.read() {
			got[string(m.Key)] = append(got[string(m.Key)], string(m.Value))
		}
		for key := range want {
			wantList(t, got[key], want[key]...)
		}
	})
}

func TestPartitioners(t *testing.T) {
	for name, c := range map[string]struct {
		settings props
		want     []string
	}{
		// The murmur2 hashes are -973932308, -790332482 and 479470107.
		"by key":      {props{}, []string{"0:21", "1:foobar", "2:abc"}},
		"round robin": {props{"Partitioner class": nifiPartitioners + "RoundRobinPartitioner"}, []string{"0:abc", "1:21", "2:foobar"}},
		// Java's hashCode is 1599, -1268878963 and 96354.
		"expression": {props{"Partitioner class": nifiPartitioners + "ExpressionLanguagePartitioner", "Partition": "${kafka.key}"}, []string{"3:foobar", "4:abc", "4:21"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, 5)
			r := b.publisher(c.settings)
			for _, key := range []string{"abc", "21", "foobar"} {
				r.Put(key, "kafka.key", key)
			}
			r.Run()
			wantList(t, partitions(b.read()), c.want...)
		})
	}
}

func TestEveryCompressionAndGuarantee(t *testing.T) {
	b := newBed(t, 1)
	value := strings.Repeat("lorem ", 100)
	for i, compression := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		b.publisher(props{"Compression Type": compression, "Use Transactions": false, "acks": []string{"all", "1", "0"}[i%3]}).Put(value).Run()
		b.awaitStable(int64(i + 1))
	}
	var codecs []uint8
	for _, m := range b.read() {
		if string(m.Value) == value {
			codecs = append(codecs, m.Attrs.CompressionType())
		}
	}
	wantList(t, codecs, 0, 1, 2, 3, 4)
}

func TestPublishCutsAtTheDemarcator(t *testing.T) {
	b := newBed(t, 1)
	r := b.publisher(props{"Message Demarcator": "${sep}"})
	files := r.Put("||a||b|c||||d||", "sep", "||", "kafka.key", "k").Put("", "sep", ",").Put("e||f").Run().Files("success")
	wantAttributes(t, files[0], "msg.count", "3")
	wantAttributes(t, files[1], "msg.count", "0")
	wantList(t, shown(b.read()), "k=a", "k=b|c", "k=d", "∅=e||f")
}

func TestAFlowFileThatCannotBeSentFailsAlone(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		b := newBed(t, 1)
		large, largest := strings.Repeat("x", 2000), strings.Repeat("x", 1024-batchFraming-messageFraming)
		r := b.publisher(transactions, props{"Max Request Size": "1 KB", "Message Demarcator": "${sep}", "Topic Name": b.topic + "${suffix}"})
		r.Put("a").Put(large).Put("early,"+large, "sep", ",").Put("b", "suffix", " no").Put(largest)
		failed := r.Run().Want("success", "a", largest).Want("failure", large, "early,"+large, "b").Files("failure")
		wantText(t, failed[0].Reason, `"Max Request Size", 1 KB`)
		wantText(t, failed[1].Reason, `"Max Request Size", 1 KB`)
		wantText(t, failed[2].Reason, "cannot name a topic")
		wantList(t, values(b.read()), "a", largest)
	})
}

func TestATransactionHidesAFlowFileThatFailsPartWay(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		b := newBed(t, 1)
		r := b.publisher(transactions, props{"Max Request Size": "1 KB", "Message Demarcator": ",", "buffer.memory": 1})
		failed := r.Put("a").Put("1,2,3,"+strings.Repeat("x", 2000)).Put("b").Run().Want("success", "a", "b").One("failure")
		if transactions["Use Transactions"] == true {
			wantList(t, values(b.read()), "a", "b")
			wantList(t, values(b.read(kgo.FetchIsolationLevel(kgo.ReadUncommitted()))), "a", "1", "2", "a", "b")
		} else {
			wantList(t, values(b.read()), "a", "1", "2", "b")
			wantText(t, failed.Reason, "2 of the FlowFile's messages were sent")
		}
	})
}

func TestAMessageThatTheBrokerRefusesTakesNoOtherWithIt(t *testing.T) {
	testserver.RealKafka(t)
	bothWays(t, func(t *testing.T, transactions props) {
		b := newBed(t, 1)
		b.configure("cleanup.policy", "compact") // which needs a key
		b.configure("max.message.bytes", "20000")
		r := b.publisher(transactions)
		var want []string
		for n := range 30 {
			want = append(want, fmt.Sprintf("%1000d", n))
			r.Put(want[n], "kafka.key", fmt.Sprint(n))
			switch n {
			case 10:
				r.Put("keyless")
			case 20:
				r.Put(strings.Repeat("x", 30000), "kafka.key", "large")
			}
		}
		failed := r.Run().Want("success", want...).Files("failure")
		if len(failed) != 2 {
			t.Fatalf("%d FlowFiles failed, want 2", len(failed))
		}
		wantText(t, failed[0].Reason, "refused a message: INVALID_RECORD")
		wantText(t, failed[1].Reason, "refused a message: MESSAGE_TOO_LARGE")
		wantList(t, values(b.read()), want...)
	})
}

func TestRollbackKeepsAFailureAtTheHeadOfItsQueue(t *testing.T) {
	bothWays(t, func(t *testing.T, transactions props) {
		b := newBed(t, 1)
		large, settings := strings.Repeat("x", 2000), b.publishing(transactions, unhurried, props{"Failure Strategy": "Rollback"})
		r := sdktest.Start(t, sdk.Sink[PublishKafka](), merge(settings, props{"Max Request Size": "1 KB"}), sdktest.GiveUp(1))
		first, err := r.Put("a").Put(large).Put("b").Try()
		wantText(t, err, "Max Request Size")
		wantList(t, values(b.read()), "a")

		second := r.Configure(settings, patient).Run().Want("failure")
		wantList(t, contents(first.Want("failure"), second), "a", large, "b")
		wantList(t, values(b.read()), "a", large, "b")
	})
}

func TestPublishRecordsWithTheKeysOfTheirSource(t *testing.T) {
	b := newBed(t, 1)
	source := bedAt(t, b.brokers, 1)
	source.produce(keyed("7", `{"n":1}`), keyed("8", `{"m":9007199254740993}`), tombstone("7"), kgo.StringRecord(`{"n":3}`))
	read := source.recordConsumer().Run().One("success")

	wantAttributes(t, b.recordPublisher().PutFile(read).Run().One("success"), "msg.count", "4")
	wantList(t, shown(b.read()), `7={"n":1}`, `8={"m":9007199254740993}`, "7=∅", `∅={"n":3}`)

	other := bedAt(t, b.brokers, 1)
	r := other.recordPublisher(props{"Message Key Field": "n", "Attributes to Send as Headers (Regex)": "mime.type"})
	r.PutFile(read).Run()
	const mime = " mime.type:application/json"
	wantList(t, shown(other.read()), `1={"n":1}`+mime, `∅={"m":9007199254740993}`+mime, `3={"n":3}`+mime)
	if n := r.Counter(sdk.CountTombstonesSkipped); n != 1 {
		t.Errorf("counted %d skipped tombstones, want 1", n)
	}
}

func TestARecordsKeyDoesNotDependOnItsFlowFilesSize(t *testing.T) {
	b := newBed(t, 1)
	one := func(attribute string, origin record.Origin) sdktest.File {
		return sdktest.File{Content: `{}`, Attributes: map[string]string{"kafka.key": attribute}, Origins: []record.Origin{origin}}
	}
	r := b.recordPublisher()
	r.PutFile(one("4A", record.Origin{Key: []byte("J")}), one("\uFFFD", record.Origin{Key: []byte{0xff}}))
	r.PutFile(one("chosen", record.Origin{Key: []byte("J"), Delete: true})).Run()
	wantList(t, shown(b.read()), "J={}", "\xff={}", "chosen={}")
	if n := r.Counter(sdk.CountTombstonesSkipped); n != 1 {
		t.Errorf("counted %d skipped tombstones, want 1", n)
	}
}

func TestABadTopicFailsAFlowFileOfRecordsWhole(t *testing.T) {
	b := newBed(t, 1)
	b.recordPublisher(props{"Topic Name": "${topic}"}).Put(`{} {}`).Run().Want("success").Want("failure", `{} {}`)
}

func TestUncommittedOffsetsAreNotPassedOverInSilence(t *testing.T) {
	b := newBed(t, 1)
	r := b.publisher().Put("a", "kafka.consumer.offsets.committed", "false")
	r.Run().Want("success", "a")
	wantText(t, r.Log(), "does not commit a consumer's offsets")
}

func TestABadRecordFailsAlone(t *testing.T) {
	b := newBed(t, 1)
	large := `{"n":"` + strings.Repeat("x", 2000) + `"}`
	r := b.publisher(asJSON, props{"Max Request Size": "1 KB", "Message Key Field": "id"})
	result := r.Put(`{"id":{"a":1}}` + "\n" + `{"n":oops}` + "\n" + large + "\n" + `{"id":"k"}`).Run()
	wantAttributes(t, result.One("success"), "msg.count", "2")
	failed := result.Want("failure", `{"n":oops}`, large).Files("failure")
	wantText(t, failed[1].Reason, "record 3", "Max Request Size")
	wantList(t, shown(b.read()), `{"a":1}={"id":{"a":1}}`, `k={"id":"k"}`)
}

func TestABadRecordCanFailItsFlowFile(t *testing.T) {
	b := newBed(t, 1)
	const bad = `{"n":1}` + "\n" + `{"n":oops}`
	b.publisher(asJSON, props{"Failure Scope": "flowfile"}).Put(bad).Put(`{"n":2}`).Run().Want("failure", bad).Want("success", `{"n":2}`)
	wantList(t, shown(b.read()), `∅={"n":2}`)
}

func TestAWrapperCarriesAMessageWhole(t *testing.T) {
	b := newBed(t, 2)
	source := bedAt(t, b.brokers, 2)
	source.produce(
		&kgo.Record{Partition: 1, Key: []byte("\xff7"), Value: []byte(`{"n":1}`), Headers: []kgo.RecordHeader{header("h", "é"), {Key: "null"}}},
		&kgo.Record{Partition: 1, Key: []byte("\xff7")})
	wrappers := source.recordConsumer(props{"Output Strategy": "USE_WRAPPER"}).Run().One("success")

	r := b.recordPublisher(props{"Topic Name": source.topic, "Publish Strategy": "USE_WRAPPER", "Record Metadata Strategy": "Metadata From Record"})
	r.Put(strings.ReplaceAll(wrappers.Content, source.topic, b.topic))
	failed := r.Put(`{"n":1} {"value":"v","metadata":{"partition":2}} {"key":["x"]} {"value":"v","headers":1}`).Run().Files("failure")
	if len(failed) != 4 {
		t.Fatalf("%d records failed, want 4", len(failed))
	}
	for i, reason := range []string{"not a wrapper", "has no partition 2", "not only bytes", "not a map or record"} {
		wantText(t, failed[i].Reason, reason)
	}
	got := b.read()
	wantList(t, shown(got), "\xff7={\"n\":1} h:é null:∅", "\xff7=∅")
	wantList(t, partitions(got), `1:{"n":1}`, "1:")
}

func TestARestartAbortsTheTransactionThatACrashLeftOpen(t *testing.T) {
	b := newBed(t, 1)
	r := b.publisher(props{"Transactional Id Prefix": b.topic + "-"})
	r.Put("a").Run()
	listed, err := b.admin.ListTransactions(b.ctx(), nil, nil)
	b.must(err)
	ids := slices.DeleteFunc(listed.TransactionalIDs(), func(id string) bool { return !strings.HasPrefix(id, b.topic+"-weir-") })
	if len(ids) != 1 {
		t.Fatalf("the transactional ids with the prefix are %q, want one", ids)
	}
	crashed := b.dial(kgo.TransactionalID(ids[0]), kgo.TransactionTimeout(10*time.Minute))
	b.must(crashed.BeginTransaction())
	b.must(crashed.ProduceSync(b.ctx(), kgo.StringRecord("open")).FirstErr())

	r.Restart().Run()
	wantList(t, values(b.read()), "a")
}

func TestPublishVerifyCreatesNothing(t *testing.T) {
	b := newBed(t, 1)
	b.must(b.publisher().Verify())
	absent := b.publisher(props{"Topic Name": b.topic + "-new"})
	for range 2 {
		wantText(t, absent.Verify(), `-new" does not exist`)
	}
	t.Cleanup(func() { _, _ = b.admin.DeleteTopic(b.ctx(), b.topic+"-new") })
	absent.Put("a").Run().Want("success", "a")
	b.must(absent.Verify())
}
