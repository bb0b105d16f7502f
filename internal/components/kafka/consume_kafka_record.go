package kafka

import (
	"context"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ConsumeKafkaRecord reads messages from Kafka topics as a member of a consumer group, and gathers their records into
// FlowFiles. The messages of one partition stay in order, even when their shapes differ. A tombstone keeps its place
// among the records, so that a later step can delete by its key.
type ConsumeKafkaRecord struct {
	consumer
	// The longest to spend on fetched messages before handing them over. Weir never waits to fill a FlowFile.
	MaxTime time.Duration `prop:"Max Uncommitted Time" was:"max-uncommit-offset-wait" default:"1 secs"`
	// Reads each message's value.
	Reader record.ReaderService `prop:"Value Record Reader" was:"Record Reader|record-reader"`
	// Writes the records of a FlowFile.
	Writer record.WriterService `prop:"Record Value Writer" was:"Record Writer|record-writer"`
	// USE_VALUE gives the value's records as they are. USE_WRAPPER gives records of key, value, headers and metadata.
	// INJECT_METADATA adds the field kafkaMetadata, and INJECT_OFFSET adds kafkaOffset.
	Output string `prop:"Output Strategy" was:"output-strategy" default:"USE_VALUE" values:"USE_VALUE|USE_WRAPPER|INJECT_METADATA|INJECT_OFFSET"`
	keyInRecord

	// A message that could not be read or written as records, whole.
	ParseFailure sdk.Rel `rel:"parse.failure,failure" was:"parse failure"`
}

func (p *ConsumeKafkaRecord) Validate() error {
	records := &converter{reader: p.Reader, writer: p.Writer, output: p.Output, key: p.keyInRecord}
	return p.prepare(&packer{failure: p.ParseFailure, records: records}, p.MaxTime)
}

// Transform reads a retried failure again.
func (p *ConsumeKafkaRecord) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.packer.retry(ctx, f)
}
