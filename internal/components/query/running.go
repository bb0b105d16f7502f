package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/weirflow/weir/internal/components/query/engine"
	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// running is what both processors keep to run queries.
type running struct {
	pool engine.Pool

	mu     sync.Mutex
	warned map[string]bool
}

// maxWarnings bounds what is remembered of warnings, whose text may come from data.
const maxWarnings = 1000

func (r *running) warnOnce(tx *sdk.Tx, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.warned[message] || len(r.warned) == maxWarnings {
		return
	}
	if r.warned == nil {
		r.warned = map[string]bool{}
	}
	r.warned[message] = true
	tx.Env().Log().Warn(message)
}

func (r *running) warnOfUnknown(tx *sdk.Tx, s *statement, fields []engine.Unknown) {
	for _, field := range fields {
		message := fmt.Sprintf("the query %q reads the field %q as null, since no record has had it so far", s.property, field.Name)
		if field.Nearest != "" {
			message += fmt.Sprintf("; did you mean %q?", field.Nearest)
		}
		r.warnOnce(tx, message)
	}
}

// skipTombstones accounts for those that a query leaves out because its results have no place for them.
func (r *running) skipTombstones(tx *sdk.Tx, s *statement, count int64) {
	if count > 0 {
		tx.Count(sdk.CountTombstonesSkipped, count)
		r.warnOnce(tx, fmt.Sprintf("the query %q looks at several records at once, so tombstones go only to original", s.property))
	}
}

func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, timeLimitError(limit))
}

type timeLimitError time.Duration

func (e timeLimitError) Error() string {
	return fmt.Sprintf("it ran longer than the Query Time Limit of %s", time.Duration(e))
}

func leastDecimals(precision, scale sdk.Expr[int], attributes sdk.Attributes) (least engine.Decimals, err error) {
	if least.Precision, err = precision.Eval(attributes); err != nil {
		return least, err
	}
	if least.Scale, err = scale.Eval(attributes); err == nil && (min(least.Precision, least.Scale) < 0 || max(least.Precision, least.Scale) > convert.MaxDigits) {
		err = fmt.Errorf("the Default Decimal Precision and Scale must be from 0 to %d", convert.MaxDigits)
	}
	return least, err
}

func checkDecimals(precision, scale sdk.Expr[int]) error {
	_, constantPrecision := precision.Constant()
	if _, constantScale := scale.Constant(); !constantPrecision || !constantScale {
		return nil
	}
	_, err := leastDecimals(precision, scale, nil)
	return err
}

func inputOf(f *sdk.File, schema func() (*record.Schema, error)) engine.Input {
	return engine.Input{Schema: sync.OnceValues(schema), InMemory: f.Input().Large == nil}
}

// readAll is for results that would be wrong without one of the records: any fault ends it.
func readAll(ctx context.Context, reader record.Reader, visit func(record.Record) error) (records int64, err error) {
	for n := 1; ctx.Err() == nil; n++ {
		r, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err == nil {
			err = visit(r)
		}
		if err != nil {
			return records, fmt.Errorf("record %d: %w", n, err)
		}
		if !r.Tombstone() {
			records++
		}
	}
	return records, context.Cause(ctx)
}
