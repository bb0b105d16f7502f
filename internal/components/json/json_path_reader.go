package json

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/excerpt"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/internal/lang/jsonpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// JsonPathReader reads JSON objects as records, with a JsonPath for each field.
//
// The objects may stand in an array, one on each line, or several in a row, and $ is each of them in turn. A path that
// is not found gives the schema's default, or null. A malformed line, or an object whose values do not fit, fails alone
// and whole, with the parts that no path reads.
type JsonPathReader struct {
	// Where the schema comes from: what the paths select, a registry, or Schema Text.
	Strategy string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"infer-schema" values:"infer-schema|schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Access
	// The longest string, in bytes. An object with a longer one fails.
	MaxString sdk.Size `prop:"Max String Length" default:"20 MB" min:"1 B"`
	// The largest object, and the most that the paths may select in it. A larger one fails.
	MaxRecord sdk.Size `prop:"Max Record Size" default:"64 MB" min:"1 B" max:"128 MB"`
	// LENIENT also reads comments, single quotes, bare names and trailing commas, as in JsonTreeReader.
	Parsing string `prop:"Parsing Strategy" default:"STANDARD" values:"STANDARD|LENIENT"`
	// The encoding of the content. A byte-order mark overrides it.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`
	schemas.Spellings
	schemas.Fractions
	// Read past // and /* */ comments, even when the Parsing Strategy is STANDARD.
	AllowComments bool `prop:"Allow Comments" default:"false"`
	// Each property names a field, and its value is the JsonPath to read.
	Paths sdk.Dynamic[jsonpath.Path]

	readers *json.PathReaders
	texts   excerpt.Keeper
}

// Validate checks the settings.
func (s *JsonPathReader) Validate() error {
	if len(s.Paths) == 0 {
		return errors.New("there is no JsonPath; add a property for each field, such as id: $.order.id")
	}
	fields := make([]json.PathField, len(s.Paths))
	for i := range s.Paths {
		fields[i] = json.PathField{Name: s.Paths[i].Name, Path: &s.Paths[i].Value}
	}
	options := json.ReadOptions{
		Formats: s.Inferring(s.Formats()), Charset: s.Charset,
		MaxRecordBytes: int(s.MaxRecord), MaxStringBytes: int(min(s.MaxString, s.MaxRecord)),
	}
	switch {
	case s.Parsing == "LENIENT":
		options.Syntax = json.Lenient
	case s.AllowComments:
		options.Syntax = json.Comments
	}
	s.readers = json.NewPathReaders(options, fields)
	return s.Prepare(s.Strategy, schemas.CacheSize)
}

// NewReader starts to read.
func (s *JsonPathReader) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	reader, rest, err := s.open(ctx, in)
	if err != nil {
		return nil, err
	}
	return schemas.KeepReference(in, rest, s.texts.Watch(reader, in))
}

// open also returns the content behind any reference to a schema.
func (s *JsonPathReader) open(ctx context.Context, in record.Input) (excerpt.Reader, record.Input, error) {
	schema, rest, err := s.ForReading(ctx, in)
	if err != nil && !json.Empty(in) { // tombstones alone need no schema
		return nil, rest, err
	}
	return s.readers.Open(rest, schema), rest, nil
}

// Excerpt returns the object that r was read from.
func (s *JsonPathReader) Excerpt(ctx context.Context, in record.Input, r record.Record) ([]byte, error) {
	return s.ExcerptWith(ctx, in, func(record.Input) ([]byte, error) {
		return s.texts.Find(r, func() (excerpt.Reader, error) {
			reader, _, err := s.open(ctx, in)
			return reader, err
		})
	})
}
