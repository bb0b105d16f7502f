package recordpath_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weirflow/weir/internal/lang/recordpath"
	"github.com/weirflow/weir/sdk/record"
)

func wide(b *testing.B) record.Record {
	text := "{"
	for i := range 59 {
		text += fmt.Sprintf(`"field%02d":%d,`, i, i)
	}
	return read(b, text+`"a":{"x":"text","b":1}}`)
}

func BenchmarkSelect(b *testing.B) {
	r := wide(b)
	for _, text := range []string{"/a/b", "/absent", "coalesce(/absent, /field40)", "/a[./b > 0]/x", "concat(/a/x, '-', /field01)", "//b"} {
		b.Run(text, func(b *testing.B) {
			path := compile(b, text)
			var fields []recordpath.Field
			b.ReportAllocs()
			for b.Loop() {
				fields, _ = path.Select(fields[:0], r)
			}
		})
	}
}

func BenchmarkUpdate(b *testing.B) {
	r := wide(b)
	b.Run("only a copy of the values", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_ = slices.Clone(r.Values)
		}
	})
	for _, text := range []string{"/field40", "/new", "/a/b", "/a/new"} {
		b.Run(text, func(b *testing.B) {
			path := compile(b, text)
			b.ReportAllocs()
			for b.Loop() {
				_, _ = path.Update(r, func(recordpath.Field) (record.Value, error) { return record.Int(1), nil })
			}
		})
	}
}
