package json

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/formats/convert"
)

func TestWholeDocuments(t *testing.T) {
	documents := NewDocuments(5)
	for text, want := range map[string]string{
		` [1, 2.50, {"a": null}] `:      `[1,2.50,{"a":null}]`,
		`"a//b" // why`:                 `"a//b"`,
		"/* one */ {\"a\": 1, \"a\":2}": `{"a":2}`,
		"":                              "there is no text",
		"{}\n{}":                        ErrSeveralDocuments.Error(),
		"{}\x00":                        "line 1, column 3: not valid JSON: there is more after the end",
		"{\n\"a\": tru}":                "line 2, column 9: not valid JSON",
		`["123456"]`:                    "Max String Length is 5",
		strings.Repeat("[", 300):        "deeper than the limit",
	} {
		v, err := documents.Read([]byte(text))
		got, _ := new(convert.JSONStyle).Append(nil, v)
		if err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %s, %v; want %s", text, got, err, want)
		}
	}
}
