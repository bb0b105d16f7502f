package csv

import (
	"context"
	"errors"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/csv"
	"github.com/weirflow/weir/internal/kit/csvformat"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// CSVRecordSetWriter writes records as rows of separated values.
//
// Each value goes under its own name. Numbers keep every digit, dates and times are ISO 8601 text unless a format says
// otherwise, and a list or nested record is JSON. For a file that people will open in a spreadsheet, use the CSV Format
// excel, or set Escape Formulas.
type CSVRecordSetWriter struct {
	// How the schema goes with the output: not at all, by name in schema.name, as text in avro.schema, or as a reference.
	Write string `prop:"Schema Write Strategy" default:"no-schema" values:"no-schema|schema-name|full-schema-attribute|schema-reference-writer|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Writing
	// The layout. custom is the one that the properties below describe.
	Format string `prop:"CSV Format" default:"custom" values:"custom|rfc-4180|excel|tdf|mysql|informix-unload|informix-unload-csv"`
	csvformat.Layout
	// Which values get quotes: those that need them, all, all but numbers, or none. NONE uses the Escape Character
	// instead, or a backslash if that is not set. A null never has quotes.
	Quoting sdk.Choice[quoteMode] `prop:"Quote Mode" default:"MINIMAL" when:"CSV Format=custom"`
	// What ends each row.
	RowEnd string `prop:"Record Separator" default:"\\n" when:"CSV Format=custom"`
	// What is written for null. Without it, nothing is.
	Null string `prop:"Null String,optional" when:"CSV Format=custom"`
	// Put a separator after the last value of each row.
	Trailing bool `prop:"Include Trailing Delimiter" default:"false" when:"CSV Format=custom"`
	// Start with a row of the fields' names.
	Header bool `prop:"Include Header Line" default:"true"`
	// The encoding of the output. A record with a character that it lacks fails.
	Charset charset.Charset `prop:"Character Set" was:"csvutils-character-set" default:"UTF-8"`
	// Start with the mark by which Excel knows UTF-8.
	ByteOrderMark bool `prop:"Include Byte Order Mark" default:"false"`
	// Put an apostrophe before text that starts with =, +, -, @, a tab or a carriage return, so that a spreadsheet does
	// not run it. That changes the text, so without this property it is done only for the CSV Format excel.
	EscapeFormulas *bool `prop:"Escape Formulas,optional"`
	// The mark before a number's fraction.
	DecimalMark string `prop:"Decimal Separator" default:"." values:".|,"`
	schemas.TimeFormats
	// NiFi's choice of a Java library. Weir has one writer, and warns of any value but the default.
	Library string `prop:"CSV Writer" was:"csv-writer" default:"commons-csv" values:"commons-csv|fast-csv"`
}

type quoteMode csv.QuoteMode

func (quoteMode) Options() map[string]quoteMode {
	return map[string]quoteMode{
		"MINIMAL": quoteMode(csv.QuoteMinimal), "ALL": quoteMode(csv.QuoteAll),
		"NON_NUMERIC": quoteMode(csv.QuoteNonNumeric), "NONE": quoteMode(csv.QuoteNone),
	}
}

// Validate checks the settings.
func (s *CSVRecordSetWriter) Validate() error {
	problems := []error{s.PrepareWriting(s.Write, schemas.CacheSize), s.Check(s.Format, s.RowEnd)}
	if s.ByteOrderMark && !s.Charset.IsUTF8() {
		problems = append(problems, sdk.Invalid("Include Byte Order Mark", "needs the Character Set UTF-8; UTF-16 has a mark in any case"))
	}
	if s.Library != "commons-csv" {
		problems = append(problems, sdk.Warning("CSV Writer", "has no effect, since Weir has one writer"))
	}
	return errors.Join(problems...)
}

// NewWriter starts to write.
func (s *CSVRecordSetWriter) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	dialect, err := s.Dialect(s.Format, s.RowEnd, s.Null, out.Attributes)
	if err != nil {
		return nil, err
	}
	writing := csv.Writing{
		Dialect: dialect, Charset: s.Charset, Formats: s.Formats(), Quoting: csv.QuoteMode(s.Quoting.Value),
		DecimalMark: csvformat.DecimalMark(s.DecimalMark), Header: s.Header, TrailingSeparator: s.Trailing,
		ByteOrderMark: s.ByteOrderMark, EscapeFormulas: s.Format == "excel",
	}
	if s.EscapeFormulas != nil {
		writing.EscapeFormulas = *s.EscapeFormulas
	}
	if writing.Quoting == csv.QuoteNone && !s.Escape.IsSet() {
		writing.Dialect.Escape = `\`
	}
	return s.StartWriter(ctx, out, writing.Open)
}
