package kafka

import (
	"fmt"
	"math"
	"strings"

	"github.com/weirflow/weir/internal/formats/convert"
	"github.com/weirflow/weir/internal/lang/java"
	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

func (p *publisher) partitionsByPath() bool {
	return strings.HasSuffix(p.Partitioner, "RecordPathPartitioner")
}

// checkPartitionPath refuses a RecordPathPartitioner that could never work.
func (p *publisher) checkPartitionPath() error {
	if !p.partitionsByPath() {
		return nil
	}
	if _, records := p.cutter.(*recordCutter); !records {
		return sdk.Invalid("Partitioner Class", `cannot partition by a RecordPath without a "Record Reader"`)
	}
	if text, constant := p.Partition.Constant(); constant {
		if _, err := p.partitionPaths.Compile(text); err != nil {
			return sdk.Invalid("Partition", "is not a RecordPath: %v", err)
		}
	}
	return nil
}

// takePartition reads the property Partition as it is for the envelope's FlowFile.
func (e *envelope) takePartition(text string) (err error) {
	if !e.partitionsByPath() {
		e.takeHash(java.HashCode(text))
	} else if e.path, err = e.partitionPaths.Compile(text); err != nil {
		return fmt.Errorf("the Partition is not a RecordPath: %w", err)
	}
	return nil
}

func (e *envelope) takeHash(hash int32) { e.hash = max(int64(hash), -int64(hash)) }

// hashRecord chooses the partition of a record's message by the sum of the hashes of what the path selects.
func (e *envelope) hashRecord(r record.Record) error {
	var room [2]recordpath.Field
	fields, err := e.path.Select(room[:0], r)
	if err != nil {
		return unfitError{fmt.Errorf("evaluate the Partition: %w", err)}
	}
	var sum int32
	for _, f := range fields {
		sum += hashOf(f)
	}
	e.takeHash(sum)
	return nil
}

// hashOf is Java's hashCode for nulls, booleans, integers and text, so that they land where NiFi puts them.
func hashOf(f recordpath.Field) int32 {
	switch v, n := f.Value, f.Value.Int(); v.Kind() {
	case record.KindBool:
		if v.Bool() {
			return 1231
		}
		return 1237
	case record.KindInt:
		if long := f.Type != nil && f.Type.Precision == 64; long || n < math.MinInt32 || n > math.MaxInt32 {
			n ^= n >> 32
		}
		return int32(n)
	case record.KindBytes:
		return java.HashCode(string(v.Bytes()))
	default:
		text, _ := new(convert.Formats).Text(v) // what has no text hashes as null does
		return java.HashCode(text)
	}
}
