package parquet

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/sdk/record"
)

// BenchmarkThousandRecords has records of 60 fields, and Avro to compare with.
func BenchmarkThousandRecords(b *testing.B) {
	var fields []string
	for i := range 60 {
		fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":["null",%q]}`, i, []string{"long", "double", "string"}[i%3]))
	}
	s := must(avro.Parse(`{"type":"record","name":"r","fields":[` + strings.Join(fields, ",") + `]}`)).Record
	records := make([]record.Record, 1000)
	for n := range records {
		for records[n].Schema = s; len(records[n].Values) < len(fields); {
			records[n].Values = append(records[n].Values, record.Int(int64(n)), record.Float(float64(n%50), 64), record.String(fmt.Sprint("device-", n%20)))
		}
	}
	options, out := WriteOptions{DictionaryBytes: DefaultDictionaryBytes}, record.Output{To: io.Discard}
	writers, avroWriters := NewWriters(1), avro.NewWriters(avro.WriteOptions{CacheSize: 1})
	for name, open := range map[string]func() record.Writer{
		"write":      func() record.Writer { return writers.Open(out, s, options) },
		"write Avro": func() record.Writer { return avroWriters.Open(out, s) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w := open()
				for _, r := range records {
					must(0, w.Write(r))
				}
				must(w.Close())
			}
		})
	}
	b.Run("read", func(b *testing.B) {
		readers, in := NewReaders(ReadOptions{CacheSize: 1}), record.Input{Data: write(options, records...)}
		for b.Loop() {
			r := must(readers.Open(in))
			for range records {
				must(r.Next())
			}
		}
	})
}
