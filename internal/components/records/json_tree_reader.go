package records

import (
	"context"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// JsonTreeReader reads JSON objects as records: an array of them, one on each line, or several in a row.
//
// Without a schema, each record has just the fields that it was written with, and numbers keep every digit. With one,
// values are converted to its types, fields that it lacks are left out, and missing fields take its defaults.
// A malformed line, or a record that does not fit, fails alone.
type JsonTreeReader struct {
	// Where the schema comes from: the data itself, Schema Text, or a registry, by name or by a reference that comes with
	// the content.
	Strategy string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"infer-schema" values:"infer-schema|schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Access
	schemas.Inference
	// Where the records are: at the top of the content, or in a field of each document.
	Start string `prop:"Starting Field Strategy" was:"starting-field-strategy" default:"ROOT_NODE" values:"ROOT_NODE|NESTED_FIELD"`
	// The field that holds a record or an array of them. The first of that name in each document counts, at any depth.
	StartingField string `prop:"Starting Field Name" was:"starting-field-name" when:"Starting Field Strategy=NESTED_FIELD"`
	// What the schema describes: the whole document, or the records in the starting field.
	Application string `prop:"Schema Application Strategy" was:"schema-application-strategy" default:"SELECTED_PART" values:"WHOLE_JSON|SELECTED_PART" when:"Starting Field Strategy=NESTED_FIELD;Schema Access Strategy=schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	// The longest string, in bytes. A record with a longer one fails.
	MaxString sdk.Size `prop:"Max String Length" default:"20 MB" min:"1 B"`
	// The largest record. A larger one fails.
	MaxRecord sdk.Size `prop:"Max Record Size" default:"64 MB" min:"1 B" max:"128 MB"`
	// LENIENT also reads comments, single quotes, bare names, numbers like +1, 007 and 1., trailing commas, gaps in
	// arrays, and control characters in strings.
	Parsing string `prop:"Parsing Strategy" default:"STANDARD" values:"STANDARD|LENIENT"`
	// The encoding of the content. A byte-order mark overrides it.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	schemas.Spellings
	schemas.Fractions
	// Read past // and /* */ comments, even when the Parsing Strategy is STANDARD.
	AllowComments bool `prop:"Allow Comments" default:"false"`
	// What a JsonRecordSetWriter that inherits the schema writes for a record that no step has changed. With as-read, as in
	// NiFi, it is the record's own text, without the fields that the schema lacks: no value is converted or filled in, and
	// dates keep their spelling.
	Unchanged string `prop:"Unchanged Records" default:"converted" values:"converted|as-read"`

	readers *json.Readers
}

// Validate checks the settings.
func (s *JsonTreeReader) Validate() error {
	options := json.ReadOptions{
		Formats: s.Inferring(s.Formats()), Charset: s.Charset, StartingField: s.StartingField, KeepText: s.KeepsText(),
		MaxRecordBytes: int(s.MaxRecord), MaxStringBytes: int(min(s.MaxString, s.MaxRecord)),
	}
	if s.Parsing == "LENIENT" {
		options.Syntax = json.Lenient
	} else if s.AllowComments {
		options.Syntax = json.Comments
	}
	s.readers = json.NewReaders(options)
	return s.Prepare(s.Strategy, schemas.CacheSize)
}

// NewReader starts to read.
func (s *JsonTreeReader) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	schema, rest, err := s.ForReading(ctx, in)
	if err == nil && s.Application == "WHOLE_JSON" {
		schema, err = json.SchemaUnder(schema, s.StartingField)
	}
	if err != nil && !json.Empty(in) { // content that carries only tombstones may name no schema
		return nil, err
	}
	if schema == nil {
		schema = s.cached(in.Attributes)
	}
	return schemas.KeepReference(in, rest, s.readers.Open(rest, schema))
}

// cached returns the schema of the records, if a writer has left that of the documents in the cache.
func (s *JsonTreeReader) cached(attributes record.Attributes) *record.Schema {
	schema := s.Cached(attributes)
	if schema != nil && s.StartingField != "" {
		schema, _ = json.SchemaUnder(schema, s.StartingField) // without one, it is inferred
	}
	return schema
}

// Excerpt returns r as content of its own.
func (s *JsonTreeReader) Excerpt(ctx context.Context, in record.Input, r record.Record) ([]byte, error) {
	return s.ExcerptWith(ctx, in, func(record.Input) ([]byte, error) { return s.readers.Excerpt(r) })
}

// KeepsText implements formats.TextKeeper.
func (s *JsonTreeReader) KeepsText() bool { return s.Unchanged == "as-read" }
