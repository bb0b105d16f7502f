package schemas

import "github.com/weirflow/weir/internal/formats/convert"

// Spellings is how a reader takes text where its schema wants a number, a date or a time.
type Spellings struct {
	TimeFormats
	// The mark before the fraction, in text where the schema wants a number. With it, digits may be grouped, as in
	// 1.234,50. Without it, only plain numbers such as 1234.50 are read.
	DecimalMark string `prop:"Decimal Separator,optional" values:".|," when:"Schema Access Strategy=schema-name|schema-text-property|schema-reference-reader|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
}

// Formats returns the compiled settings.
func (s *Spellings) Formats() convert.Formats {
	formats := s.TimeFormats.Formats()
	formats.DecimalMark = s.DecimalMark
	return formats
}
