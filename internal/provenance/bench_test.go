package provenance_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/weirflow/weir/internal/flowfile"
	"github.com/weirflow/weir/internal/provenance"
	"github.com/weirflow/weir/sdk/record"
)

const benchMessages = 20_000

// checkpointOf returns a checkpoint's batches for Kafka messages that pass eight steps, so many to a FlowFile.
func checkpointOf(perFlowFile int) (batches []provenance.Batch) {
	r, id := rand.New(rand.NewPCG(1, 0)), flowfile.FirstID(1)
	for offset := 0; offset < benchMessages; {
		fetch := batch("consume", provenance.Event{Type: provenance.Receive, Note: "kafka://orders"})
		for range 1000 / perFlowFile {
			id++
			key := strconv.Itoa(r.IntN(1_000_000))
			f := file(id, "", "kafka.topic", "orders", "kafka.partition", "3", "kafka.timestamp", "1700000000000",
				"kafka.offset", strconv.Itoa(offset), "kafka.key", key)
			for range perFlowFile {
				f.Origins = append(f.Origins, record.Origin{Stream: "orders", Partition: 3, Offset: int64(offset), Key: []byte(key)})
				offset, key = offset+1, strconv.Itoa(r.IntN(1_000_000))
			}
			fetch.Entries = append(fetch.Entries, f)
			fetch.Events[0].IDs.Add(id)
		}
		batches = append(batches, fetch)
		for hop := range 8 {
			e := provenance.Event{Type: provenance.AttributesModified, Relationship: "success", IDs: fetch.Events[0].IDs}
			batches = append(batches, batch(fmt.Sprint("hop", hop), e))
		}
	}
	return batches
}

func BenchmarkEncode(b *testing.B) {
	for _, perFlowFile := range []int{1, 1000} {
		b.Run(fmt.Sprint(perFlowFile, " to a FlowFile"), func(b *testing.B) {
			batches, size := checkpointOf(perFlowFile), 0
			for b.Loop() {
				size = len(provenance.Encode(batches, nil))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchMessages), "ns/message")
			b.ReportMetric(float64(size)/benchMessages, "B/message")
		})
	}
}

// BenchmarkScan asks for what is not there, so it reads the whole log.
func BenchmarkScan(b *testing.B) {
	log := slices.Repeat(chunks{provenance.Encode(checkpointOf(1), nil)}, 50)
	for _, question := range []struct {
		name string
		ask  func()
	}{
		{"key", func() { search(b, log, provenance.Query{Keys: map[string]string{"kafka.key": "absent"}}) }},
		{"lineage", func() { lineage(b, log, 1, 0) }},
	} {
		b.Run(question.name, func(b *testing.B) {
			for b.Loop() {
				question.ask()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(log)*benchMessages), "ns/message")
		})
	}
}
