package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/components/query/engine"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// side is one FlowFile of a pair.
type side struct {
	name    string
	file    *sdk.File
	service record.ReaderService
}

func (s side) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("read the %s: %w", s.name, err)
}

func (s side) read(ctx context.Context, use func(record.Reader) error) error {
	reader, err := s.file.ReadRecords(ctx, s.service)
	if err != nil {
		return s.failed(err)
	}
	defer reader.Close() //nolint:errcheck // it was only read
	return use(reader)
}

func (s side) schema(ctx context.Context) (schema *record.Schema, err error) {
	err = s.read(ctx, func(reader record.Reader) (err error) {
		schema, err = reader.Schema()
		return s.failed(err)
	})
	return schema, err
}

// joining is JoinEnrichment's work on one pair.
type joining struct {
	*JoinEnrichment
	original, enrichment side
	result               *sdk.File
	written              int64
}

func (p *JoinEnrichment) join(ctx context.Context, tx *sdk.Tx, pair []*sdk.File) (err error) {
	original, enrichment := pair[0], pair[1]
	if hasRole(enrichment, originalRole) {
		original, enrichment = enrichment, original
	}
	if hasRole(original, enrichmentRole) || hasRole(enrichment, originalRole) {
		return fmt.Errorf("the two FlowFiles of a group both have the role %s; a pair needs one of each, so merge what was split", original.Get(roleAttribute))
	}
	j := &joining{
		JoinEnrichment: p, result: tx.Join(pair),
		original: side{"original", original, p.OriginalReader}, enrichment: side{"enrichment", enrichment, p.EnrichmentReader},
	}
	for name, value := range original.Attributes() {
		if other, ok := enrichment.Lookup(name); ok && other == value && name != "uuid" {
			j.result.Set(name, value)
		}
	}
	switch p.Strategy {
	case "SQL":
		err = j.query(ctx)
	case "Wrapper":
		err = j.wrap(ctx)
	default:
		err = j.insert(ctx)
	}
	if err != nil {
		j.result.Drop()
		return err
	}
	tx.Count(sdk.CountRecords, j.written)
	j.result.Route(p.Joined)
	return nil
}

// Lookup gives expressions the attributes of both FlowFiles.
func (j *joining) Lookup(name string) (string, bool) {
	if value, ok := j.enrichment.file.Lookup(name); ok {
		return value, true
	}
	return j.original.file.Lookup(name)
}

// NewWriter lets the writer see those attributes too, and not only the result's.
func (j *joining) NewWriter(ctx context.Context, out record.Output) (record.Writer, error) {
	out.Attributes = j
	return j.Writer.NewWriter(ctx, out)
}

func (j *joining) write(ctx context.Context, schema func() (*record.Schema, error), each func(func(record.Record) error) error) error {
	return j.result.WriteRecords(ctx, j, sync.OnceValues(schema), func(write func(record.Record) error) error {
		return each(func(r record.Record) error {
			if !r.Tombstone() {
				j.written++
			}
			return write(r)
		})
	})
}

// inStep visits the records of both sides by their order, with nil for the side that has ended. The original's
// tombstones come alone. Those of the enrichment are copies of them.
func (j *joining) inStep(ctx context.Context, visit func(original, enrichment *record.Record) error) error {
	next := func(s side, reader record.Reader) (*record.Record, error) {
		r, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		return &r, s.failed(err)
	}
	step := func(originals, enrichments record.Reader) (more bool, err error) {
		var original, enrichment *record.Record
		if original, err = next(j.original, originals); err == nil && (original == nil || !original.Tombstone()) {
			for enrichment, err = next(j.enrichment, enrichments); err == nil && enrichment != nil && enrichment.Tombstone(); {
				enrichment, err = next(j.enrichment, enrichments)
			}
		}
		if err != nil || original == nil && enrichment == nil {
			return false, err
		}
		return true, visit(original, enrichment)
	}
	return j.original.read(ctx, func(originals record.Reader) error {
		return j.enrichment.read(ctx, func(enrichments record.Reader) error {
			for n := 1; ctx.Err() == nil; n++ {
				if more, err := step(originals, enrichments); err != nil {
					return fmt.Errorf("record %d: %w", n, err)
				} else if !more {
					return nil
				}
			}
			return ctx.Err()
		})
	})
}

func (j *joining) query(ctx context.Context) error {
	q, err := j.statement.query(j)
	if err != nil {
		return fmt.Errorf("the query: %w", err)
	}
	limited, cancel := withTimeLimit(ctx, j.TimeLimit)
	defer cancel()
	sides := []side{j.original, j.enrichment}
	var inputs []engine.Input
	for _, s := range sides {
		inputs = append(inputs, inputOf(s.file, func() (*record.Schema, error) { return s.schema(ctx) }))
	}
	run, err := j.running.pool.Start(limited, q, time.Now(), inputs...)
	if err != nil {
		return err
	}
	defer run.Close()

	var tombstones int64
	for table, s := range sides {
		if err := s.read(ctx, func(reader record.Reader) error {
			_, err := readAll(ctx, reader, func(r record.Record) error {
				if !r.Tombstone() {
					return run.Add(table, r)
				} else if table == 0 {
					tombstones++
				}
				return nil
			})
			return s.failed(err)
		}); err != nil {
			return err
		}
	}
	unknown, err := run.Finish()
	if err == nil {
		j.running.warnOfUnknown(j.result.Tx(), j.statement, unknown)
		err = j.write(ctx, func() (*record.Schema, error) {
			least, err := leastDecimals(j.Precision, j.Scale, j)
			if err != nil {
				return nil, err
			}
			return run.Schema(least)
		}, run.Each)
	}
	if err != nil {
		return fmt.Errorf("the query: %w", err)
	}
	j.running.skipTombstones(j.result.Tx(), j.statement, tombstones)
	return nil
}
