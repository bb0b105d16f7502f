package schemas

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Access is how a reader finds its schema: by name, by text, or by a reference that comes with the content. Each reader
// declares Schema Access Strategy itself, since the other strategies and the default differ.
type Access struct {
	// The registry that holds the schema.
	Registry record.SchemaRegistry `prop:"Schema Registry" was:"schema-registry" when:"Schema Access Strategy=schema-name|schema-reference-reader|confluent-encoded|hwx-content-encoded-schema|hwx-schema-ref-attributes"`
	Lookup
	// The service that reads a reference to a schema from the content or the attributes.
	ReferenceReader record.SchemaReferenceReader `prop:"Schema Reference Reader" was:"schema-reference-reader" when:"Schema Access Strategy=schema-reference-reader"`

	references record.SchemaReferenceReader // nil unless the strategy reads references
}

// Prepare checks the settings for a strategy, and keeps up to cacheSize schemas that were given as text.
func (a *Access) Prepare(strategy string, cacheSize int) error {
	switch strategy {
	case readByService:
		a.references = a.ReferenceReader
	case confluentContent:
		a.references = ConfluentReader{}
	case hortonworksContent:
		a.references = hortonworksPrefix{}
	case hortonworksAttributes:
		a.references = hortonworksLabels{}
	}
	if lacksNumbers(a.Registry, a.references) {
		return sdk.Invalid("Schema Registry", "finds schemas only by name, and these references are numbers; %s", useNumbering)
	}
	return a.prepare(strategy, a.Registry, cacheSize)
}

// ForReading returns the schema of in, or nil if the strategy takes it from the data, and in without any reference to
// a schema that it starts with. With an error it returns all of in.
//
// A reader whose BadError has Content must pass through [KeepReference].
func (a *Access) ForReading(ctx context.Context, in record.Input) (*record.Schema, record.Input, error) {
	if a.references == nil {
		schema, err := a.find(ctx, in.Attributes)
		return schema, in, err
	}
	id, prefix, err := a.reference(ctx, in)
	if err != nil {
		return nil, in, err
	}
	schema, err := a.Registry.Schema(ctx, id)
	if err != nil {
		return nil, in, err
	}
	return schema, behind(prefix, in), nil
}

// ExcerptWith returns what excerpt makes of the input that ForReading gave, behind the reference that in starts with.
func (a *Access) ExcerptWith(ctx context.Context, in record.Input, excerpt func(record.Input) ([]byte, error)) ([]byte, error) {
	if a.references == nil {
		return excerpt(in)
	}
	_, prefix, err := a.reference(ctx, in)
	if err != nil {
		return nil, err
	}
	content, err := excerpt(behind(prefix, in))
	if err != nil {
		return nil, err
	}
	return slices.Concat(prefix, content), nil
}

// reference returns the schema that in refers to, and the bytes at its start that do so.
func (a *Access) reference(ctx context.Context, in record.Input) (id record.SchemaID, prefix []byte, err error) {
	first, err := head(in, record.MaxSchemaReference)
	if err != nil {
		return id, nil, err
	}
	id, size, err := a.references.ReadSchemaReference(ctx, in.Attributes, first)
	if err != nil {
		return id, nil, err
	}
	if size < 0 || size > len(first) {
		return id, nil, fmt.Errorf("the Schema Reference Reader took %d of the %d bytes that it was given", size, len(first))
	}
	if size > 0 && int64(size) == sizeOf(in) { // or a message that was cut just there would pass for one without records
		return id, nil, errors.New("the content ends right after its schema reference")
	}
	return id, first[:size], nil
}

// KeepReference makes the content of each bad record start with the reference that whole starts with, so that a retry
// can read it. reader reads rest, which is what ForReading gave for whole.
func KeepReference(whole, rest record.Input, reader record.Reader) (record.Reader, error) {
	if sizeOf(whole) == sizeOf(rest) {
		return reader, nil
	}
	prefix, err := head(whole, sizeOf(whole)-sizeOf(rest))
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	return &referring{reader, prefix}, nil
}

type referring struct {
	record.Reader
	prefix []byte
}

func (r *referring) Next() (record.Record, error) {
	next, err := r.Reader.Next()
	if err == nil || err == io.EOF { //nolint:errorlint // only a quick way out, taken by every message
		return next, err
	}
	if bad, ok := errors.AsType[*record.BadError](err); ok {
		err = &record.BadError{Content: slices.Concat(r.prefix, bad.Content), Err: bad.Err}
	}
	return next, err
}

func sizeOf(in record.Input) int64 {
	if in.Large != nil {
		return in.Large.Size()
	}
	return int64(len(in.Data))
}

// head returns up to n of the first bytes.
func head(in record.Input, n int64) ([]byte, error) {
	n = min(n, sizeOf(in))
	if in.Large == nil {
		return in.Data[:n:n], nil
	}
	first := make([]byte, n)
	if _, err := io.ReadFull(in.Open(), first); err != nil {
		return nil, fmt.Errorf("read the reference to the schema: %w", err)
	}
	return first, nil
}

func behind(prefix []byte, in record.Input) record.Input {
	if n := int64(len(prefix)); in.Large != nil {
		in.Large = io.NewSectionReader(in.Large, n, in.Large.Size()-n)
	} else {
		in.Data = in.Data[n:]
	}
	return in
}
