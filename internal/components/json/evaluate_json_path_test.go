package json_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

const order = `{"id":9007199254740993,"amt":12345678901234567.890,"note":"it's \"late\" 🙂","gift":null,"lines":[{"sku":"a"}]}`

func toAttributes(props sdktest.Props) sdktest.Props {
	maps.Copy(props, sdktest.Props{"Destination": "flowfile-attribute"})
	return props
}

func TestEvaluateJsonPath(t *testing.T) {
	runCases(t, evaluateJSONPath, []transformCase{{
		name:  "scalars and the whole document in one step",
		props: toAttributes(sdktest.Props{"id": "$.id", "amt": "$.amt", "note": "$.note", "skus": "$..sku", "all": "@"}),
		in:    order, route: "matched",
		sets: attributes{
			"id": "9007199254740993", "amt": "12345678901234567.890", "note": `it's "late" 🙂`, "skus": `["a"]`, "all": order,
		},
	}, {
		name:  "a file saved on Windows",
		props: toAttributes(sdktest.Props{"a": "$.a", "all": "$"}),
		in:    "\uFEFF{\r\n  \"a\": \"x\"\r\n}\r\n", route: "matched", sets: attributes{"a": "x", "all": `{"a":"x"}`},
	}, {
		name:  "content too large for memory",
		props: toAttributes(sdktest.Props{"b": "$.b"}),
		in:    `{"a":"` + strings.Repeat("x", 5<<20) + `","b":2}`, route: "matched", sets: attributes{"b": "2"},
	}, {
		name:  "null and missing are empty",
		props: toAttributes(sdktest.Props{"gift": "$.gift", "nope": "$.nope"}),
		in:    order, attributes: attributes{"nope": "old"}, route: "matched", sets: attributes{"gift": "", "nope": ""},
	}, {
		name:  "null as a word",
		props: toAttributes(sdktest.Props{"gift": "$.gift", "nope": "$.nope", "Null Value Representation": "the string 'null'"}),
		in:    order, route: "matched", sets: attributes{"gift": "null", "nope": ""},
	}, {
		name:  "missing is skipped",
		props: toAttributes(sdktest.Props{"a": "$.nope", "b": "$.nope.x", "Path Not Found Behavior": "skip"}),
		in:    order, attributes: attributes{"a": "old"}, route: "matched", sets: attributes{"a": "old", "b": unset},
	}, {
		name:  "scalar refuses an array, and sets nothing",
		props: toAttributes(sdktest.Props{"id": "$.id", "lines": "$.lines", "Return Type": "scalar"}),
		in:    order, route: "failure", reason: `$.lines for "lines": the result is an array`, sets: attributes{"id": unset},
	}, {
		name:  "an object as content",
		props: sdktest.Props{"x": "$.lines[0]"},
		in:    order, route: "matched", out: `{"sku":"a"}`, sets: attributes{"x": unset},
	}, {
		name:  "a string as content",
		props: sdktest.Props{"x": "$.note"},
		in:    order, route: "matched", out: `it's "late" 🙂`,
	}, {
		name:  "null as content",
		props: sdktest.Props{"x": "$.gift"},
		in:    order, route: "matched", empty: true,
	}, {
		name:  "no content found",
		props: sdktest.Props{"x": "$.nope"},
		in:    order, route: "unmatched",
	}, {
		name:  "a function that cannot be applied",
		props: sdktest.Props{"x": "$.lines.sum()"},
		in:    order, route: "failure", reason: "no numbers",
	}, {
		name:  "cut short",
		props: sdktest.Props{"x": "$.id"},
		in:    `{"id": 1, `, route: "failure", reason: "invalid JSON at line 1",
	}, {
		name:  "a string over the limit",
		props: sdktest.Props{"x": "$.id", "Max String Length": "10 B"},
		in:    order, route: "failure", reason: "Max String Length of 10 B",
	}})
}

func TestEvaluateJsonPathWarnsOnlyWhenAsked(t *testing.T) {
	for behavior, want := range map[string]bool{"warn": true, "ignore": false} {
		r := sdktest.Start(t, evaluateJSONPath, toAttributes(sdktest.Props{"a": "$.nope", "Path Not Found Behavior": behavior}))
		wantAttributes(t, r.Put(order).Run().One("matched"), attributes{"a": ""})
		if warned := strings.Contains(r.Log(), "$.nope"); warned != want {
			t.Errorf("with %s, warned = %v", behavior, warned)
		}
	}
}

func TestEvaluateJsonPathSaysThatUUIDCannotBeSet(t *testing.T) {
	warnings, err := sdktest.Check(evaluateJSONPath, toAttributes(sdktest.Props{"uuid": "$.id"}))
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "has no effect") {
		t.Errorf("got %q and %v, want one warning", warnings, err)
	}
}
