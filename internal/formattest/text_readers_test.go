package formattest_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/internal/components/csv"
	"github.com/weirflow/weir/internal/components/json"
	"github.com/weirflow/weir/internal/components/logs"
	"github.com/weirflow/weir/internal/components/records"
	"github.com/weirflow/weir/internal/components/xml"
	"github.com/weirflow/weir/internal/formats/avro"
	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

// textReader reads its content as one record, with the fields name, n and day.
type textReader struct {
	content string
	start   func(*testing.T, props) record.ReaderService
}

func service[T any](own props) func(*testing.T, props) record.ReaderService {
	return func(t *testing.T, more props) record.ReaderService {
		all := props{"Schema Access Strategy": "schema-text-property", "Schema Text": schema}
		if more["Schema Access Strategy"] != nil {
			all = props{}
		}
		return any(formattest.Service[T](t, all, own, more)).(record.ReaderService)
	}
}

const schema = `{"type":"record","name":"r","fields":[
	{"name":"name","type":"string"}, {"name":"n","type":"double"}, {"name":"day","type":{"type":"int","logicalType":"date"}}]}`

const object = `{"name":"Zoë","n":"1.5","day":"2025-04-03"}`

var textReaders = map[string]textReader{
	"CSV":      {"name\tn\tday\nZoë\t1.5\t2025-04-03\n", service[csv.CSVReader](nil)},
	"JSON":     {object, service[records.JsonTreeReader](nil)},
	"JsonPath": {object, service[json.JsonPathReader](props{"name": "$.name", "n": "$.n", "day": "$.day"})},
	"XML":      {"<r><name>Zoë</name><n>1.5</n><day>2025-04-03</day></r>", service[xml.XMLReader](nil)},
	"Grok":     {"Zoë 1.5 2025-04-03\n", service[logs.GrokReader](props{"Grok Expressions": "%{NOTSPACE:name} %{NOTSPACE:n} %{NOTSPACE:day}"})},
}

func latin(text string) string {
	encoded, _ := charmap.Windows1252.NewEncoder().String(text)
	return encoded
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const clean = `{"name":"Zoë","n":1.5,"day":"2025-04-03"}`

var windows = props{"Character Set": "windows-1252"}

func TestEveryTextReaderReadsAlikeOrNamesTheSetting(t *testing.T) {
	for name, reader := range textReaders {
		with := func(old, other string) string { return strings.Replace(reader.content, old, other, 1) }
		for variant, c := range map[string]struct {
			settings        props
			content, reason string
		}{
			"a mark":              {nil, "\ufeff" + reader.content, ""},
			"a Character Set":     {windows, latin(reader.content), ""},
			"UTF-8 overrides":     {windows, "\ufeff" + reader.content, ""},
			"UTF-16 overrides":    {windows, utf16(reader.content), ""},
			"invalid UTF-8":       {nil, latin(reader.content), "Character Set"},
			"invalid ASCII":       {props{"Character Set": "US-ASCII"}, reader.content, "not valid in the Character Set US-ASCII"},
			"invalid UTF-16":      {nil, strings.Replace(utf16(reader.content), "\xeb\x00", "\x00\xd8", 1), "not valid in UTF-16"},
			"an ambiguous number": {nil, with("1.5", "1,500"), "Decimal Separator"},
			"a decimal comma":     {props{"Decimal Separator": ","}, with("1.5", "1,500"), ""},
			"then no point":       {props{"Decimal Separator": ","}, reader.content, `with the Decimal Separator ","`},
			"an ambiguous date":   {nil, with("2025-04-03", "03/04/2025"), "set Date Format"},
			"a Date Format":       {props{"Date Format": "dd/MM/yyyy"}, with("2025-04-03", "03/04/2025"), ""},
		} {
			t.Run(name+"/"+variant, func(t *testing.T) {
				service := reader.start(t, c.settings)
				for _, in := range []record.Input{formattest.InMemory(c.content), formattest.Streamed(c.content)} {
					got := formattest.Read(service, in)
					shown, reasons := formattest.Show(got.Records...), got.Reasons()
					if c.reason == "" && shown+reasons != clean || c.reason != "" && (shown != "" || !strings.Contains(reasons, c.reason)) {
						t.Errorf("got %s and %q, want the reason %q", shown, reasons, c.reason)
					}
				}
			})
		}
	}
}

type oneSchema struct{}

func (oneSchema) Schema(context.Context, record.SchemaID) (*record.Schema, error) {
	parsed, err := avro.Parse(schema)
	return parsed.Record, err
}

func TestARecordThatIsSetAsideCanBeReadAgain(t *testing.T) {
	framed := props{"Character Set": "windows-1252", "Schema Access Strategy": "confluent-encoded", "Schema Registry": new(oneSchema)}
	for name, reader := range textReaders {
		for reference, settings := range map[string]props{"": windows, "\x00\x00\x00\x00\x01": framed} {
			t.Run(name, func(t *testing.T) {
				service, content := reader.start(t, settings), reference+latin(reader.content)
				excerpt, err := service.Excerpt(t.Context(), formattest.InMemory(content), formattest.ReadAll(t, service, content)[0])
				misfit := formattest.Read(service, formattest.InMemory(strings.Replace(content, "1.5", "4x", 1)))
				if err != nil || len(misfit.Bad) != 1 {
					t.Fatal(err, misfit.Reasons())
				}
				corrected := strings.Replace(string(misfit.Bad[0].Content), "4x", "1.5", 1)
				again := slices.Concat(formattest.ReadAll(t, service, string(excerpt)), formattest.ReadAll(t, service, corrected))
				if got := formattest.Show(again...); got != clean+" "+clean {
					t.Errorf("got %s", got)
				}
			})
		}
	}
}
