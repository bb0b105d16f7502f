package parquet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/weirflow/weir/internal/formats/parquet"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ParquetRecordSetWriter writes records as a Parquet file, with their Avro schema in its footer.
//
// It holds one row group in memory. Values are converted to the schema's types. A record with a value that its type
// cannot hold whole fails alone.
type ParquetRecordSetWriter struct {
	// Which attributes tell the schema, beside the file's own footer. A reference within the content is refused.
	Write string `prop:"Schema Write Strategy" default:"no-schema" values:"no-schema|schema-name|full-schema-attribute|schema-reference-writer|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Writing
	schemas.Mixing
	// How many compiled schemas to keep.
	CacheSize int `prop:"Cache Size" was:"cache-size" default:"1000" min:"0"`
	// How to compress pages. LZO is refused. LZ4 is Hadoop's form; most tools prefer LZ4_RAW.
	Compression sdk.Choice[parquet.Codec] `prop:"Compression Type" was:"compression-type" default:"UNCOMPRESSED"`
	// The memory at which a row group is written out. Without it, 32 MB.
	RowGroupSize sdk.Expr[sdk.Size] `prop:"Row Group Size,optional" was:"row-group-size" min:"1 B" max:"1 GB"`
	// The size, before encoding, at which a column's page ends. Without it, 1 MB.
	PageSize sdk.Expr[sdk.Size] `prop:"Page Size,optional" was:"page-size" min:"1 B" max:"32 MB"`
	// The size past which a column gives up its dictionary. Without it, 1 MB.
	DictionarySize sdk.Expr[sdk.Size] `prop:"Dictionary Page Size,optional" was:"dictionary-page-size" min:"1 B" max:"64 MB"`
	// The most padding between row groups. A FlowFile has no blocks to align with, so as in NiFi there is never any.
	MaxPadding sdk.Expr[sdk.Size] `prop:"Max Padding Size,optional" was:"max-padding-size"`
	// Store a column's values once, and refer to them, where that saves room. Without it, true.
	Dictionary *bool `prop:"Enable Dictionary Encoding,optional" was:"enable-dictionary-encoding"`
	// Check records against the schema. Weir always does.
	Validation *bool `prop:"Enable Validation,optional" was:"enable-validation"`
	// The version of the data pages. Without it, PARQUET_1_0, which every tool reads.
	Version string `prop:"Writer Version,optional" was:"writer-version" values:"PARQUET_1_0|PARQUET_2_0"`
	// Write lists in the older form of two levels, which cannot hold a null item. Set false for the standard form.
	OldLists bool `prop:"Avro Write Old List Structure" was:"avro-write-old-list-structure" default:"true"`
	// It concerns only reading; set it on the ParquetReader.
	WrapElements bool `prop:"Avro Add List Element Records" was:"avro-add-list-element-records" default:"true"`
	// The fields to write as INT96 timestamps, as older Hive and Impala want them, with commas between: at,order.paid.
	Int96 string `prop:"INT96 Fields,optional" was:"int96-fields"`

	writers *parquet.Writers
}

const noPrefix = "nothing may come before the start of a Parquet file"

// Validate checks the settings.
func (s *ParquetRecordSetWriter) Validate() error {
	s.writers = parquet.NewWriters(s.CacheSize)
	if s.Write == "confluent-encoded" || s.Write == "hwx-content-encoded-schema" {
		return sdk.Invalid("Schema Write Strategy", "cannot be %s, as %s", s.Write, noPrefix)
	}
	problems := []error{s.PrepareWriting(s.Write, s.CacheSize)}
	if s.Compression.Value == parquet.LZO {
		problems = append(problems, sdk.Invalid("Compression Type", "cannot be LZO, which Weir lacks; use SNAPPY or LZ4_RAW"))
	}
	if s.Validation != nil && !*s.Validation {
		problems = append(problems, sdk.Warning("Enable Validation", "cannot turn the checks off: a record that does not fit still fails"))
	}
	if !s.WrapElements {
		problems = append(problems, sdk.Warning("Avro Add List Element Records", "changes nothing in a writer, as in NiFi; set it on the ParquetReader"))
	}
	return errors.Join(problems...)
}

func (s *ParquetRecordSetWriter) options(attributes record.Attributes) (parquet.WriteOptions, error) {
	group, groupErr := s.RowGroupSize.Eval(attributes)
	page, pageErr := s.PageSize.Eval(attributes)
	dictionary, dictionaryErr := s.DictionarySize.Eval(attributes)
	options := parquet.WriteOptions{
		Codec: s.Compression.Value, RowGroupBytes: int(group), PageBytes: int(page), Version2: s.Version == "PARQUET_2_0", OldLists: s.OldLists,
		Widen: s.Widens(),
		Int96: strings.FieldsFunc(s.Int96, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }),
	}
	if s.Dictionary == nil || *s.Dictionary {
		options.DictionaryBytes = cmp.Or(int(dictionary), parquet.DefaultDictionaryBytes)
	}
	return options, errors.Join(groupErr, pageErr, dictionaryErr)
}

// NewWriter starts to write.
func (s *ParquetRecordSetWriter) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	options, err := s.options(out.Attributes)
	if err != nil {
		return nil, err
	}
	if s.WritesPrefix() {
		out.To = &unprefixed{to: out.To}
	}
	return s.StartWriter(ctx, out, func(out record.Output, schema *record.Schema) (record.Writer, error) {
		return s.writers.Open(out, schema, options), nil
	})
}

// unprefixed refuses the bytes of a Schema Reference Writer. Whether it has any shows only when it is used.
type unprefixed struct {
	to      io.Writer
	started bool
}

func (u *unprefixed) Write(data []byte) (int, error) {
	if !u.started && !bytes.HasPrefix(data, []byte("PAR1")) {
		return 0, errors.New("the Schema Reference Writer must write attributes, as " + noPrefix)
	}
	u.started = true
	return u.to.Write(data)
}
