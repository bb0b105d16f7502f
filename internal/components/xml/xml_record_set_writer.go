package xml

import (
	"context"
	"errors"
	"strings"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/formats/xml"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// XMLRecordSetWriter writes records as XML, with an element for each field.
//
// The output is always well-formed. A name that XML forbids gets underscores, and a record with a character that XML
// cannot hold fails alone. Dates and times are ISO 8601 unless a format says otherwise, and bytes are Base64.
type XMLRecordSetWriter struct {
	// How the schema goes with the output: not at all, by name in schema.name, or as text in avro.schema.
	Write string `prop:"Schema Write Strategy" default:"no-schema" values:"no-schema|schema-name|full-schema-attribute|schema-reference-writer|hwx-schema-ref-attributes|hwx-content-encoded-schema|confluent-encoded"`
	schemas.Writing
	schemas.TimeFormats
	// Which null fields to leave out: none, all, or those that a schema has and the data lacked. The others are empty
	// elements.
	Suppress sdk.Choice[convert.Suppression] `prop:"Suppress Null Values" was:"suppress_nulls" default:"never-suppress"`
	// Put each element on an indented line of its own.
	Pretty bool `prop:"Pretty Print XML" was:"pretty_print_xml" default:"false"`
	// Leave out <?xml ...?> at the start.
	OmitDeclaration bool `prop:"Omit XML Declaration" was:"omit_xml_declaration" default:"false"`
	// The element around the records. Without it, a FlowFile with more than one record fails.
	RootTag string `prop:"Name of Root Tag,optional" was:"root_tag_name"`
	// The element of each record. Without it, that is the schema's name, or else "record".
	RecordTag string `prop:"Name of Record Tag,optional" was:"record_tag_name"`
	// How a list is written. no-wrapping repeats the field's element. use-property-as-wrapper puts Array Tag Name around
	// those. use-property-for-elements puts the field's element around one Array Tag Name for each item.
	Wrapping sdk.Choice[wrapping] `prop:"Wrap Elements of Arrays" was:"array_wrapping" default:"no-wrapping"`
	// The name of the wrapper, or of the items.
	ListTag string `prop:"Array Tag Name" was:"array_tag_name" when:"Wrap Elements of Arrays=use-property-as-wrapper|use-property-for-elements"`
	// The encoding of the output. A character that it lacks is written as a reference, such as &#8364;.
	Charset charset.Charset `prop:"Character Set" default:"UTF-8"`

	writers *xml.Writers
}

type wrapping xml.Wrapping

func (wrapping) Options() map[string]wrapping {
	return map[string]wrapping{
		"no-wrapping":               wrapping(xml.Unwrapped),
		"use-property-as-wrapper":   wrapping(xml.TagForWrapper),
		"use-property-for-elements": wrapping(xml.TagForItems),
	}
}

// Validate checks the settings.
func (s *XMLRecordSetWriter) Validate() error {
	options := xml.WriteOptions{
		Formats: s.Formats(), Suppress: s.Suppress.Value, Charset: s.Charset,
		Pretty: s.Pretty, OmitDeclaration: s.OmitDeclaration, Wrapping: xml.Wrapping(s.Wrapping.Value),
		RootTag: s.RootTag, RecordTag: s.RecordTag, ListTag: s.ListTag,
	}
	s.writers = xml.NewWriters(options)
	var undeclared error
	if s.OmitDeclaration && !strings.HasPrefix(s.Charset.Label(), "UTF") {
		undeclared = sdk.Warning("Omit XML Declaration", "leaves nothing in the output to say that it is in %s", s.Charset)
	}
	return errors.Join(
		s.checkTag("Name of Root Tag", s.RootTag), s.checkTag("Name of Record Tag", s.RecordTag), s.checkTag("Array Tag Name", s.ListTag),
		undeclared, s.PrepareWriting(s.Write, schemas.CacheSize),
	)
}

func (s *XMLRecordSetWriter) checkTag(property, tag string) error {
	if tag != "" && !xml.IsName(tag) {
		return sdk.Invalid(property, "must be an XML name without a prefix: a letter or _, then letters, digits, _, - and dots")
	}
	if _, err := s.Charset.Encode([]byte(tag)); err != nil {
		return sdk.Invalid(property, "cannot be written: %v", err)
	}
	return nil
}

// NewWriter starts to write.
func (s *XMLRecordSetWriter) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	return s.StartWriter(ctx, out, s.writers.Open)
}
