package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// ConsumeKafka reads messages from Kafka topics as a member of a consumer group. It makes a FlowFile of each message,
// joins messages with a demarcator, or converts them as records. The messages of one partition stay in order.
type ConsumeKafka struct {
	consumer
	// The longest to spend on fetched messages before handing them over. Weir never waits to fill a FlowFile.
	MaxTime time.Duration `prop:"Max Uncommitted Time" was:"max-uncommit-offset-wait" default:"100 millis"`
	// FLOW_FILE makes a FlowFile of each message. DEMARCATOR joins messages, and RECORD converts them.
	Strategy string `prop:"Processing Strategy" default:"FLOW_FILE" values:"FLOW_FILE|DEMARCATOR|RECORD"`
	// The text to put between messages. Without a connection service, setting it is enough to join them.
	Demarcator string `prop:"Message Demarcator,optional,env" was:"message-demarcator"`
	// Reads each message's value.
	Reader record.ReaderService `prop:"Record Reader" when:"Processing Strategy=RECORD"`
	// Writes the records of a FlowFile.
	Writer record.WriterService `prop:"Record Writer" when:"Processing Strategy=RECORD"`
	// USE_VALUE gives the value's records as they are. USE_WRAPPER gives records of key, value, headers and metadata.
	// INJECT_METADATA adds the field kafkaMetadata, and INJECT_OFFSET adds kafkaOffset.
	Output string `prop:"Output Strategy" default:"USE_VALUE" values:"USE_VALUE|USE_WRAPPER|INJECT_METADATA|INJECT_OFFSET" when:"Processing Strategy=RECORD"`
	keyInRecord

	// A message that could not be read or written as records, whole.
	ParseFailure sdk.Rel `rel:"parse failure,failure" was:"parse.failure" when:"Processing Strategy=RECORD"`
}

func (p *ConsumeKafka) Validate() error {
	packer := &packer{failure: p.ParseFailure}
	var problems []error
	switch {
	case p.Strategy == "RECORD":
		packer.records = &converter{reader: p.Reader, writer: p.Writer, output: p.Output, key: p.keyInRecord}
	case p.Strategy == "DEMARCATOR" && p.Demarcator == "":
		problems = append(problems, sdk.Invalid("Message Demarcator", `is required when "Processing Strategy" is DEMARCATOR`))
	case p.Demarcator != "" && (p.Strategy == "DEMARCATOR" || p.Service == nil):
		packer.demarcator = []byte(p.Demarcator)
	}
	if p.Demarcator != "" && packer.demarcator == nil {
		problems = append(problems, sdk.Warning("Message Demarcator", `has no effect unless "Processing Strategy" is DEMARCATOR`))
	}
	return errors.Join(append(problems, p.prepare(packer, p.MaxTime))...)
}

// Transform reads a retried failure again.
func (p *ConsumeKafka) Transform(ctx context.Context, f *sdk.File) (sdk.Rel, error) {
	return p.packer.retry(ctx, f)
}
