package records

import (
	"context"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const writeEmbedded = "avro-embedded"

// AvroRecordSetWriter writes records as an Avro container file, or as bare Avro messages.
//
// Values are converted to the schema's types. A record with a value that its type cannot hold whole fails alone.
type AvroRecordSetWriter struct {
	// How the schema goes with the output: inside a container file or, beside bare messages, not at all, by name in
	// schema.name, as text in avro.schema, or as a reference to a registry.
	Write string `prop:"Schema Write Strategy" default:"avro-embedded" values:"avro-embedded|no-schema|schema-name|full-schema-attribute|schema-reference-writer|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Writing
	schemas.Mixing
	// How to compress the blocks of a container file. LZO writes xz, as it does in NiFi.
	Compression sdk.Choice[avro.Codec] `prop:"Compression Format" was:"compression-format" default:"NONE"`
	// How many compiled schemas to keep.
	CacheSize int `prop:"Cache Size" was:"cache-size" default:"1000" min:"0"`
	// How many idle buffers to keep for the next FlowFiles.
	PoolSize int `prop:"Encoder Pool Size,env" was:"encoder-pool-size" default:"32" min:"1" max:"1000000"`

	writers *avro.Writers
}

// Validate checks the settings.
func (s *AvroRecordSetWriter) Validate() error {
	if s.Write != writeEmbedded && s.Compression.Name != "NONE" {
		return sdk.Invalid("Compression Format", "must be NONE unless the Schema Write Strategy is %s, "+
			"since only a container file can name its codec", writeEmbedded)
	}
	s.writers = avro.NewWriters(avro.WriteOptions{
		Container: s.Write == writeEmbedded, Codec: s.Compression.Value, CacheSize: s.CacheSize, PoolSize: s.PoolSize,
		Widen: s.Widens(),
	})
	return s.PrepareWriting(s.Write, s.CacheSize)
}

// NewWriter starts to write.
func (s *AvroRecordSetWriter) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	return s.StartWriter(ctx, out, func(out record.Output, schema *record.Schema) (record.Writer, error) {
		return s.writers.Open(out, schema), nil
	})
}
