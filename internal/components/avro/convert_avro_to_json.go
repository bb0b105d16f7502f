package avro

import (
	"cmp"
	"context"
	"io"
	"slices"

	format "github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk"
)

// flushBytes is how much JSON is gathered before it is written.
const flushBytes = 64 << 10

// ConvertAvroToJSON turns Avro records into JSON objects, laid out as in NiFi 1. ConvertRecord does the same with more
// choices, and fails a bad record alone.
//
// Numbers keep every digit, and a decimal is a number. A date or time is the count that Avro stores, such as
// milliseconds since 1970. A file without records gives {}.
type ConvertAvroToJSON struct {
	// array puts several records in a JSON array. none puts each on a line of its own.
	Container string `prop:"JSON container options" default:"array" values:"none|array"`
	// Make an array even of one record.
	Wrap bool `prop:"Wrap Single Record" default:"false" when:"JSON container options=array"`
	// The schema that bare records were written with. A container file is read in its own.
	Schema string `prop:"Avro schema,optional"`

	// The JSON.
	Success sdk.Rel
	// Content that cannot be read as Avro to its end, unchanged.
	Failure sdk.Rel

	bare    *format.Schema
	schemas *format.Cache
}

// Validate compiles the schema.
func (p *ConvertAvroToJSON) Validate() (err error) {
	if p.schemas = headerSchemas(); p.Schema == "" {
		return nil
	}
	if p.bare, err = format.ParseAny(p.Schema); err != nil {
		return sdk.Invalid("Avro schema", "cannot be used: %v", err)
	}
	return nil
}

// Transform converts one FlowFile.
func (p *ConvertAvroToJSON) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	origins := f.Origins()
	tombstones := hasTombstone(origins)
	if f.Size() == 0 && tombstones {
		return p.Success, nil
	}
	datums, err := format.OpenDatums(f.Input(), p.schemas, p.bare)
	if err != nil {
		return p.Failure, err
	}
	f.SetOrigins(nil) // they come back, so no tombstone must be counted as lost
	if err := f.Write(func(to io.Writer) error { return p.write(ctx, to, datums, tombstones) }); err != nil {
		return p.Failure, err
	}
	f.SetOrigins(origins)
	f.Set(attrMIMEType, "application/json")
	return p.Success, nil
}

func (p *ConvertAvroToJSON) write(ctx context.Context, to io.Writer, datums *format.Datums, tombstones bool) error {
	first, err := datums.AppendJSON(nil)
	if ended(err) && !tombstones { // beside tombstones, it would be read as a record
		first = []byte("{}")
	} else if err != nil && !ended(err) {
		return err
	}
	separator := byte('\n')
	if p.Container == "array" {
		separator = ','
	}
	text, err := datums.AppendJSON(append(first, separator))
	bracketed := p.Container == "array" && (p.Wrap || err == nil)
	if bracketed {
		text = slices.Insert(text, 0, '[')
	}
	for err == nil {
		if len(text) >= flushBytes {
			if _, err := to.Write(text); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			text = text[:0]
		}
		text, err = datums.AppendJSON(append(text, separator))
	}
	if !ended(err) {
		return err
	}
	if text = text[:len(text)-1]; bracketed { // no record came after the last separator
		text = append(text, ']')
	}
	_, err = to.Write(text)
	return err
}

// ended tells the end of the records from a wrapped io.EOF, which says that content was cut short.
func ended(err error) bool { return err == io.EOF } //nolint:errorlint // see above
