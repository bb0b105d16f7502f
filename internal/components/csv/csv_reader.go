package csv

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/formats/table"
	"github.com/weirflow/weir/internal/kit/csvformat"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// CSVReader reads rows of separated values as records.
//
// It works out the separator and the header unless they are set, and passes over a title and empty rows. Types are
// inferred from every value of a column, so 007 stays text and 1.5 is never cut. A row that is malformed, or has an
// ambiguous value such as 03/04/2025, fails alone, with its line and the setting that decides.
type CSVReader struct {
	// Where the schema comes from: the header and the values, the header alone with every column as text, a registry,
	// or Schema Text.
	Strategy string `prop:"Schema Access Strategy" was:"schema-access-strategy" default:"infer-schema" values:"infer-schema|csv-header-derived|schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Access
	// The layout. custom is the one that the properties below describe.
	Format string `prop:"CSV Format" default:"custom" values:"custom|rfc-4180|excel|tdf|mysql|informix-unload|informix-unload-csv"`
	csvformat.Layout
	// What ends a row, besides any kind of line break.
	RowEnd string `prop:"Record Separator" default:"\\n" when:"CSV Format=custom"`
	// What stands for null where it has no quotes, such as NULL. An empty value is null in any case.
	Null string `prop:"Null String,optional" when:"CSV Format=custom"`
	// The encoding of the content. A byte-order mark overrides it.
	Charset charset.Charset `prop:"Character Set" was:"csvutils-character-set" default:"UTF-8"`
	// Whether the table starts with a header. Without it, that is worked out.
	HasHeader *bool `prop:"Treat First Line as Header,optional" was:"Skip Header Line"`
	// Give the columns to a schema's fields in their order, whatever the header calls them.
	ByPosition bool `prop:"Ignore CSV Header Column Names" was:"ignore-csv-header" default:"false"`
	// Let a name occur twice in the header. The second Name is then called Name_1.
	Duplicates bool `prop:"Allow Duplicate Header Names" was:"csvutils-allow-duplicate-header-names" default:"true" when:"CSV Format=custom"`
	// The line on which the table starts, from 1. Without it, a title above the header is passed over.
	FirstLine int `prop:"Starting Row,optional" min:"1" max:"1048576"`
	// The mark before a number's fraction. Without it, the values of each column have to show which it is.
	DecimalMark string `prop:"Decimal Separator,optional" values:".|,"`
	schemas.TimeFormats
	schemas.Fractions
	// Also infer numbers like 1,234.50 and dates like 2024-03-01 or 31.12.2024. With false they stay text, as in NiFi,
	// unless they fit the Decimal Separator or a format that is set.
	Spellings bool `prop:"Infer Other Spellings" default:"true" when:"Schema Access Strategy=infer-schema"`
	// Drop a pair of quotes that is still around a value once it has been read, so that """a""" gives a.
	Unwrap bool `prop:"Trim Double Quote" was:"Trim double quote" default:"true" when:"CSV Format=rfc-4180"`
	// NiFi's choice of a Java library. Weir has one parser, and warns of any value but the default.
	Parser string `prop:"CSV Parser" was:"csv-reader-csv-parser" default:"commons-csv" values:"commons-csv|jackson-csv|fast-csv"`

	table *table.Options
}

// Validate checks the settings.
func (s *CSVReader) Validate() error {
	s.table = &table.Options{
		ByPosition: s.ByPosition, UniqueNames: !s.Duplicates, AllText: s.Strategy == "csv-header-derived", PlainOnly: !s.Spellings,
		DecimalMark: csvformat.DecimalMark(s.DecimalMark), Formats: s.Inferring(s.Formats()),
	}
	problems := []error{s.Prepare(s.Strategy, schemas.CacheSize), s.Check(s.Format, s.RowEnd)}
	fromHeader := s.Strategy == "infer-schema" || s.table.AllText
	switch {
	case s.HasHeader == nil && (s.table.AllText || s.ByPosition), s.HasHeader != nil && *s.HasHeader:
		s.table.Header = table.HeaderPresent
	case s.HasHeader != nil && fromHeader:
		s.table.Header = table.HeaderPresent
		problems = append(problems, sdk.Warning("Treat First Line as Header", "is taken to be true, as in NiFi, since %s gets its names from "+
			"the header; leave it out to have the header looked for", s.Strategy))
	case s.HasHeader != nil:
		s.table.Header = table.HeaderAbsent
	}
	if s.ByPosition && fromHeader {
		problems = append(problems, sdk.Warning("Ignore CSV Header Column Names", "has no effect, since %s gets its names from the header", s.Strategy))
	}
	if s.Parser != "commons-csv" {
		problems = append(problems, sdk.Warning("CSV Parser", "has no effect, since Weir has one parser"))
	}
	return errors.Join(problems...)
}

// NewReader starts to read.
func (s *CSVReader) NewReader(ctx context.Context, in record.Input) (record.Reader, error) {
	reading, err := s.reading(in.Attributes)
	if err != nil {
		return nil, err
	}
	return s.StartReader(ctx, in, reading.Open)
}

// Excerpt returns r as content of its own, under a header unless the settings say that there is none.
func (s *CSVReader) Excerpt(ctx context.Context, in record.Input, r record.Record) ([]byte, error) {
	reading, err := s.reading(in.Attributes)
	if err != nil {
		return nil, err
	}
	return s.ExcerptWith(ctx, in, func(record.Input) ([]byte, error) { return reading.Excerpt(r) })
}

func (s *CSVReader) reading(attributes record.Attributes) (csv.Reading, error) {
	dialect, err := s.Dialect(s.Format, s.RowEnd, s.Null, attributes)
	return csv.Reading{
		Dialect: dialect, Charset: s.Charset, Table: s.table, FirstLine: s.FirstLine, Unwrap: s.Unwrap && s.Format == "rfc-4180",
	}, err
}
