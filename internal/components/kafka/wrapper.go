package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weirflow/weir/sdk/record"
)

// Values of Output Strategy and Publish Strategy.
const (
	useValue       = "USE_VALUE"
	useWrapper     = "USE_WRAPPER"
	injectMetadata = "INJECT_METADATA"
	injectOffset   = "INJECT_OFFSET"
)

// keyInRecord is how a key appears in a record that carries it.
type keyInRecord struct {
	// The type of the key field.
	KeyFormat string `prop:"Key Format" was:"key-format" default:"byte-array" values:"string|byte-array|record" when:"Output Strategy=USE_WRAPPER|INJECT_METADATA"`
	// Reads each message's key.
	KeyReader record.ReaderService `prop:"Key Record Reader" was:"key-record-reader" when:"Key Format=record"`
}

var (
	noFields    = &record.Schema{}
	placeSchema = &record.Schema{Name: "metadata", Fields: []record.Field{
		field("topic", record.Type{Kind: record.KindString}),
		field("partition", record.Type{Kind: record.KindInt, Precision: 32}),
		field("offset", record.Type{Kind: record.KindInt, Precision: 64}),
		field("timestamp", record.Type{Kind: record.KindInstant, Precision: 3}),
	}}
	headersField = field("headers", record.Type{Kind: record.KindMap, Element: &record.Type{Kind: record.KindString}})
)

func field(name string, t record.Type) record.Field {
	return record.Field{Name: name, Type: t, Nullable: true}
}

func nested(name string, schema *record.Schema) record.Field {
	return field(name, record.Type{Kind: record.KindRecord, Schema: cmp.Or(schema, noFields)})
}

// shapes remembers the schemas that were made for the schemas of a key and a value, since writers cache by address.
type shapes map[[2]*record.Schema]shape

type shape struct {
	whole, metadata *record.Schema
	replaces        int // the value's own field of the injected one's name, or -1
}

// dress adds what the output strategy takes from the message to each of its records.
func (v *conversion) dress(message *kgo.Record, records []record.Record) ([]record.Record, error) {
	if len(records) == 0 && v.output != useWrapper {
		return records, nil
	}
	var key, headers record.Value
	if v.output != injectOffset {
		var err error
		if key, err = v.keyValue(message); err != nil {
			return nil, fmt.Errorf("read the message's key: %w", err)
		}
		headers = v.headersValue(message)
	}
	where := []record.Value{
		record.String(message.Topic), record.Int(int64(message.Partition)), record.Int(message.Offset), record.Instant(message.Timestamp),
	}
	if len(records) == 0 {
		records = append(records, record.Record{})
	}
	for i, r := range records {
		s := v.shapeFor(key.Record(), r.Schema)
		var values []record.Value
		switch v.output {
		case useWrapper:
			var value record.Value
			if r.Schema != nil {
				value = record.Nested(&r)
			}
			values = []record.Value{key, value, headers, record.Nested(&record.Record{Schema: placeSchema, Values: where})}
		case injectMetadata:
			metadata := &record.Record{Schema: s.metadata, Values: append(slices.Clip(where), key, headers)}
			values = inject(r.Values, record.Nested(metadata), s.replaces)
		default:
			values = inject(r.Values, record.Int(message.Offset), s.replaces)
		}
		records[i] = record.Record{Schema: s.whole, Values: values}
	}
	return records, nil
}

func inject[T any](list []T, item T, replaces int) []T {
	list = append(make([]T, 0, len(list)+1), list...)
	if replaces < 0 {
		return append(list, item)
	}
	list[replaces] = item
	return list
}

func (v *conversion) shapeFor(key *record.Record, value *record.Schema) shape {
	var keySchema *record.Schema
	if key != nil {
		keySchema = key.Schema
	}
	if s, ok := v.shapes[[2]*record.Schema{keySchema, value}]; ok {
		return s
	}
	keyField := map[string]record.Field{
		"string":     field("key", record.Type{Kind: record.KindString}),
		"byte-array": field("key", record.Type{Kind: record.KindBytes}),
		"record":     nested("key", keySchema),
	}[v.key.KeyFormat]

	var s shape
	if v.output == useWrapper {
		s.whole = &record.Schema{Fields: []record.Field{keyField, nested("value", value), headersField, nested("metadata", placeSchema)}}
	} else {
		added := field("kafkaOffset", record.Type{Kind: record.KindInt, Precision: 64})
		if v.output == injectMetadata {
			s.metadata = &record.Schema{Name: "kafkaMetadata", Fields: append(slices.Clip(placeSchema.Fields), keyField, headersField)}
			added = nested("kafkaMetadata", s.metadata)
		}
		s.replaces = slices.IndexFunc(value.Fields, func(f record.Field) bool { return f.Name == added.Name })
		s.whole = &record.Schema{Name: value.Name, Namespace: value.Namespace, Fields: inject(value.Fields, added, s.replaces)}
	}
	if v.shapes == nil {
		v.shapes = shapes{}
	}
	v.shapes[[2]*record.Schema{keySchema, value}] = s
	return s
}

func (v *conversion) keyValue(message *kgo.Record) (record.Value, error) {
	switch {
	case message.Key == nil:
		return record.Value{}, nil
	case v.key.KeyFormat == "string":
		return record.String(v.labels.keyText(message.Key)), nil
	case v.key.KeyFormat == "byte-array":
		return record.Bytes(message.Key), nil
	case len(message.Key) == 0:
		return record.Value{}, nil
	}
	reader, err := v.key.KeyReader.NewReader(v.ctx, record.Input{Attributes: &v.current, Data: slices.Clip(message.Key)})
	if err != nil {
		return record.Value{}, err
	}
	defer reader.Close() //nolint:errcheck // it only read memory
	key, err := reader.Next()
	if errors.Is(err, io.EOF) {
		err = errors.New("it holds no record")
	}
	return record.Nested(&key), err
}

// headersValue keeps the last of the headers that share a name.
func (v *conversion) headersValue(message *kgo.Record) record.Value {
	entries := make([]record.Entry, 0, len(message.Headers))
	places := make(map[string]int, len(message.Headers))
	for _, header := range message.Headers {
		entry := record.Entry{Key: header.Key}
		if header.Value != nil {
			entry.Value = record.String(v.labels.headerText(header.Value))
		}
		if i, seen := places[header.Key]; seen {
			entries[i] = entry
		} else {
			places[header.Key], entries = len(entries), append(entries, entry)
		}
	}
	return record.Map(entries)
}
