package csvformat

import (
	"testing"

	"github.com/weirflow/weir/internal/formats/charset"
	"github.com/weirflow/weir/internal/formattest"
)

func TestOpenGivesTextOrInferredTypes(t *testing.T) {
	for types, want := range map[Types]string{AllText: `{"id":"1","zip":"00420"}`, Inferred: `{"id":1,"zip":"00420"}`} {
		reader, err := new(Marks).Open(t.Context(), formattest.InMemory("id;zip\r\n1;00420\r\n"), "default", charset.Charset{}, types)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := reader.Next(); err != nil || formattest.Show(r) != want {
			t.Errorf("got %v, %v, want %s", r, err, want)
		}
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{`\t`: "\t", `\u0001`: "\x01", `\r\n`: "\r\n", `\`: `\`, `\\`: `\`, `\N`: `\N`, `é"\t`: "é\"\t"} {
		if got := Unescape(text); got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
