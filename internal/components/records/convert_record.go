package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

const errorAttribute = "record.error.message"

// ConvertRecord reads records in one format or schema and writes them in another.
//
// A record that cannot be read or written goes to failure alone, in the format that it came in, and the others go on.
// Content that cannot be read to its end, or has no good record, goes to failure whole.
// Tombstones and origins pass through.
type ConvertRecord struct {
	// Reads the incoming records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes the outgoing records.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	// Pass on a FlowFile that has no records. One that carries tombstones is always passed on.
	IncludeEmpty bool `prop:"Include Zero Record FlowFiles" was:"include-zero-record-flowfiles" default:"true"`

	// The converted records.
	Success sdk.Rel
	// A record or a FlowFile that could not be converted, unchanged, with the reason in record.error.message.
	Failure sdk.Rel
}

// conversion is the work on one FlowFile.
type conversion struct {
	service record.ReaderService
	input   record.Input
	reader  record.Reader

	records, tombstones int
	// Rejections wait for the end, since they must not leave if the FlowFile fails whole.
	rejections    []rejection
	rejectedBytes int
}

type rejection struct {
	content []byte
	origin  *record.Origin
	reason  error
}

// Past these limits the fault lies with the FlowFile or the settings, and not with single records.
const (
	maxRejections    = 10_000
	maxRejectedBytes = 256 << 20
)

// Transform converts one FlowFile.
func (p *ConvertRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	c, err := p.convert(ctx, f)
	if ctx.Err() != nil || sdk.IsTransient(err) || sdk.IsHalt(err) {
		return p.Failure, errors.Join(err, ctx.Err())
	}
	if err != nil {
		f.Set(errorAttribute, err.Error())
		f.Fail(err) // returning the error would undo the attribute
		return sdk.Rel{}, nil
	}
	f.Tx().Count(sdk.CountRecords, int64(c.records))
	if c.records == 0 && c.tombstones == 0 && (!p.IncludeEmpty || len(c.rejections) > 0) {
		f.Drop()
		return sdk.Rel{}, nil
	}
	return p.Success, nil
}

func (p *ConvertRecord) convert(ctx context.Context, f *sdk.File) (*conversion, error) {
	reader, err := f.ReadRecords(ctx, p.Reader)
	if err != nil {
		return nil, fmt.Errorf("read records: %w", err)
	}
	defer reader.Close() //nolint:errcheck // it was only read
	c := &conversion{service: p.Reader, input: f.Input(), reader: reader}
	var unconverted *sdk.File // f as it came, so that a rejected record does not get the writer's attributes
	err = f.WriteRecords(ctx, p.Writer, reader.Schema, func(write func(record.Record) error) error {
		err := c.copy(ctx, write)
		if err != nil || len(c.rejections) == 0 {
			return err
		}
		if c.records+c.tombstones == 0 && len(f.Origins()) <= 1 { // such as a file in another format
			return fmt.Errorf("no record could be converted; the first of %d: %w", len(c.rejections), c.rejections[0].reason)
		}
		unconverted = f.Fork()
		return nil
	})
	if unconverted != nil {
		for _, r := range c.rejections {
			if err == nil {
				unconverted.Reject(r.content, r.origin, r.reason).Set(errorAttribute, r.reason.Error())
			}
		}
		unconverted.Drop()
	}
	return c, err
}

func (c *conversion) copy(ctx context.Context, write func(record.Record) error) error {
	for n := 1; ctx.Err() == nil; n++ {
		r, err := c.reader.Next()
		switch {
		case err == nil:
			err = c.write(ctx, write, r)
		case errors.Is(err, io.EOF):
			return nil
		default:
			if bad, ok := errors.AsType[*record.BadError](err); ok {
				err = c.reject(rejection{bad.Content, r.Origin, bad.Err})
			}
		}
		if err != nil {
			return fmt.Errorf("convert record %d: %w", n, err)
		}
	}
	return ctx.Err()
}

func (c *conversion) write(ctx context.Context, write func(record.Record) error, r record.Record) error {
	reason := write(r)
	if reason == nil && r.Tombstone() {
		c.tombstones++
		return nil
	} else if reason == nil {
		c.records++
		return nil
	}
	if _, bad := errors.AsType[*record.BadError](reason); !bad && !errors.Is(reason, record.ErrSchemaChanged) {
		return reason
	}
	content, err := c.service.Excerpt(ctx, c.input, r)
	if err != nil {
		return errors.Join(reason, err)
	}
	return c.reject(rejection{content, r.Origin, reason})
}

func (c *conversion) reject(r rejection) error {
	r.content = bytes.Clone(r.content) // or it would keep a large input in memory
	c.rejections = append(c.rejections, r)
	if c.rejectedBytes += len(r.content); len(c.rejections) > maxRejections || c.rejectedBytes > maxRejectedBytes {
		return fmt.Errorf("more than %d records or %d MB are bad, so the FlowFile fails whole; the first: %w",
			maxRejections, maxRejectedBytes>>20, c.rejections[0].reason)
	}
	return nil
}
