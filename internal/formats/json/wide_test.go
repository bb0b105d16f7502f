package json

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

// wideLines returns records of 60 fields, in four shapes. If their keys vary, each leaves out some at random.
func wideLines(count int, keysVary bool) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	for seq := range count {
		fmt.Fprintf(&text, `{"device":"pump.m1-0007","seq":%d,"at":"2024-03-01T00:00:00Z","note":"link \"good\""`, seq)
		model := random.IntN(4)
		for n := range 56 {
			name := fmt.Sprintf("sensor_level_%03d", n+n/20*model*100)
			if keysVary && n >= 20 && random.IntN(10) == 0 {
				continue
			} else if n%6 == 5 {
				fmt.Fprintf(&text, `,%q:"normal"`, name)
			} else {
				fmt.Fprintf(&text, `,%q:%d.%02d`, name, random.IntN(1000), random.IntN(100))
			}
		}
		text.WriteString("}\n")
	}
	return text.Bytes()
}

func BenchmarkWideRecords(b *testing.B) {
	const count = 500
	readers := NewReaders(ReadOptions{MaxRecordBytes: 1 << 20, MaxStringBytes: 1 << 20})
	read := func(text []byte, schema *record.Schema) (all []record.Record) {
		reader := readers.Open(record.Input{Data: text}, schema)
		for r, err := reader.Next(); err == nil; r, err = reader.Next() {
			all = append(all, r)
		}
		if _ = reader.Close(); len(all) != count {
			b.Fatalf("read %d records", len(all))
		}
		return all
	}
	each := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/record")
		})
	}
	steady, varying := wideLines(count, false), wideLines(20*count, true)
	parts, part := bytes.SplitAfter(varying, []byte("\n")), 0
	var batches [][]byte
	for i := range 20 {
		batches = append(batches, bytes.Join(parts[i*count:(i+1)*count], nil))
	}
	records := read(steady, nil)
	subset := &record.Schema{Name: "subset", Fields: records[0].Schema.Fields[:20]}
	each("read", func() { read(steady, nil) })
	each("read varying keys", func() { part++; read(batches[part%20], nil) })
	each("read 20 fields of varying keys", func() { part++; read(batches[part%20], subset) })
	writers := NewWriters(WriteOptions{Lines: true})
	each("write", func() {
		writer, _ := writers.Open(record.Output{To: io.Discard}, nil)
		for _, r := range records {
			_ = writer.Write(r)
		}
		if _, err := writer.Close(); err != nil {
			b.Fatal(err)
		}
	})
}
