package schemas

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/weirflow/weir/sdk/record"
)

// Confluent's wire format is a zero, and then the schema's id in 32 bits, high byte first.
const (
	confluentForm = "Confluent's"
	confluentSize = 5
)

// ConfluentReader reads references in Confluent's wire format.
type ConfluentReader struct{ numeric }

// ReadSchemaReference returns the id that head starts with.
func (ConfluentReader) ReadSchemaReference(_ context.Context, _ record.Attributes, head []byte) (record.SchemaID, int, error) {
	switch {
	case len(head) == 0 || head[0] != 0:
		return record.SchemaID{}, 0, unframed(confluentForm, "0", head)
	case len(head) < confluentSize:
		return record.SchemaID{}, 0, cutShort(confluentForm, confluentSize, head)
	}
	number := int64(int32(binary.BigEndian.Uint32(head[1:])))
	return record.SchemaID{Number: number}, confluentSize, positive(number)
}

// ConfluentWriter writes references in Confluent's wire format.
type ConfluentWriter struct{ numeric }

// WriteSchemaReference returns the five bytes that name id.
func (ConfluentWriter) WriteSchemaReference(_ context.Context, id record.SchemaID) ([]byte, []record.Attribute, error) {
	switch {
	case id.Number <= 0:
		return nil, nil, errUnregistered
	case id.Number > math.MaxInt32:
		return nil, nil, fmt.Errorf("the schema's id %d is too large for %s format", id.Number, confluentForm)
	}
	return binary.BigEndian.AppendUint32(make([]byte, 1, confluentSize), uint32(id.Number)), nil, nil
}
