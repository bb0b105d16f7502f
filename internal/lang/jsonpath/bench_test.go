package jsonpath_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/lang/jsonpath"
)

var order = `{"MO":"MO00001234","MODELFAMILY":"泵车","SO":"0000482913","QTY":9007199254740993,"NOTE":"` +
	strings.Repeat("lorem ipsum ", 13) + `"}`

// BenchmarkFiveFields reads every field of one record, beside a decode into a map.
func BenchmarkFiveFields(b *testing.B) {
	src := []byte(order)
	var paths []*jsonpath.Path
	for _, name := range []string{"MO", "MODELFAMILY", "SO", "QTY", "NOTE"} {
		paths = append(paths, compile(b, "$."+name))
	}
	b.Run("jsonpath", func(b *testing.B) { benchmarkReads(b, src, paths...) })
	b.Run("map", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			var fields map[string]any
			if err := json.Unmarshal(src, &fields); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkThousandRecords(b *testing.B) {
	src := []byte("[" + strings.Repeat(order+",", 999) + order + "]")
	for name, path := range map[string]string{"split": "$.*", "scan": "$..SO", "filter": "$[?(@.QTY > 5 && @.MO != 'x')].SO"} {
		b.Run(name, func(b *testing.B) { benchmarkReads(b, src, compile(b, path)) })
	}
}

func benchmarkReads(b *testing.B, src []byte, paths ...*jsonpath.Path) {
	b.Helper()
	b.ReportAllocs()
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		d, err := jsonpath.Parse(src)
		if err != nil {
			b.Fatal(err)
		}
		for _, p := range paths {
			if _, err := p.Read(d); err != nil {
				b.Fatal(err)
			}
		}
		d.Release()
	}
}
