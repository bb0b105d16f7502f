package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
)

// publisher is what PublishKafka and PublishKafkaRecord share.
type publisher struct {
	// The topic to write to. The cluster creates it if it allows that.
	Topic sdk.Expr[string] `prop:"Topic Name" was:"topic"`
	cluster
	// What to do with a FlowFile that can never be sent as it is. Rollback keeps it at the head of its queue, and
	// tries it again.
	OnFailure string `prop:"Failure Strategy" default:"Route to Failure" values:"Route to Failure|Rollback"`
	// Who must have a message before it counts as sent: all replicas in sync, the leader alone, or no one.
	Acks string `prop:"Delivery Guarantee" was:"acks" default:"all" values:"all|1|0"`
	// Send in transactions, so that read_committed consumers see all of a FlowFile's messages or none.
	Transactions bool `prop:"Transactions Enabled" was:"Use Transactions|use-transactions" default:"true"`
	// Starts the transactional id, of which the rest comes from the data folder and the step.
	Prefix string `prop:"Transactional ID Prefix,optional,env" was:"Transactional Id Prefix|transactional-id-prefix" when:"Transactions Enabled=true"`
	// How batches of messages are compressed.
	Compression sdk.Choice[codec] `prop:"Compression Type" was:"compression.type" default:"none"`
	// The largest message, with its key, its headers and about 100 bytes of framing.
	MaxSize sdk.Size `prop:"Max Request Size" was:"max.request.size" default:"1 MB" min:"1 KB" max:"1 GB"`
	// The longest wait for the cluster to acknowledge up to 1 MB of messages. They are then sent again.
	AckWait time.Duration `prop:"Acknowledgment Wait Time" was:"ack.wait.time" default:"5 secs" min:"100 millis"`
	// The longest wait to learn a topic's partitions.
	MetadataWait time.Duration `prop:"Max Metadata Wait Time,env" was:"max.block.ms" default:"5 sec" min:"100 millis"`

	// The key of a FlowFile's messages. Without it, the attribute kafka.key applies.
	Key sdk.Expr[string] `prop:"Kafka Key,optional" was:"kafka-key"`
	// Whether that key is text or hexadecimal digits. With do-not-add, only a record's own fields give a key.
	KeyEncoding string `prop:"Kafka Key Attribute Encoding" was:"Key Attribute Encoding|key-attribute-encoding" default:"utf-8" values:"utf-8|hex|do-not-add"`
	// Attributes whose whole name matches are sent as headers.
	HeaderPattern *java.Regex `prop:"FlowFile Attribute Header Pattern,optional" was:"Attributes to Send as Headers (Regex)|attribute-name-regex"`
	// The character set of headers' values.
	HeaderCharset charset.Charset `prop:"Header Encoding,env" was:"Message Header Encoding|message-header-encoding" default:"UTF-8"`
	// How a message's partition is chosen: by its key as Kafka's own client does, in turn, or by Partition.
	Partitioner string `prop:"Partitioner Class" was:"Partitioner class|partitioner.class" default:"org.apache.kafka.clients.producer.internals.DefaultPartitioner" values:"org.apache.kafka.clients.producer.internals.DefaultPartitioner|org.apache.kafka.clients.producer.RoundRobinPartitioner|org.apache.nifi.processors.kafka.pubsub.Partitioners.RoundRobinPartitioner|org.apache.nifi.processors.kafka.pubsub.Partitioners.ExpressionLanguagePartitioner|org.apache.nifi.processors.kafka.pubsub.Partitioners.RecordPathPartitioner"`
	// A text, or a RecordPath to values, whose hash chooses the partition, as in NiFi. It is not the partition's number.
	Partition sdk.Expr[string] `prop:"Partition" was:"partition" when:"Partitioner Class=org.apache.nifi.processors.kafka.pubsub.Partitioners.ExpressionLanguagePartitioner|org.apache.nifi.processors.kafka.pubsub.Partitioners.RecordPathPartitioner"`

	// FlowFiles whose messages were all acknowledged.
	Success sdk.Rel
	// FlowFiles that can never be sent as they are, and records that failed alone.
	Failure sdk.Rel

	conn       *connection
	cutter     cutter
	roundRobin bool
	mark       string

	partitionPaths recordpath.Cache

	warnOfOffsets sync.Once

	mu        sync.Mutex
	producers []*producer // one for each worker that has run
}

type codec struct{ kgo.CompressionCodec }

func (codec) Options() map[string]codec {
	return map[string]codec{
		"none": {kgo.NoCompression()}, "gzip": {kgo.GzipCompression()}, "snappy": {kgo.SnappyCompression()},
		"lz4": {kgo.Lz4Compression()}, "zstd": {kgo.ZstdCompression()},
	}
}

const defaultWait = 5 * time.Second

// prepare checks the shared settings, and takes over the face's way to make messages.
func (p *publisher) prepare(c cutter) error {
	conn, err := p.connect(publishers,
		connection{timeout: time.Minute, ackWait: p.AckWait, metadataWait: p.MetadataWait},
		change{"Acknowledgment Wait Time", p.AckWait != defaultWait},
		change{"Max Metadata Wait Time", p.MetadataWait != defaultWait})
	p.conn, p.cutter, p.roundRobin = conn, c, strings.HasSuffix(p.Partitioner, "RoundRobinPartitioner")
	p.MaxSize = min(p.MaxSize, maxMessage)

	problems := []error{err, p.checkPartitionPath()}
	refuse := func(property, why string) { problems = append(problems, sdk.Invalid(property, "%s", why)) }
	if topic, constant := p.Topic.Constant(); constant {
		if err := checkTopicName(strings.TrimSpace(topic)); err != nil {
			refuse("Topic Name", "is not valid: "+err.Error())
		}
	}
	idempotent := conn.tuning.idempotent
	switch {
	case p.Acks != "all" && p.Transactions:
		refuse("Delivery Guarantee", `must be all, unless "Transactions Enabled" is false`)
	case p.Acks != "all" && idempotent != nil && *idempotent:
		refuse("Delivery Guarantee", "must be all when enable.idempotence is true")
	case p.Transactions && idempotent != nil && !*idempotent:
		refuse("Transactions Enabled", "must be false when enable.idempotence is")
	}
	if p.Key.String() != "" && p.KeyEncoding == noKey {
		refuse("Kafka Key", `cannot be set when "Kafka Key Attribute Encoding" is `+noKey)
	}
	if err = errors.Join(problems...); err == nil {
		err = conn.check(p.producerOptions("check"))
	}
	return errors.Join(err, conn.tuning.warnings)
}

// Open connects at once, which also aborts a transaction that a crash left open and that holds consumers up.
func (p *publisher) Open(ctx context.Context, env *sdk.Env) error {
	p.mark = stepMark(env)
	first := p.borrow()
	defer p.giveBack(first)
	return first.connect(ctx)
}

func (p *publisher) Close(context.Context) error {
	for _, each := range p.producers {
		each.disconnect()
	}
	return nil
}

// Verify checks that the cluster answers, and that a topic with a fixed name exists.
func (p *publisher) Verify(ctx context.Context) error {
	client, err := p.conn.open()
	if err != nil {
		return err
	}
	defer client.Close()
	names := []string{}
	if topic, constant := p.Topic.Constant(); constant {
		names = append(names, strings.TrimSpace(topic))
	}
	found, err := p.conn.describe(ctx, client, names)
	if err != nil {
		return err
	}
	return subscription{names: names}.missing(p.conn, found)
}

func (p *publisher) Send(ctx context.Context, tx *sdk.Tx, files []*sdk.File) error {
	if len(files) > 0 && files[0].Get(attrCommitted) == "false" {
		p.warnOfOffsets.Do(func() {
			tx.Env().Log().Warn(`a Weir publisher does not commit a consumer's offsets, as NiFi's does; ` +
				`only the data folder has them unless the consumer's "Commit Offsets" is true`)
		})
	}
	producer := p.borrow()
	defer p.giveBack(producer)
	shipments := make([]*shipment, len(files))
	for i, f := range files {
		shipments[i] = &shipment{file: f}
	}
	fault := producer.publish(ctx, shipments)

	for _, s := range shipments {
		if s.stays() || s.err == nil && !s.delivered {
			return cmp.Or(s.err, fault) // for this FlowFile, and all behind it
		}
		p.settle(tx, s)
	}
	return nil
}

func (p *publisher) settle(tx *sdk.Tx, s *shipment) {
	f := s.file
	if s.err != nil {
		if s.acknowledged > 0 && !p.Transactions {
			s.err = fmt.Errorf("%w; %d of the FlowFile's messages were sent", s.err, s.acknowledged)
		}
		f.Fail(s.err)
		return
	}
	for _, r := range s.rejected {
		f.Reject(r.content, r.origin, r.err)
	}
	if s.skipped > 0 {
		tx.Count(sdk.CountTombstonesSkipped, int64(s.skipped))
	}
	tx.Count(sdk.CountRecords, int64(s.acknowledged))
	f.Set(attrSent, strconv.Itoa(s.acknowledged))
	f.Sent(p.conn.address(s.topic))
	f.Route(p.Success)
}

// borrow returns the first producer that is free, so that the same few transactional ids are used in every run.
func (p *publisher) borrow() *producer {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, each := range p.producers {
		if !each.busy {
			each.busy = true
			return each
		}
	}
	added := &producer{publisher: p, id: fmt.Sprintf("%s%s-%d", p.Prefix, p.mark, len(p.producers)), busy: true}
	p.producers = append(p.producers, added)
	return added
}

func (p *publisher) giveBack(used *producer) {
	if used.inTransaction { // after a panic
		used.disconnect()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	used.busy = false
}
