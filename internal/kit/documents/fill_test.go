package documents

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAResultCannotChangeTheTextAroundIt(t *testing.T) {
	for _, c := range []struct{ frame, result, want string }{
		{`{"a": "@"}`, `x", "$ne": "y`, `{"a": "x\", \"$ne\": \"y"}`},
		{`{a: '@'}`, `x', b: 'y\`, `{a: 'x\', b: \'y\\'}`},
		{`{"it's": "\"@"}`, "a\nb", `{"it's": "\"a\nb"}`},
		{`{a: /^@/i}`, `a/b.*`, `{a: /^a\/b\.\*/i}`},
		{`{a: @}`, `12`, `{a: 12}`},
		{`{a: @}`, `{"b": [1, "}"], c: 2}`, `{a: {"b": [1, "}"], c: 2}}`},
		{`{a: {$in: [@]}}`, `1, 2`, `{a: {$in: [1, 2]}}`},
		{`@`, `{a: 1, b: 2}`, `{a: 1, b: 2}`},
		{`{a: @}`, `1, b: 2`, ""},
		{`{a: {b: @}}`, `1}, c: {d: 1`, ""},
		{`{a: @, b: "x"}`, `"`, ""},
		{`{a: "\@"}`, `"`, ""},
		{`{a: "@"}`, "\xff", ""},
	} {
		got, err := fill(strings.Replace(c.frame, "@", slot, 1), []string{c.result}, false)
		if got.Text != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s with %s gave %s, %v; want %s", c.frame, c.result, got.Text, err, c.want)
		}
	}
}

func TestWhatEscapeJsonGaveIsNotEscapedTwice(t *testing.T) {
	got, err := fill(`["`+slot+`", "`+slot+`"]`, []string{`a\"b`, `c"d`}, true)
	if want := `["a\"b", "c\"d"]`; got.Text != want || err != nil {
		t.Errorf("got %s, %v; want %s", got.Text, err, want)
	}
}

func FuzzFill(f *testing.F) {
	f.Add(`x", "b": "\`)
	f.Fuzz(func(t *testing.T, result string) {
		filled, err := fill(`{"a": "`+slot+`"}`, []string{result}, false)
		if !utf8.ValidString(result) {
			return
		}
		var read map[string]string
		if err != nil || json.Unmarshal([]byte(filled.Text), &read) != nil || len(read) != 1 || read["a"] != result {
			t.Errorf("%q gave %s, %v", result, filled.Text, err)
		}
	})
}
