package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats"
	"github.com/weirflow/weir/sdk/record"
)

const everyType = `{"type":"record","name":"r","fields":[{"name":"v","type":["null","boolean","int","long","float","double","string",
	{"type":"bytes","logicalType":"decimal","precision":9,"scale":2},{"type":"fixed","name":"f","size":2},
	{"type":"enum","name":"e","symbols":["a"]},{"type":"array","items":"r"},{"type":"map","values":"bytes"}]}]}`

func openBare(t testing.TB, schema string, data []byte) (*Datums, error) {
	bare, err := ParseAny(schema)
	if err != nil {
		t.Fatal(err)
	}
	return OpenDatums(record.Input{Data: data}, NewCache(1, ParseAny), bare)
}

// FuzzDatums holds the printer to valid JSON, and to the same datums as the decoder finds.
func FuzzDatums(f *testing.F) {
	for _, seed := range []string{
		"\x00\x02\x01\x04\x03\x06\x80\x01", "\x08\x00\x00\xc0\x7f\x0a12345678", "\x0c\x04\"\n\x0e\x04\xfb\x2e", "\x10ab\x12\x00",
		"\x14\x04\x00\x14\x00\x00\x16\x01\x08\x02k\x02\x9f\x00", "\x0c\x02\xff", "\x14\xfe\xff\x03",
		magic + "\x02\x16avro.schema\x0a\"int\"\x000123456789abcdef\x04\x04\x02\x040123456789abcdef",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		walked, err := openBare(t, everyType, data)
		if err != nil {
			return
		}
		printed, _ := openBare(t, everyType, data)
		for range 100 {
			_, walkErr := walked.Next()
			text, printErr := printed.AppendJSON(nil)
			if walkErr != nil && printErr == nil || errors.Is(walkErr, io.EOF) != errors.Is(printErr, io.EOF) {
				t.Fatalf("walking gave %v, and printing %v", walkErr, printErr)
			} else if printErr != nil {
				return
			} else if !json.Valid(text) {
				t.Fatalf("printed %q", text)
			}
		}
	})
}

func TestPrintingHasLimits(t *testing.T) {
	deep, _ := openBare(t, everyType, bytes.Repeat([]byte("\x14\x02"), formats.MaxDepth))
	if _, err := deep.AppendJSON(nil); !errors.Is(err, formats.ErrTooDeep) {
		t.Errorf("deep nesting gave %v", err)
	}
	many, _ := openBare(t, `{"type":"array","items":"null"}`, bytes.Repeat([]byte("\x80\x80\x08"), 100))
	if _, err := many.AppendJSON(nil); !errors.Is(err, formats.ErrTooManyValues) {
		t.Errorf("many values gave %v", err)
	}
	longName := `{"type":"array","items":{"type":"record","name":"r","fields":[{"name":"` + strings.Repeat("n", 1<<16) + `","type":"null"}]}}`
	wide, _ := openBare(t, longName, []byte("\x80\x80\x08\x00"))
	if _, err := wide.AppendJSON(make([]byte, maxPrinted-1<<20, maxPrinted+1<<20)); !errors.Is(err, errTooLongAsJSON) {
		t.Errorf("long names gave %v", err)
	}
}
