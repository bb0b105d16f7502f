package kafka

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk/record"
)

var plainText convert.Formats

// unwrap fills a message from a record of key, value, headers and metadata.
func (v *recordCut) unwrap(r record.Record, m *outgoing) (err error) {
	key, hasKey := r.Get("key")
	value, hasValue := r.Get("value")
	if !hasKey && !hasValue {
		return unfitError{errors.New(`it has neither "key" nor "value", so it is not a wrapper`)}
	}
	if m.Key, err = v.bytesOf(key, v.KeyWriter); err != nil {
		return fmt.Errorf("write the key: %w", err)
	}
	if m.Value, err = v.bytesOf(value, v.writer); err != nil {
		return fmt.Errorf("write the value: %w", err)
	}
	if err = v.unwrapHeaders(r, m); err == nil && (v.Metadata == "FROM_RECORD" || v.Metadata == "Metadata From Record") {
		err = unwrapPlace(r, m)
	}
	if err != nil {
		return unfitError{err}
	}
	return nil
}

func entriesOf(r record.Record, name string) ([]record.Entry, error) {
	value, _ := r.Get(name)
	entries, ok := convert.Entries(value)
	if !ok && value.Kind() != record.KindNull {
		return nil, fmt.Errorf("%q is %s, and not a map or record", name, convert.Describe(value))
	}
	return entries, nil
}

func (v *recordCut) unwrapHeaders(r record.Record, m *outgoing) error {
	entries, err := entriesOf(r, "headers")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Value.Missing() { // another record of the FlowFile has it
			continue
		}
		if kind := entry.Value.Kind(); kind == record.KindNull || kind == record.KindBytes {
			m.Headers = inject(m.Headers, kgo.RecordHeader{Key: entry.Key, Value: entry.Value.Bytes()}, -1)
			continue
		}
		text, err := plainText.Text(entry.Value)
		if err == nil {
			m.Headers, err = v.withHeader(m.Headers, entry.Key, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unwrapPlace(r record.Record, m *outgoing) error {
	entries, err := entriesOf(r, "metadata")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Value.Kind() == record.KindNull || entry.Key != "topic" && entry.Key != "partition" {
			continue
		}
		text, err := plainText.Text(entry.Value)
		if err != nil {
			return err
		}
		if entry.Key == "topic" {
			m.Topic = text
		} else if number, err := strconv.ParseUint(text, 10, 31); err == nil {
			m.Partition = int32(number)
		} else {
			return fmt.Errorf("the partition %q is not a whole number from 0 up", text)
		}
	}
	return nil
}

// bytesOf returns a field as a key or a value: nil for null, bytes as they are, a record through the writer, and
// anything else as text.
func (v *recordCut) bytesOf(value record.Value, writer record.WriterService) ([]byte, error) {
	switch value.Kind() {
	case record.KindNull:
		return nil, nil
	case record.KindBytes:
		return append([]byte{}, value.Bytes()...), nil
	case record.KindArray:
		return byteArray(value.Array())
	}
	if nested, ok := convert.AsRecord(value); ok {
		data, _, err := v.write(*nested, writer, func() (*record.Schema, error) { return nested.Schema, nil })
		return data, err
	}
	return plainText.AppendText([]byte{}, value)
}

// byteArray reads the list of numbers that bytes become in JSON.
func byteArray(items []record.Value) ([]byte, error) {
	data := make([]byte, len(items))
	for i, item := range items {
		if item.Kind() != record.KindInt || item.Int() < -128 || item.Int() > 255 {
			return nil, unfitError{fmt.Errorf("it is a list that holds %s, and not only bytes", convert.Describe(item))}
		}
		data[i] = byte(item.Int())
	}
	return data, nil
}
