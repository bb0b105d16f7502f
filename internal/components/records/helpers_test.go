package records

import (
	"os"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formattest"
	"github.com/weirflow/weir/sdk/sdktest"
)

var (
	bare  = sdktest.Props{"Schema Write Strategy": "no-schema"}
	lines = sdktest.Props{"Output Grouping": "output-oneline"}
	anew  = sdktest.Props{"Serialized JSON Input Handling": "DISABLED"}
)

func withSchema(text string) sdktest.Props {
	return sdktest.Props{"Schema Access Strategy": "schema-text-property", "Schema Text": text}
}

// schemaOf returns a schema with one field, v, of the given type.
func schemaOf(avroType string) string {
	return `{"type":"record","name":"r","fields":[{"name":"v","type":` + avroType + `}]}`
}

var (
	jsonReader = formattest.Service[JsonTreeReader]
	jsonWriter = formattest.Service[JsonRecordSetWriter]
	avroReader = formattest.Service[AvroReader]
	avroWriter = formattest.Service[AvroRecordSetWriter]
)

var (
	logical, show      = formattest.Logical, formattest.Show
	inMemory, streamed = formattest.InMemory, formattest.Streamed
	read, readAll      = formattest.Read, formattest.ReadAll
	write, writeAll    = formattest.Write, formattest.WriteAll
)

func TestMain(m *testing.M) {
	formattest.Seed()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.600s\nwant %.600s", got, want)
	}
}

func wantWords(t testing.TB, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if word == "" && got != "" || !strings.Contains(got, word) {
			t.Errorf("got %.600q, want it to say %q", got, word)
		}
	}
}
