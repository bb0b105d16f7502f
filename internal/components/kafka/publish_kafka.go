package kafka

import (
	"errors"

	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// PublishKafka sends FlowFiles to a Kafka topic: each as one message, cut at a demarcator, or record by record.
// Messages reach each partition in the order of the queue. A cluster that is down is waited for.
type PublishKafka struct {
	publisher
	// The text between messages. Empty messages are left out.
	Demarcator sdk.Expr[string] `prop:"Message Demarcator,optional" was:"message-demarcator"`
	// Reads the content as records, each of which becomes a message.
	Reader record.ReaderService `prop:"Record Reader,optional" was:"record-reader"`
	// Writes a record as a message's value.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer" when:"Record Reader"`
	recordLayout
}

func (p *PublishKafka) Validate() error {
	if p.Reader == nil {
		return p.prepare(&contentCutter{publisher: &p.publisher, demarcator: p.Demarcator})
	}
	var unused error
	if p.Demarcator.String() != "" {
		unused = sdk.Warning("Message Demarcator", `has no effect beside "Record Reader"`)
	}
	return errors.Join(unused, p.prepareRecords(p.Reader, p.Writer, p.recordLayout))
}
