package kafka

import "github.com/weirflow/weir/sdk/record"

// PublishKafkaRecord sends each record of a FlowFile to a Kafka topic as a message. Unless another key is set, a record
// keeps the key that it was read with, and tombstones keep their places. A record that cannot be read or written
// fails alone, unless the Failure Scope is flowfile.
type PublishKafkaRecord struct {
	publisher
	// Reads the content as records.
	Reader record.ReaderService `prop:"Record Reader" was:"record-reader"`
	// Writes a record as a message's value.
	Writer record.WriterService `prop:"Record Writer" was:"record-writer"`
	recordLayout
}

func (p *PublishKafkaRecord) Validate() error {
	return p.prepareRecords(p.Reader, p.Writer, p.recordLayout)
}
