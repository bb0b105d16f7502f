package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

func header(name, value string) kgo.RecordHeader {
	return kgo.RecordHeader{Key: name, Value: []byte(value)}
}

func keyed(key, value string) *kgo.Record { return kgo.KeyStringRecord(key, value) }

func tombstone(key string) *kgo.Record { return &kgo.Record{Key: []byte(key)} }

func empty(key string) *kgo.Record { return &kgo.Record{Key: []byte(key), Value: []byte{}} }

// sidecar lists origins as key@offset, with a minus before a tombstone.
func sidecar(files ...sdktest.File) (all []string) {
	for _, f := range files {
		for _, o := range f.Origins {
			all = append(all, fmt.Sprintf("%s%s@%d", map[bool]string{true: "-"}[o.Delete], o.Key, o.Offset))
		}
	}
	return all
}

func TestEachMessageBecomesAFlowFile(t *testing.T) {
	b := newBed(t, 2)
	at := time.Now().Truncate(time.Millisecond)
	b.produce(&kgo.Record{
		Partition: 1, Key: []byte("泵"), Value: []byte("a"), Timestamp: at,
		Headers: []kgo.RecordHeader{header("trace", "t1"), header("other", "x"), header("kafka.topic", "forged")},
	})
	r := b.consumer(props{"Headers to Add as Attributes (Regex)": "tr.*|kafka.*"})
	wantAttributes(t, r.Run().Want("success", "a").One("success"),
		"kafka.topic", b.topic, "kafka.partition", "1", "kafka.offset", "0", "kafka.key", "泵", "trace", "t1", "other", "-",
		"kafka.timestamp", fmt.Sprint(at.UnixMilli()), "kafka.consumer.id", b.topic, "kafka.tombstone", "-")
	wantText(t, r.Log(), b.topic+"/1 begins at offset 0, with 1 to read: the group has no offset, and Offset Reset is earliest")
}

func TestConsumeThroughAService(t *testing.T) {
	b := newBed(t, 1)
	b.produce(&kgo.Record{Key: []byte{0xab}, Value: []byte("a"), Headers: []kgo.RecordHeader{header("h", "\x01\xff")}})
	r := b.consumer(b.service(props{"client.id": "mine"}),
		props{"Key Attribute Encoding": "hex", "Header Name Pattern": "h", "Header Format": "hex", "Header Name Prefix": "in."})
	wantAttributes(t, r.Run().One("success"), "kafka.key", "ab", "in.h", "01ff", "kafka.header.count", "1")
}

func TestPartitionsKeepTheirOrder(t *testing.T) {
	b := newBed(t, 3)
	for partition := range int32(3) {
		b.sendTo(partition, numbers(0, 500)...)
	}
	r := b.consumer(props{"Max Poll Records": 70, "Max Uncommitted Size": "100 B"})
	got := map[string][]string{}
	for _, f := range r.Run().Files("success") {
		got[f.Attributes["kafka.partition"]] = append(got[f.Attributes["kafka.partition"]], f.Content)
	}
	for _, partition := range numbers(0, 3) {
		wantList(t, got[partition], numbers(0, 500)...)
	}
}

func TestDemarcatorJoinsAroundTombstones(t *testing.T) {
	b := newBed(t, 1)
	b.produce(keyed("1", "a"), keyed("2", "b"), tombstone("1"), keyed("3", "c"))
	files := b.consumer(props{"Message Demarcator": "\n"}).Run().Want("success", "a\nb", "", "c").Files("success")
	wantAttributes(t, files[0], "kafka.count", "2", "kafka.offset", "0", "kafka.max.offset", "1", "kafka.key", "-")
	wantAttributes(t, files[1], "kafka.tombstone", "true", "kafka.key", "1")
}

func TestSeparateByKey(t *testing.T) {
	b := newBed(t, 1)
	b.produce(keyed("x", "1"), keyed("y", "2"), keyed("x", "3"))
	files := b.consumer(props{"Message Demarcator": ",", "Separate By Key": true}).Run().Want("success", "1,3", "2").Files("success")
	wantAttributes(t, files[0], "kafka.key", "x")
}

func TestRecordsOfDifferentShapesStayInOrder(t *testing.T) {
	b := newBed(t, 1)
	values := []string{`{"id":1,"a":1}`, `{"id":1,"b":"x"}`, `{"id":1,"a":9007199254740993}`, `{"id":1}`}
	b.send(values...)
	r := b.recordConsumer()
	f := r.Run().Want("success", "["+strings.Join(values, ",")+"]").One("success")
	wantAttributes(t, f, "record.count", "4", "mime.type", "application/json")
	if n := r.Counter(sdk.CountRecords); n != 4 {
		t.Errorf("counted %d records, want 4", n)
	}
}

func TestOtherHeadersStartANewFlowFile(t *testing.T) {
	b := newBed(t, 1)
	for n, tenant := range []string{"x", "x", "y", "x"} {
		b.produce(&kgo.Record{Value: fmt.Appendf(nil, `{"n":%d}`, n), Headers: []kgo.RecordHeader{header("tenant", tenant)}})
	}
	result := b.recordConsumer(props{"Header Name Pattern": "tenant"}).Run()
	wantAttributes(t, result.Want("success", `[{"n":0},{"n":1}]`, `[{"n":2}]`, `[{"n":3}]`).Files("success")[1], "tenant", "y")
}

// Hazard K1.
func TestATombstoneIsNotAnEmptyValue(t *testing.T) {
	b := newBed(t, 1)
	b.produce(keyed("7", `{"n":1}`), tombstone("7"), empty("8"), keyed("9", `[{"n":2},{"n":3}]`))

	r := b.recordConsumer()
	f := r.Run().Want("success", `[{"n":1},{"n":2},{"n":3}]`).One("success")
	wantList(t, sidecar(f), "7@0", "-7@1", "9@3", "9@3")
	if n := r.Counter(emptyMessages); n != 1 {
		t.Errorf("counted %d empty messages, want 1", n)
	}
	b.produce(tombstone("9"))
	wantList(t, sidecar(r.Run().Want("success", "[]").One("success")), "-9@4")

	files := b.consumer(props{"Group ID": b.topic + "-plain"}).Run().Files("success")
	wantList(t, sidecar(files...), "7@0", "-7@1", "8@2", "9@3", "-9@4")
	wantAttributes(t, files[1], "kafka.tombstone", "true")
	wantAttributes(t, files[2], "kafka.tombstone", "-")
}

func TestABadMessageFailsWholeAndAlone(t *testing.T) {
	b := newBed(t, 1)
	const half = `{"n":2} {n:3}`
	bad := keyed("k", half)
	bad.Headers = []kgo.RecordHeader{header("h", "v")}
	b.produce(keyed("a", `{"n":1}`), bad, keyed("b", `{"n":4}`))

	r := b.recordConsumer()
	failed := r.Run().Want("success", `[{"n":1},{"n":4}]`).Want("parse.failure", half).One("parse.failure")
	wantText(t, failed.Reason, "topic "+b.topic+", partition 0, offset 1")
	wantAttributes(t, failed, "kafka.topic", b.topic, "kafka.partition", "0", "kafka.offset", "1", "kafka.key", "k")
	b.wantCommitted(3)

	lenient := sdktest.Service(jsonReaderType, props{"Parsing Strategy": "LENIENT"})
	r.Configure(b.consuming(asJSON, props{"Record Reader": lenient, "Header Name Pattern": "h"}))
	f := r.RetryFailures().Run().Want("success", `[{"n":2},{"n":3}]`).One("success")
	wantList(t, sidecar(f), "k@1", "k@1")
	wantAttributes(t, f, "h", "v", "kafka.headers", "-")
}

func TestAMessageThatFailsPartWayLeavesNoRecordBehind(t *testing.T) {
	b := newBed(t, 1)
	b.send(`{"n":1}`, `[{"n":2},{"n":"x"}]`, `{"n":3}`)
	typed := sdktest.Service(jsonWriterType, props{
		"Schema Access Strategy": "schema-text-property",
		"Schema Text":            `{"type":"record","name":"r","fields":[{"name":"n","type":"int"}]}`,
	})
	result := sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(asJSON, props{"Record Writer": typed})).Run()
	result.Want("success", `[{"n":1}]`, `[{"n":3}]`).Want("parse.failure", `[{"n":2},{"n":"x"}]`)
}

func TestOutputStrategies(t *testing.T) {
	b := newBed(t, 1)
	message := keyed(`{"id":7}`, `{"n":1}`)
	message.Headers, message.Timestamp = []kgo.RecordHeader{header("h", "v")}, time.Now().Truncate(time.Second).Add(123*time.Millisecond)
	b.produce(message)
	place := fmt.Sprintf(`"topic":%q,"partition":0,"offset":0,"timestamp":%q`, b.topic, message.Timestamp.UTC().Format(time.RFC3339Nano))
	for want, settings := range map[string]props{
		`[{"n":1,"kafkaOffset":0}]`: {"Output Strategy": "INJECT_OFFSET"},
		`[{"n":1,"kafkaMetadata":{` + place + `,"key":"{\"id\":7}","headers":{"h":"v"}}}]`: {
			"Output Strategy": "INJECT_METADATA", "Key Format": "string",
		},
		`[{"key":{"id":7},"value":{"n":1},"headers":{"h":"v"},"metadata":{` + place + `}}]`: {
			"Output Strategy": "USE_WRAPPER", "Key Format": "record", "Key Record Reader": jsonReader,
		},
	} {
		group := props{"Processing Strategy": "RECORD", "Group ID": fmt.Sprint(b.topic, settings["Output Strategy"])}
		b.consumer(b.service(), asJSON, settings, group).Run().Want("success", want)
	}
}

func TestTopicPatternMatchesWholeNames(t *testing.T) {
	b := newBed(t, 1)
	second, third := bedAt(t, b.brokers, 1), bedAt(t, b.brokers, 1)
	b.send("a")
	second.send("b")
	third.send("c")
	got := contents(b.consumer(props{"Topic Format": "pattern", "Topics": b.topic + "|" + second.topic + "|" + third.topic[1:]}).Run())
	slices.Sort(got)
	wantList(t, got, "a", "b")
}

// Hazard K7.
func TestAbortedMessagesAreNotRead(t *testing.T) {
	b := newBed(t, 1)
	b.transact("a")(kgo.TryCommit)
	b.awaitStable(2)
	b.transact("b")(kgo.TryAbort)
	b.awaitStable(4)
	b.transact("c")(kgo.TryCommit)
	b.awaitStable(6)
	b.transact("d")(kgo.TryAbort)
	b.awaitStable(8)

	r := b.consumer()
	r.Run().Want("success", "a", "c")
	b.wantCommitted(8)
	if strings.Contains(r.Log(), "WARN") {
		t.Errorf("a gap was called a loss:\n%s", r.Log())
	}
	b.consumer(props{"Honor Transactions": false, "Group ID": b.topic + "-all"}).Run().Want("success", "a", "b", "c", "d")
}

func TestARunEndsBeforeAnOpenTransaction(t *testing.T) {
	b := newBed(t, 1)
	b.send("a")
	endAborted := b.transact("aborted")
	endOpen := b.transact("open")
	endAborted(kgo.TryAbort) // its marker lies behind the open transaction
	b.awaitStable(2)

	r := b.consumer()
	r.Run().Want("success", "a")
	endOpen(kgo.TryCommit)
	b.awaitStable(5)
	r.Run().Want("success", "open")
}

func TestAMissingTopicIsNamedAndNotCreated(t *testing.T) {
	b := newBed(t, 1)
	r := sdktest.Start(t, sdk.Source[ConsumeKafka](), b.consuming(props{"Topics": b.topic + "-typo"}), sdktest.GiveUp(time.Millisecond))
	_, err := r.Try()
	wantText(t, err, `-typo" does not exist`)
	wantText(t, r.Verify(), `-typo" does not exist`)
	b.must(b.consumer().Verify())
}

// haltingReader is one that must not be used any more.
type haltingReader struct{ record.ReaderService }

func (haltingReader) NewReader(context.Context, record.Input) (record.Reader, error) {
	return nil, sdk.Halt(errors.New("the schemas were replaced"))
}

func TestAReaderCanStopTheFlow(t *testing.T) {
	b, halting := newBed(t, 1), props{"Record Reader": haltingReader{}, "Record Writer": jsonWriter}
	b.send(`{"n":1}`)
	for _, r := range []*sdktest.Runner{
		sdktest.Start(t, sdk.Source[ConsumeKafkaRecord](), b.consuming(halting), patient),
		b.publisher(halting).Put(`{"n":2}`),
	} {
		result, err := r.Try()
		wantText(t, err, "the schemas were replaced")
		result.Want("failure").Want("parse.failure").Want("success")
	}
	if offset := b.committed(0); offset > 0 {
		t.Errorf("the group's offset moved to %d", offset)
	}
}
