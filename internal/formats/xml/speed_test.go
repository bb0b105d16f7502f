package xml

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/record"
)

// BenchmarkRecords works on records of 60 fields. Tokens is encoding/xml alone, which reading cannot beat.
func BenchmarkRecords(b *testing.B) {
	var fields strings.Builder
	for i := range 20 {
		fmt.Fprintf(&fields, "<n%d>%d</n%[1]d><x%[1]d>%[2]d.25</x%[1]d><s%[1]d>text number %[2]d</s%[1]d>", i, i*1000)
	}
	content := func(b *testing.B) []byte {
		defer b.ResetTimer()
		b.ReportAllocs()
		return []byte("<all>" + strings.Repeat("<r>"+fields.String()+"</r>", b.N) + "</all>")
	}
	readers, layout := NewReaders(ReadOptions{}), Layout{List: true}
	sample, _ := readers.Open(b.Context(), record.Input{Data: []byte("<r>" + fields.String() + "</r>")}, Layout{}, nil).Next()

	b.Run("Tokens", func(b *testing.B) {
		decoder := xml.NewDecoder(bytes.NewReader(content(b)))
		for _, err := decoder.RawToken(); err == nil; _, err = decoder.RawToken() {
		}
	})
	for name, schema := range map[string]*record.Schema{"ReadInSchema": sample.Schema, "ReadInferring": nil} {
		b.Run(name, func(b *testing.B) {
			reader := readers.Open(b.Context(), record.Input{Data: content(b)}, layout, schema)
			for range b.N {
				if _, err := reader.Next(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("Write", func(b *testing.B) {
		b.ReportAllocs()
		writer, _ := NewWriters(WriteOptions{RootTag: "all"}).Open(record.Output{To: io.Discard}, nil)
		for b.Loop() {
			if err := writer.Write(sample); err != nil {
				b.Fatal(err)
			}
		}
	})
}
