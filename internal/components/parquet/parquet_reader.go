package parquet

import (
	"context"

	"github.com/weirflow/weir/internal/formats/parquet"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ParquetReader reads Parquet files, in the schema that each one has.
//
// It holds one page of each column at a time. A damaged file fails whole.
type ParquetReader struct {
	// In NiFi this chooses the Java classes that hold values on their way to a record. The records are the same.
	Compatibility bool `prop:"Avro Read Compatibility" was:"avro-read-compatibility" default:"true"`
	// In a file without an Avro schema, read each item of a list as a record of one field, as in [{"element": 1}].
	// That is NiFi's default. Set false to get [1].
	WrapElements bool `prop:"Avro Add List Element Records" was:"avro-add-list-element-records" default:"true"`

	readers *parquet.Readers
}

// Validate checks the settings.
func (s *ParquetReader) Validate() error {
	s.readers = parquet.NewReaders(parquet.ReadOptions{WrapElements: s.WrapElements, CacheSize: schemas.CacheSize})
	if !s.Compatibility {
		return sdk.Warning("Avro Read Compatibility", "changes nothing: it chooses Java classes, and the records are the same")
	}
	return nil
}

// NewReader starts to read.
func (s *ParquetReader) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	return s.readers.Open(in)
}

// Excerpt returns r as a file of its own.
func (s *ParquetReader) Excerpt(_ context.Context, in record.Input, r record.Record) ([]byte, error) {
	return s.readers.Excerpt(in, r)
}
