package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk"
)

const (
	// topicAge is how long a topic's count of partitions is trusted.
	topicAge = 30 * time.Second
	// maxTopics bounds what a client remembers when topics come from the data.
	maxTopics = 10_000
)

// producer is one worker's client. After any fault that may pass it connects anew, so no doubtful state is kept.
type producer struct {
	*publisher
	id   string // transactional
	busy bool   // the publisher's lock guards this

	client        *kgo.Client
	hangUp        context.CancelFunc
	inTransaction bool
	destinations  map[string]*destination
	headerNames   nameFilter
}

// destination is a topic that exists.
type destination struct {
	partitions int32
	checked    time.Time
	turn       int32 // the next partition of a round robin
}

func (p *publisher) producerOptions(id string) []kgo.Opt {
	options := []kgo.Opt{
		kgo.AllowAutoTopicCreation(),
		kgo.ManualFlushing(),
		kgo.MaxBufferedRecords(2 * maxWindow / messageFraming),
		kgo.ProducerBatchMaxBytes(int32(p.MaxSize)),
		kgo.BrokerMaxWriteBytes(2 * maxMessage),
		kgo.ProducerBatchCompression(p.Compression.Value.CompressionCodec),
		kgo.RecordPartitioner(chosenOrByKey{}),
		kgo.RequiredAcks(map[string]kgo.Acks{"all": kgo.AllISRAcks(), "1": kgo.LeaderAck(), "0": kgo.NoAck()}[p.Acks]),
	}
	if idempotent := p.conn.tuning.idempotent; p.Acks != "all" || idempotent != nil && !*idempotent {
		options = append(options, kgo.DisableIdempotentWrite())
	}
	if p.Transactions {
		options = append(options, kgo.TransactionalID(id), kgo.TransactionTimeout(time.Minute))
	}
	return slices.Concat(options, p.conn.tuning.options[publishers])
}

func (p *producer) connect(ctx context.Context) error {
	if len(p.destinations) > maxTopics {
		p.disconnect()
	}
	if p.client != nil {
		return nil
	}
	life, hangUp := context.WithCancel(context.Background())
	client, err := p.conn.open(append(p.producerOptions(p.id), kgo.WithContext(life))...)
	if err != nil {
		hangUp()
		return err
	}
	p.client, p.hangUp, p.destinations = client, hangUp, map[string]*destination{}
	p.headerNames = nameFilter{pattern: p.HeaderPattern}

	ctx, cancel := context.WithTimeout(ctx, p.conn.metadataWait)
	defer cancel()
	if _, err = p.conn.describe(ctx, client, []string{}); err == nil {
		_, _, err = client.ProducerID(ctx)
		err = p.conn.fault(map[bool]string{false: "get a producer id", true: "set up transactions"}[p.Transactions], err)
	}
	if err != nil {
		p.disconnect()
	}
	return err
}

// disconnect fails whatever is still buffered.
func (p *producer) disconnect() {
	if p.client != nil {
		p.hangUp()
		p.client.Close()
	}
	p.client, p.inTransaction, p.destinations = nil, false, nil
}

// topicError says that a topic is missing or forbidden, while the cluster itself answers.
type topicError struct{ reason string }

func (e topicError) Error() string { return e.reason }

// lookUp waits for a topic, which the cluster may be creating.
func (p *producer) lookUp(ctx context.Context, topic string) (*destination, error) {
	known := p.destinations[topic]
	if known != nil && time.Since(known.checked) < topicAge {
		return known, nil
	}
	if known == nil {
		known = &destination{}
	}
	waiting, cancel := context.WithTimeout(ctx, p.conn.metadataWait)
	defer cancel()
	for delay, absent := retryPause/32, false; ; delay = min(2*delay, retryPause) {
		found, err := p.conn.describe(waiting, p.client, []string{topic})
		switch {
		case found[topic].partitions > 0:
			known.partitions, known.checked = found[topic].partitions, time.Now()
			p.destinations[topic] = known
			return known, nil
		case isAny(err, kerr.TopicAuthorizationFailed, kerr.InvalidTopicException):
			return nil, topicError{err.Error()}
		case err == nil:
			absent = true
		case waiting.Err() != nil && absent: // the time ran out during a request
		case !errors.Is(err, kerr.LeaderNotAvailable) || waiting.Err() != nil:
			return nil, err
		}
		if pause(waiting, delay) {
			continue
		}
		if absent && ctx.Err() == nil {
			return nil, topicError{p.conn.noSuchTopic(topic).Error()}
		}
		return nil, p.conn.fault(fmt.Sprintf("look up topic %q", topic), waiting.Err())
	}
}

func (p *producer) begin() error {
	if !p.Transactions {
		return nil
	}
	err := p.client.BeginTransaction()
	p.inTransaction = err == nil
	return p.conn.fault("begin a transaction", err)
}

// end commits or aborts. If a commit's outcome stays unknown, its messages are sent again and may repeat.
func (p *producer) end(ctx context.Context, how kgo.TransactionEndTry) error {
	if !p.inTransaction {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.conn.timeout)
	defer cancel()
	p.inTransaction = false
	return p.conn.fault("end a transaction", p.client.EndTransaction(ctx, how))
}

// lasting makes a fault of the connection halt the flow if it cannot pass, as no FlowFile is to blame for it.
func lasting(fault error) error {
	if sdk.IsTransient(fault) {
		return fault
	}
	return sdk.Halt(fault)
}

// anyPartition leaves the choice to the key.
const anyPartition = -1

// chosenOrByKey keeps a message's partition if it has one. Otherwise it hashes the key as Kafka's Java client does.
type chosenOrByKey struct{ kgo.TopicPartitioner }

func (chosenOrByKey) ForTopic(topic string) kgo.TopicPartitioner {
	return chosenOrByKey{kgo.StickyKeyPartitioner(nil).ForTopic(topic)}
}

func (c chosenOrByKey) RequiresConsistency(message *kgo.Record) bool {
	return message.Partition != anyPartition || c.TopicPartitioner.RequiresConsistency(message)
}

func (c chosenOrByKey) Partition(message *kgo.Record, count int) int {
	if message.Partition != anyPartition {
		return int(message.Partition)
	}
	return c.TopicPartitioner.Partition(message, count)
}

// OnNewBatch moves messages without a key on to another partition.
func (c chosenOrByKey) OnNewBatch() {
	c.TopicPartitioner.(kgo.TopicPartitionerOnNewBatch).OnNewBatch()
}
