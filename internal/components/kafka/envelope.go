package kafka

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
)

// noKey is the value of both key encodings that keeps attributes and keys apart.
const noKey = "do-not-add"

// cutter makes a FlowFile's messages, and posts each in the envelope.
type cutter interface {
	cut(f *sdk.File, e *envelope) error
}

// envelope is what a FlowFile's attributes say of its messages.
type envelope struct {
	*dispatch
	shipment *shipment
	key      []byte
	headers  []kgo.RecordHeader
	hash     int64            // of Partition, or -1
	path     *recordpath.Path // Partition, if it gives each record a hash

	to     *destination // of the last message
	toName string
}

func (d *dispatch) cutUp(s *shipment) error {
	f, e := s.file, &envelope{dispatch: d, shipment: s, hash: -1}
	topic, err := d.Topic.Eval(f)
	if err != nil {
		return err
	}
	s.topic = strings.TrimSpace(topic)
	if e.key, err = d.keyOf(f); err != nil {
		return err
	}
	if d.Partition.IsSet() {
		text, err := d.Partition.Eval(f)
		if err == nil {
			err = e.takePartition(text)
		}
		if err != nil {
			return err
		}
	}
	if d.HeaderPattern != nil {
		for name, value := range f.Attributes() {
			if !d.headerNames.matches(name) {
				continue
			}
			if e.headers, err = d.withHeader(e.headers, name, value); err != nil {
				return err
			}
		}
	}
	return d.cutter.cut(f, e)
}

func (p *publisher) keyOf(f *sdk.File) ([]byte, error) {
	text, set := f.Lookup(attrKey)
	if p.Key.String() != "" {
		var err error
		if text, err = p.Key.Eval(f); err != nil {
			return nil, err
		}
	} else if !set || p.KeyEncoding == noKey {
		return nil, nil
	}
	if p.KeyEncoding == "hex" {
		key, err := hex.AppendDecode([]byte{}, []byte(text))
		if err != nil {
			return nil, fmt.Errorf("the key %q is not pairs of hexadecimal digits", text)
		}
		return key, nil
	}
	// An attribute cannot hold a key that is not text, and the sidecar has it unharmed.
	if origins := f.Origins(); len(origins) > 0 && strings.Contains(text, "\uFFFD") && string(bytes.Runes(origins[0].Key)) == text {
		return origins[0].Key, nil
	}
	return append([]byte{}, text...), nil
}

// withHeader returns headers with one more, or one changed. Other messages may share the list, so it is left alone.
func (p *publisher) withHeader(headers []kgo.RecordHeader, name, text string) ([]kgo.RecordHeader, error) {
	value, err := p.HeaderCharset.Encode(append([]byte{}, text...))
	if err != nil {
		return nil, fmt.Errorf("write header %q: %w", name, err)
	}
	i := slices.IndexFunc(headers, func(h kgo.RecordHeader) bool { return h.Key == name })
	return inject(headers, kgo.RecordHeader{Key: name, Value: value}, i), nil
}

// message returns a message with the FlowFile's topic, key and headers. A nil value makes a tombstone.
func (e *envelope) message(value []byte) *outgoing {
	return &outgoing{from: e.shipment, Record: kgo.Record{
		Topic: e.shipment.topic, Partition: anyPartition, Key: e.key, Value: value, Headers: e.headers,
	}}
}

// unfitError says why one message cannot be sent, while others of its FlowFile might.
type unfitError struct{ error }

// post checks a message, chooses its partition unless the key does, and queues it.
func (e *envelope) post(m *outgoing) error {
	if err := e.checkSize(int64(wireSize(&m.Record))); err != nil {
		return err
	}
	if e.to == nil || m.Topic != e.toName {
		to, err := e.destination(m.Topic)
		if _, broken := errors.AsType[brokenError](err); err != nil && !broken && m.Topic != e.shipment.topic {
			return unfitError{err}
		} else if err != nil {
			return err
		}
		e.to, e.toName = to, m.Topic
	}
	switch to := e.to; {
	case m.Partition >= to.partitions:
		return unfitError{fmt.Errorf("topic %q has no partition %d", m.Topic, m.Partition)}
	case m.Partition != anyPartition:
	case e.hash >= 0:
		m.Partition = int32(e.hash % int64(to.partitions))
	case e.roundRobin:
		m.Partition = to.turn % to.partitions
		to.turn = m.Partition + 1
	}
	return e.add(m)
}

func (p *publisher) checkSize(size int64) error {
	if size += batchFraming; size > int64(p.MaxSize) {
		return unfitError{fmt.Errorf(`a message of about %v is larger than "Max Request Size", %v`, sdk.Size(size), p.MaxSize)}
	}
	return nil
}

// destination waits for the topic that the settings name. One that comes from the data fails only that data.
func (d *dispatch) destination(topic string) (*destination, error) {
	if err := d.missing[topic]; err != nil {
		return nil, err
	}
	if d.destinations[topic] == nil {
		if err := checkTopicName(topic); err != nil {
			return nil, err
		}
	}
	to, err := d.lookUp(d.ctx, topic)
	if err == nil {
		return to, nil
	}
	if _, isTopic := errors.AsType[topicError](err); !isTopic {
		return nil, brokenError{err}
	}
	if fixed, constant := d.Topic.Constant(); constant && strings.TrimSpace(fixed) == topic {
		return nil, brokenError{sdk.Transient(err)}
	}
	d.missing[topic] = err
	return nil, err
}
