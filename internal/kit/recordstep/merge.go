package recordstep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Survey shows visit each record and tombstone of a FlowFile that is to be merged later, and counts them. Bad records
// that may fail alone are left for Merge. If f is not usable it has failed whole, as in Run, or else err says why it must
// be tried again.
func (s Scope) Survey(ctx context.Context, f *sdk.File, service record.ReaderService, visit func(record.Record)) (count int, usable bool, err error) {
	p := s.pass(ctx, f, service)
	_, err = p.run(func(*Pass) (sdk.Rel, error) {
		return sdk.Rel{}, p.Each(func(r record.Record) error {
			count++
			visit(r)
			return nil
		})
	})
	if p.asItCame != nil {
		p.asItCame.Drop()
	}
	if ctx.Err() != nil || sdk.IsTransient(err) || sdk.IsHalt(err) {
		return 0, false, errors.Join(err, ctx.Err())
	}
	if err != nil {
		f.Set(ErrorAttribute, err.Error())
		f.Fail(err)
	}
	return count, err == nil, nil
}

// Merge writes the records and tombstones of all parts to merged, in one schema that has all their fields. A bad record
// fails alone, as a fork of its part, if the scope allows. After an error none has, and the parts have the reason in
// ErrorAttribute.
func (s Scope) Merge(ctx context.Context, merged *sdk.File, parts []*sdk.File, reader record.ReaderService, writer record.WriterService) (allBad bool, err error) {
	passes, written := make([]Pass, len(parts)), 0
	schema := sync.OnceValues(func() (*record.Schema, error) { return schemaOfAll(ctx, parts, reader) })
	err = merged.WriteRecords(ctx, writer, schema, func(write func(record.Record) error) error {
		for i, f := range parts {
			passes[i] = *s.pass(ctx, f, reader)
			if _, err := passes[i].run(func(p *Pass) (sdk.Rel, error) { return sdk.Rel{}, p.each(write) }); err != nil {
				return fmt.Errorf("FlowFile %d of the %d to merge: %w", i+1, len(parts), err)
			}
			written += passes[i].read - passes[i].Rejected()
			passes[i].reader = nil // it may hold a large window
		}
		return nil
	})

	records, rejected := 0, 0
	for i := range passes {
		p := &passes[i]
		if p.asItCame != nil {
			p.asItCame.Drop()
		}
		if err != nil {
			parts[i].Set(ErrorAttribute, err.Error())
			continue
		}
		for _, r := range p.rejections {
			p.asItCame.Reject(r.content, r.origin, r.reason).Set(ErrorAttribute, r.reason.Error())
		}
		records, rejected = records+p.records, rejected+p.Rejected()
	}
	merged.Tx().Count(sdk.CountRecords, int64(records))
	return written == 0 && rejected > 0, err
}

// schemaOfAll goes by the records, so that a part without any has no say.
func schemaOfAll(ctx context.Context, parts []*sdk.File, service record.ReaderService) (*record.Schema, error) {
	var merger convert.Merger
	var last *record.Schema
	for _, f := range parts {
		reader, err := service.NewReader(ctx, f.Input())
		if err != nil {
			return nil, err
		}
		for err == nil || isBad(err) {
			var r record.Record
			// Equal text is one schema, and keeps its name and defaults, even if it was compiled twice.
			if r, err = reader.Next(); err == nil && (last == nil || last.Avro == "" || last.Avro != r.Schema.Avro) {
				merger.Add(r)
				last = r.Schema
			}
		}
		if errors.Is(err, io.EOF) && last == nil && f == parts[len(parts)-1] {
			defer reader.Close()   //nolint:errcheck // it was only read
			return reader.Schema() // so that a file without records still has its header
		}
		_ = reader.Close() // it was only read
		if !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return merger.Schema(), nil
}
