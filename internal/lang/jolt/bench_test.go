package jolt_test

import (
	stdjson "encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/shape"
)

// BenchmarkRecord sets each operation on a record of 60 fields beside the time that encoding/json takes to read it.
func BenchmarkRecord(b *testing.B) {
	var fields []string
	for i := range 60 {
		fields = append(fields, fmt.Sprintf(`"field_%02d":"value %05d"`, i, i))
	}
	text := "{" + strings.Join(fields, ",") + "}"
	b.Run("encoding-json", func(b *testing.B) {
		for b.Loop() {
			if err := stdjson.Unmarshal([]byte(text), new(map[string]any)); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, c := range [][2]string{
		{"shift", `{"field_00": "id", "field_01": "device.name", "*": "&"}`},
		{"default", `{"unit": "km"}`},
		{"remove", `{"field_07": "", "field_5*": ""}`},
		{"modify-overwrite", `{"field_03": "=toUpper", "key": "=concat(@(1,field_00),'-',@(1,field_59))"}`},
	} {
		spec, input, shapes := compile(b, c[0], c[1]), *parse(b, text).Record(), shape.NewCache()
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := spec.ApplyToRecord(nil, input, shapes); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
