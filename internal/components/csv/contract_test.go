package csv

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/internal/testserver"
	"github.com/weirflow/weir/sdk/record"
)

func TestContract(t *testing.T) {
	marks := rapid.StringOf(rapid.SampledFrom([]rune("a1,;|~\t\"'\\ \r\n#N\x00\ufeffé")))
	data := formattest.Data{
		Flat: true, NoUnions: true,
		Types: func(avroType string) bool { return avroType != `"bytes"` },
		Text:  rapid.OneOf(rapid.String(), marks).Filter(func(text string) bool { return text != "" }), // which is null
	}
	given := props{"Schema Access Strategy": "schema-text-property"}
	for name, c := range map[string]struct{ both, writer, reader props }{
		"worked out": {both: props{"Trim Fields": false}},
		"mysql":      {props{"CSV Format": "mysql"}, props{"Include Header Line": false}, props{"Treat First Line as Header": false}},
		"every mark": {both: props{
			"Trim Fields": false, "Value Separator": "|;", "Quote Character": "'", "Escape Character": `\`, "Comment Marker": "#",
			"Record Separator": `~\n`, "Null String": "N", "Decimal Separator": ",",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "mysql" {
				testserver.Slow(t)
			}
			formattest.Contract(t, formattest.Format{
				Writer: writer(t, c.both, c.writer), Reader: reader(t, given, c.both, c.reader), Data: data, Unframed: true,
			})
		})
	}
}

// Whatever is inferred of a column of text, writing it and reading it again changes nothing more.
func TestInferredRecordsSurviveARoundTrip(t *testing.T) {
	read, write := reader(t, props{"Value Separator": ",", "Treat First Line as Header": true}), writer(t)
	cell := rapid.StringMatching(`-?[0-9]{0,4}([.,/ -][0-9]{1,4}){0,2}|true|x`)
	rapid.Check(t, func(t *rapid.T) {
		content := "v,k\n\"" + strings.Join(rapid.SliceOfN(cell, 1, 3).Draw(t, "cells"), "\",k\n\"") + "\",k\n"
		first := formattest.Read(read, formattest.InMemory(content))
		if first.Err != nil || strings.Count(first.Reasons(), "is ambiguous") != len(first.Bad) {
			t.Fatalf("%q gave %s", content, first.Reasons())
		}
		written, err := formattest.Write(write, first.Records...)
		again := formattest.Read(read, record.Input{Data: []byte(written)})
		if err != nil || again.Reasons() != "" || formattest.Show(again.Records...) != formattest.Show(first.Records...) {
			t.Fatalf("%q gave %s, and then %s %s", content, formattest.Show(first.Records...), formattest.Show(again.Records...), again.Reasons())
		}
	})
}
