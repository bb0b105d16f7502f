package records

import (
	"context"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk/record"
)

// AvroReader reads Avro container files, and bare Avro messages such as Kafka carries.
//
// A container file has its own schema. A bare message needs the one that it was written with: by name, by text,
// or by a reference such as Confluent's wire format puts before it. Given a schema, it reads a container file too, and
// brings the records into that schema.
type AvroReader struct {
	// Where the schema comes from: the container file itself, Schema Text, or a registry, by name or by a reference that
	// comes with the content.
	Strategy string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"embedded-avro-schema" values:"embedded-avro-schema|schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Access
	// How many compiled schemas to keep.
	CacheSize int `prop:"Cache Size" was:"cache-size" default:"1000" min:"0"`
	// False saves memory where schemas vary: only the one last used is kept compiled.
	Fast bool `prop:"Fast Reader Enabled" default:"true"`

	readers *avro.Readers
}

// Validate checks the settings.
func (s *AvroReader) Validate() error {
	cacheSize := s.CacheSize
	if !s.Fast {
		cacheSize = 1
	}
	s.readers = avro.NewReaders(cacheSize)
	return s.Prepare(s.Strategy, cacheSize)
}

// NewReader starts to read.
func (s *AvroReader) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	schema, rest, err := s.ForReading(ctx, in)
	if err != nil && (len(in.Data) > 0 || in.Large != nil && in.Large.Size() > 0) { // content that carries only tombstones may name no schema
		return nil, err
	}
	reader, err := s.readers.Open(rest, schema)
	if err != nil {
		return nil, err
	}
	return schemas.KeepReference(in, rest, reader)
}

// Excerpt returns r as content of its own.
func (s *AvroReader) Excerpt(ctx context.Context, in record.Input, r record.Record) ([]byte, error) {
	return s.ExcerptWith(ctx, in, func(in record.Input) ([]byte, error) { return s.readers.Excerpt(in, r) })
}
