package format

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weirflow/weir/internal/nifi"
)

var samples = []string{"definition.json", "template.xml", "flow.xml", "minifi.yml"}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustRead(t *testing.T, text string) *nifi.Flow {
	t.Helper()
	f, err := Read([]byte(text))
	if err != nil || !Is([]byte(text)) {
		t.Fatalf("Is = %v, error %v", Is([]byte(text)), err)
	}
	return f
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		shownGot, _ := json.Marshal(got)
		shownWant, _ := json.Marshal(want)
		t.Errorf("%s:\n got %s\nwant %s", what, shownGot, shownWant)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func orders() nifi.Group {
	const pool = "5e000000-0000-1000-8000-000000000001"
	return nifi.Group{
		Part:      nifi.Part{ID: "root", Name: "Orders", Comments: "All of it"},
		Variables: []nifi.Property{{Name: "region", Value: "eu"}},
		Services: []nifi.Component{{
			Part: nifi.Part{ID: pool, Name: "Pool"}, Class: "org.example.Pool",
			Bundle:     nifi.Bundle{Group: "org.apache.nifi", Artifact: "nifi-dbcp-service-nar", Version: "1.23.2"},
			Properties: []nifi.Property{{Name: "URL", Value: "jdbc:x://h/db?a=1&b=<é>"}},
		}},
		Processors: []nifi.Processor{{
			Component: nifi.Component{
				Part: nifi.Part{ID: "read", Name: "Read", Comments: "two\nlines", At: &nifi.Point{X: 10.5, Y: -20}}, Class: "org.example.Read",
				Bundle: nifi.Bundle{Group: "org.apache.nifi", Artifact: "nifi-standard-nar", Version: "1.23.2"},
				Properties: []nifi.Property{
					{Name: "Zone", Value: " spaced "}, {Name: "Pool", Value: pool, Service: true}, {Name: "Empty"}, {Name: "Absent", Unset: true},
				},
				Annotation: "<criteria/>", Disabled: true, BulletinLevel: "WARN",
			},
			Strategy: "CRON_DRIVEN", Period: "0 0 * * * ?", Tasks: 3, Primary: true, Penalty: "5 sec", Yield: "2 sec", RunDurationMS: 25,
			AutoTerminated: []string{"failure", "original"}, Retried: []string{"failure"}, Retries: 4, Backoff: "YIELD_PROCESSOR", MaxBackoff: "1 min",
		}},
		Funnels: []nifi.Part{{ID: "funnel"}},
		Groups: []nifi.Group{{
			Part: nifi.Part{ID: "inner", Name: "Inner"}, Concurrency: "SINGLE_FLOWFILE_PER_NODE", OutboundPolicy: "BATCH_OUTPUT",
			Inputs:  []nifi.Port{{Part: nifi.Part{ID: "in", Name: "In"}, Public: true}},
			Outputs: []nifi.Port{{Part: nifi.Part{ID: "out", Name: "Out"}, Disabled: true}},
		}},
		Remotes: []nifi.Remote{{
			Part: nifi.Part{ID: "remote", Name: "Central"}, URLs: "https://a.example/nifi",
			Inputs: []nifi.Port{{Part: nifi.Part{ID: "far", Name: "Far"}}}, Settings: []nifi.Property{{Name: "Transport Protocol", Value: "HTTP"}},
		}},
		Connections: []nifi.Connection{
			{
				Part: nifi.Part{ID: "c1", Name: "first"}, From: "read", To: "in", Relationships: []string{"success"},
				Limit: "5", Size: "2 MB", Expiry: "1 hour", Prioritizers: []string{"org.example.B", "org.example.A"},
				Balance: "PARTITION_BY_ATTRIBUTE", Attribute: "key", Compression: "DO_NOT_COMPRESS", Bends: []nifi.Point{{X: 1, Y: 2}},
			},
			{Part: nifi.Part{ID: "c2"}, From: "out", To: "far"},
		},
		Labels: []nifi.Label{{Text: "A note", At: nifi.Point{X: 3, Y: 4}, Size: nifi.Point{X: 100, Y: 50}}},
	}
}

func TestEveryFormatGivesTheSameFlow(t *testing.T) {
	definition := sample(t, "definition.json")
	for format, text := range map[nifi.Format]string{
		nifi.Definition: definition,
		nifi.FlowJSON:   strings.NewReplacer("flowContents", "rootGroup", `Pool", "scheduledState": "DISABLED"`, `Pool"`).Replace(definition),
		nifi.Template:   sample(t, "template.xml"),
		nifi.FlowXML:    sample(t, "flow.xml"),
	} {
		want := &nifi.Flow{Format: format, Version: nifi.Version{Major: 1, Minor: 23}, Root: orders()}
		if format == nifi.Template { // it has no group of its own to hold them
			want.Root.Variables = nil
		}
		expect(t, string(format), mustRead(t, text), want)
	}
}

func TestASnapshotIsFoundInEachWrapper(t *testing.T) {
	definition := sample(t, "definition.json")
	group := definition[strings.Index(definition, `: {`)+2 : strings.LastIndex(definition, `,`)]
	for name, text := range map[string]string{
		"Git storage":    `{"header": {"dataModelVersion": "3"}, "content": {"flowSnapshot": ` + definition + `}}`,
		"early storage":  `{"header": {"dataModelVersion": "2"}, "content": ` + group + `}`,
		"REST entity":    `{"versionedFlowSnapshot": ` + definition + `, "registryId": "r"}`,
		"with its flow":  `{"snapshotMetadata": {"version": 3, "author": "a"}, "flow": {"name": "x"}, "bucket": {"name": "b"}, ` + definition[1:],
		"the group bare": group,
	} {
		want := &nifi.Flow{Format: nifi.Definition, Version: nifi.Version{Major: 1, Minor: 23}, Root: orders()}
		expect(t, name, mustRead(t, text), want)
	}
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.Replace(text, "UTF-8", "UTF-16", 1))
			return text
		}
	}
	for _, name := range samples {
		text := sample(t, name)
		for how, save := range map[string]func(string) string{
			"gzip": gzipped, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
			"BOM":         func(text string) string { return "\uFEFF" + text },
			"CRLF":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"empty lines": func(text string) string { return "\n\n" + text + "\n\n" },
		} {
			expect(t, name+" with "+how, mustRead(t, save(text)), mustRead(t, text))
		}
	}
}
