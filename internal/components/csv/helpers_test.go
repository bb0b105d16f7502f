package csv

import (
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/record"
	"github.com/weirflow/weir/sdk/sdktest"
)

type props = sdktest.Props

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func reader(t testing.TB, settings ...sdktest.Setting) *CSVReader {
	return formattest.Service[CSVReader](t, settings...)
}

func writer(t testing.TB, settings ...sdktest.Setting) *CSVRecordSetWriter {
	return formattest.Service[CSVRecordSetWriter](t, settings...)
}

// withSchema takes fields as name:type, where a type is Avro's or else a logical one. more are names and values in turn.
func withSchema(fields string, more ...string) props {
	logical := map[string]string{
		"date": formattest.Logical("int", "date"), "time": formattest.Logical("int", "time-millis"),
		"instant": formattest.Logical("long", "timestamp-millis"), "local": formattest.Logical("long", "local-timestamp-millis"),
		"decimal": `{"type":"bytes","logicalType":"decimal","precision":12,"scale":3}`, "either": `["string","long"]`,
	}
	var texts []string
	for field := range strings.FieldsSeq(fields) {
		name, kind, _ := strings.Cut(field, ":")
		text, ok := logical[kind]
		if !ok {
			text = `"` + kind + `"`
		}
		texts = append(texts, `{"name":"`+name+`","type":`+text+`}`)
	}
	settings := props{
		"Schema Access Strategy": "schema-text-property",
		"Schema Text":            `{"type":"record","name":"row","fields":[` + strings.Join(texts, ",") + `]}`,
	}
	for i := 0; i < len(more); i += 2 {
		settings[more[i]] = more[i+1]
	}
	return settings
}

// A readCase wants records, as JSON with ' for ", and one reason that holds each of the faults.
type readCase struct {
	name     string
	settings props
	content  string
	want     string
	faults   []string
}

func faults(texts ...string) []string { return texts }

func runReads(t *testing.T, cases []readCase) {
	usual := reader(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			service := usual
			if c.settings != nil {
				service = reader(t, c.settings)
			}
			for _, in := range []record.Input{formattest.InMemory(c.content), formattest.Streamed(c.content)} {
				c.check(t, formattest.Read(service, in))
			}
		})
	}
}

func (c readCase) check(t *testing.T, got formattest.Outcome) {
	t.Helper()
	if want := strings.ReplaceAll(c.want, "'", `"`); formattest.Show(got.Records...) != want {
		t.Errorf("got  %s\nwant %s", formattest.Show(got.Records...), want)
	}
	reasons := strings.FieldsFunc(got.Reasons(), func(r rune) bool { return r == '\n' })
	if len(reasons) != len(c.faults) {
		t.Fatalf("got the reasons %q, want %q", reasons, c.faults)
	}
	for i, fault := range c.faults {
		if !strings.Contains(reasons[i], fault) {
			t.Errorf("got the reason %q, want %q", reasons[i], fault)
		}
	}
}
