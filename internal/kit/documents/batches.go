package documents

import (
	"errors"
	"fmt"

	"github.com/weirflow/weir/internal/kit/recordstep"
	"github.com/weirflow/weir/sdk/record"
)

// MaxBatchBytes ends a batch early, so that large records do not fill the memory.
const MaxBatchBytes = 10 << 20

// Batches sends the records and tombstones of a FlowFile to a store, some at a time.
type Batches[T any] struct {
	// Size is the most in one batch.
	Size int
	// Prepare makes a record ready to send. After an error the record fails alone.
	Prepare func(record.Record) (item T, bytes int, err error)
	// Send stores one batch, and rejects through the pass those records that were refused.
	Send func([]record.Record, []T) error
}

var errSending = errors.New("a batch could not be sent")

// Run sends all that the pass reads.
func (b Batches[T]) Run(pass *recordstep.Pass) error {
	if b.Size < 1 {
		return fmt.Errorf("the Batch Size is %d, and must be at least 1", b.Size)
	}
	var (
		records []record.Record
		items   []T
		held    int
		fault   error // kept apart, or the pass would blame the batch's last record
	)
	flush := func() {
		if len(items) > 0 {
			fault = b.Send(records, items)
		}
		records, items, held = records[:0], items[:0], 0
	}
	err := pass.Each(func(r record.Record) error {
		item, bytes, err := b.Prepare(r)
		if err != nil {
			return recordstep.Bad(err)
		}
		records, items, held = append(records, r), append(items, item), held+bytes
		if len(items) == b.Size || held >= MaxBatchBytes {
			if flush(); fault != nil {
				return errSending
			}
		}
		return nil
	})
	if err == nil {
		flush()
	}
	if fault != nil {
		return fault
	}
	return err
}
