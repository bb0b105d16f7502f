package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// maxWindow keeps a batch within a broker's default limit.
	maxWindow = 1_000_000
	// smallWindow is the size of a Java client's batches, which every topic in use must therefore take.
	smallWindow = 16 << 10

	// The most that the wire format adds to a batch, a message and a header.
	batchFraming, messageFraming, headerFraming = 70, 30, 10
)

// window is the messages that go out together.
type window struct {
	messages     []*outgoing
	bytes, limit int
}

type outgoing struct {
	kgo.Record
	from *shipment
	err  error
}

func (w *window) reset() {
	clear(w.messages)
	w.messages, w.bytes = w.messages[:0], batchFraming
}

func wireSize(message *kgo.Record) int {
	size := messageFraming + len(message.Key) + len(message.Value)
	for _, header := range message.Headers {
		size += headerFraming + len(header.Key) + len(header.Value)
	}
	return size
}

// brokenError ends an attempt, through whatever was making messages. It is no verdict on that FlowFile.
type brokenError struct{ error }

// add queues a message, and first sends the window if that is full.
func (d *dispatch) add(message *outgoing) error {
	size := wireSize(&message.Record)
	if d.window.bytes+size > d.window.limit {
		if err := d.flush(); err != nil {
			return brokenError{err}
		}
	}
	d.window.messages, d.window.bytes = append(d.window.messages, message), d.window.bytes+size
	message.from.made++
	return message.from.err
}

func (d *dispatch) flush() error {
	defer d.window.reset()
	return d.deliver(d.window.messages)
}

// deliver sends messages. When the cluster refuses one, the client fails all that wait for the same partition, so
// outside a transaction those go again, in halves, until the one to blame stands alone.
func (d *dispatch) deliver(messages []*outgoing) error {
	messages = slices.DeleteFunc(messages, func(m *outgoing) bool { return m.from.err != nil })
	failed, err := d.exchange(messages)
	if err != nil || len(failed) == 0 {
		return err
	}
	i := slices.IndexFunc(failed, func(m *outgoing) bool { return isVerdict(m.err) })
	if i < 0 {
		return d.conn.fault(fmt.Sprintf("publish to topic %q", failed[0].Topic), failed[0].err)
	}
	err = fmt.Errorf("topic %q at %s refused a message: %w", failed[i].Topic, d.conn.brokers, failed[i].err)
	switch s := failed[i].from; {
	case d.Transactions:
		return refusal{err}
	case len(messages) == 1:
		if d.fail(s, err); s.stays() {
			return s.err // nothing may overtake it
		}
		return nil
	}
	half := len(failed) / 2
	if err := d.deliver(failed[:half]); err != nil {
		return err
	}
	return d.deliver(failed[half:])
}

// exchange sends messages once, and returns those that failed, in order.
func (d *dispatch) exchange(messages []*outgoing) (failed []*outgoing, err error) {
	if len(messages) == 0 {
		return nil, nil
	}
	var answers sync.WaitGroup
	answers.Add(len(messages))
	for _, m := range messages {
		d.client.Produce(context.Background(), &m.Record, func(_ *kgo.Record, err error) {
			m.err = err
			answers.Done()
		})
	}
	ctx, cancel := context.WithTimeout(d.ctx, d.conn.ackWait)
	defer cancel()
	if err = d.client.Flush(ctx); err != nil {
		d.disconnect()
	}
	answers.Wait()
	for _, m := range messages {
		if m.err == nil {
			m.from.acknowledged++
		} else {
			failed = append(failed, m)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, d.conn.fault(fmt.Sprintf("publish within the Acknowledgment Wait Time of %v", d.conn.ackWait), err)
	}
	return failed, d.conn.fault("publish", err)
}

// isVerdict tells whether the cluster would refuse the same message again.
func isVerdict(err error) bool {
	return isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp,
		kerr.InvalidTopicException)
}
