package avro

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weirflow/weir/internal/formats"
	format "github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formats/json"
	"github.com/weirflow/weir/internal/kit/schemas"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const attrErrors = "errors"

// ConvertJSONToAvro turns JSON objects into an Avro container file, as the processor of early NiFi 1 did. It reads an
// array of them, one on each line, or several in a row, and converts their values as ConvertRecord does.
//
// Records that do not fit the schema are left out, and the whole original then goes to incompatible as well.
// ConvertRecord with a JsonTreeReader fails just those records instead, and has the settings for date formats and
// lenient JSON that a reason may name.
type ConvertJSONToAvro struct {
	// The files that describe a Hadoop file system.
	Hadoop sdk.Unsupported `prop:"Hadoop configuration files" was:"Hadoop configuration Resources" why:"Weir reads no schemas from Hadoop; put the schema's text in Record schema"`
	// The text of the Avro schema to write in.
	Schema sdk.Expr[string] `prop:"Record schema"`
	// How to compress the file's blocks. LZO writes xz, as it does in NiFi.
	Compression sdk.Choice[format.Codec] `prop:"kite-compression-type" was:"Compression type" default:"SNAPPY"`

	// The records that fit.
	Success sdk.Rel
	// The original, if some of its records did not fit, with the reasons in the attribute errors.
	Incompatible sdk.Rel
	// The original, if it cannot be read or no record fits, with the reason in errors.
	Failure sdk.Rel

	schemas *format.Cache
	reader  jsonReader
	writers *format.Writers
}

// Validate compiles the schema, if it is the same for every FlowFile.
func (p *ConvertJSONToAvro) Validate() error {
	const idleBuffers = 8
	p.schemas = format.NewCache(schemas.CacheSize, format.Parse)
	p.reader = jsonReader{json.NewReaders(json.ReadOptions{MaxRecordBytes: formats.MaxHeld, MaxStringBytes: formats.MaxHeld})}
	p.writers = format.NewWriters(format.WriteOptions{Container: true, Codec: p.Compression.Value, CacheSize: schemas.CacheSize, PoolSize: idleBuffers})
	if _, constant := p.Schema.Constant(); constant {
		if _, err := p.schemaFor(nil); err != nil {
			return sdk.Invalid("Record schema", "cannot be used: %v", err)
		}
	}
	return nil
}

func (p *ConvertJSONToAvro) schemaFor(attributes record.Attributes) (*record.Schema, error) {
	text, err := p.Schema.Eval(attributes)
	if err != nil {
		return nil, err
	}
	schema, err := p.schemas.Get(text)
	switch {
	case err == nil:
		return schema.Record, nil
	case strings.TrimSpace(text) == "":
		return nil, errors.New("it is empty")
	case strings.Contains(text, ":") && !strings.Contains(text, "{"):
		return nil, errors.New("it is a URI, and Weir takes only the text of a schema")
	}
	return nil, err
}

// Transform converts one FlowFile.
func (p *ConvertJSONToAvro) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	converted := f.Fork()
	outcome, err := p.convert(ctx, converted)
	if ctx.Err() != nil || sdk.IsTransient(err) || sdk.IsHalt(err) {
		return sdk.Rel{}, errors.Join(err, ctx.Err())
	}
	if err != nil {
		converted.Drop()
		f.Set(attrErrors, err.Error())
		f.Fail(err) // returning the error would undo the attribute
		return sdk.Rel{}, nil
	}
	converted.Route(p.Success)
	f.Tx().Count(sdk.CountRecords, int64(outcome.records))
	if outcome.unfit == 0 {
		f.Drop()
		return sdk.Rel{}, nil
	}
	f.Set(attrErrors, outcome.summary())
	return p.Incompatible, nil
}

func (p *ConvertJSONToAvro) convert(ctx context.Context, f *sdk.File) (o outcome, _ error) {
	schema, err := p.schemaFor(f)
	if err != nil {
		return o, fmt.Errorf("read the Record schema: %w", err)
	}
	reader, err := f.ReadRecords(ctx, p.reader)
	if err != nil {
		return o, err
	}
	defer reader.Close() //nolint:errcheck // it only read
	err = f.WriteRecords(ctx, avroWriter{p.writers, schema}, nil, func(write func(record.Record) error) error {
		for ctx.Err() == nil {
			r, err := reader.Next()
			if ended(err) {
				return o.verdict()
			}
			if err == nil {
				err = write(r)
			}
			if err := o.add(r, err); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return o, err
}

// outcome is what became of one FlowFile's records.
type outcome struct {
	records, tombstones, unfit int
	reasons                    []string // the first few
}

// add counts a record, and returns err unless it is that record's own fault.
func (o *outcome) add(r record.Record, err error) error {
	const maxReasons = 5
	_, bad := errors.AsType[*record.BadError](err)
	switch {
	case bad:
		if o.unfit++; o.unfit <= maxReasons {
			o.reasons = append(o.reasons, fmt.Sprintf("record %d: %v", o.records+o.unfit, err))
		}
		return nil
	case r.Tombstone():
		o.tombstones++
	default:
		o.records++
	}
	return err
}

func (o *outcome) verdict() error {
	switch {
	case o.records+o.tombstones > 0:
		return nil
	case o.unfit > 0:
		return errors.New(o.summary())
	}
	return errors.New("there are no records")
}

func (o *outcome) summary() string {
	text := strings.Join(o.reasons, "; ")
	if more := o.unfit - len(o.reasons); more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// jsonReader and avroWriter present the formats as services, so that the SDK keeps origins and tombstones in step.
type jsonReader struct{ readers *json.Readers }

func (s jsonReader) NewReader(_ context.Context, in record.Input) (record.Reader, error) {
	return s.readers.Open(in, nil), nil
}

func (s jsonReader) Excerpt(_ context.Context, _ record.Input, r record.Record) ([]byte, error) {
	return s.readers.Excerpt(r)
}

type avroWriter struct {
	writers *format.Writers
	schema  *record.Schema
}

func (s avroWriter) NewWriter(_ context.Context, out record.Output) (record.Writer, error) {
	return s.writers.Open(out, s.schema), nil
}
