package jsonpath_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weirflow/weir/internal/lang/jsonpath"
)

func TestParse(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `,"k%d":%d`, i, i)
	}
	for document, want := range map[string]string{
		"\uFEFF\r\n{\r\n\t\"a b\" : [ 1, {} ],\r\n\t\"c\": \" x \"\r\n}\r\n": `{"a b":[1,{}],"c":" x "}`,

		`[[1],[ ],[2]]`:                      `[[1],[],[2]]`,
		` 12 `:                               `12`,
		`"\u00e9"`:                           `"\u00e9"`,
		`{"a":1` + wide.String() + `}`:       `{"a":1` + wide.String() + `}`,
		`{"a":1` + wide.String() + `,"a":2}`: `{"a":2` + wide.String() + `}`,
		`{"":1,"":2}`:                        `{"":2}`,
		nested(jsonpath.MaxDepth):            nested(jsonpath.MaxDepth),
		nested(jsonpath.MaxDepth + 1):        "error: nested more than 1000 deep",
		"":                                   "error: the document is empty",
		" \r\n":                              "error: the document is empty",
		"null":                               "error: only null",
		"{\"a\":1}\n{\"a\":2}":               "error: line 2, column 1: more text follows the first value",
		"{\n  \"é\": 1,\n  \"é2\": tru }":    "error: line 3, column 12",
		`{"a":1,}`:                           "error: column 7: JSON does not allow a comma before",
		`[1, /* c */ 2]`:                     "error: does not allow comments",
		`[-Infinity]`:                        "error: does not allow NaN or Infinity",
		`{"a":`:                              "error: unexpected EOF",
		`{'a':1}`:                            "error: line 1, column 2",
		`[01]`:                               "error: invalid JSON",
		`]`:                                  "error: invalid JSON",
		"[\"caf\xe9\"]":                      "error: not UTF-8",
		"\xff\xfe[\x001\x00]\x00":            "error: not UTF-8",
	} {
		got, err := read("$", document)
		check(t, fmt.Sprintf("%.40q", document), got, err, want)
	}
}

func TestValueForms(t *testing.T) {
	d := parse(t, `[null, true, 1.50, "a\n\"b\"", "plain", [1, 2], {"k": "v"}]`)
	want := []string{
		`null|null|null|0`,
		`a boolean|true|true|0`,
		`a number|1.50|1.50|0`,
		"a string|a\n\"b\"|\"a\\n\\\"b\\\"\"|0",
		`a string|plain|"plain"|0`,
		`an array|[1,2]|[1,2]|2`,
		`an object|{"k":"v"}|{"k":"v"}|1`,
	}
	if d.Root().Len() != len(want) {
		t.Fatalf("got %d elements, want %d", d.Root().Len(), len(want))
	}
	for i, v := range d.Root().Elements() {
		if got := fmt.Sprintf("%s|%s|%s|%d", v.Kind(), v.Text(), v.JSON(), v.Len()); got != want[i] {
			t.Errorf("element %d is %q, want %q", i, got, want[i])
		}
	}
}

func TestResultsShareTheInputAndCannotGrowIntoIt(t *testing.T) {
	src := []byte(`[{"a":1},2]`)
	d, err := jsonpath.Parse(src)
	if err != nil {
		t.Fatal(err)
	}
	got := d.Root().Index(0).Bytes()
	d.Release()
	parse(t, `["another","document"]`)
	if string(got) != `{"a":1}` || &got[0] != &src[1] || cap(got) != len(got) {
		t.Errorf("got %q with capacity %d, want exactly the input's own bytes", got, cap(got))
	}
}

func TestHasStringOverCountsCharacters(t *testing.T) {
	d := parse(t, `{"k":["泵车\u00e9",12345]}`)
	if d.HasStringOver(3) || !d.HasStringOver(2) {
		t.Errorf("over 3: %v, over 2: %v; the longest string has 3", d.HasStringOver(3), d.HasStringOver(2))
	}
}
