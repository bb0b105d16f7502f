package json_test

import (
	"strings"
	"testing"

	"github.com/weirflow/weir/sdk/sdktest"
)

func TestAttributesToJSON(t *testing.T) {
	const list, content = "Attributes List", "flowfile-content"
	long := strings.Repeat("x", 10_000)
	runCases(t, attributesToJSON, []transformCase{{
		name:  "listed order, as content",
		props: sdktest.Props{list: " z, a,,nope ,z,\n", "Destination": content},
		in:    "old", attributes: attributes{"a": "007", "b": "2", "z": "\"泵\"\n<\\>"}, route: "success",
		out: `{"z":"\"泵\"\n<\\>","a":"007","nope":""}`, sets: attributes{"mime.type": "application/json", "JSONAttributes": unset},
	}, {
		name:  "missing is null, and empty is not",
		props: sdktest.Props{list: "a,nope", "Null Value": true},
		in:    "kept", attributes: attributes{"a": ""}, route: "success",
		sets: attributes{"JSONAttributes": `{"a":"","nope":null}`, "mime.type": unset},
	}, {
		name:       "the list, then whole matches",
		props:      sdktest.Props{list: "k2,filename", "attributes-to-json-regex": `k\d`, "Include Core Attributes": false},
		attributes: attributes{"k1": "1", "k2": "2", "k33": "3", "filename": "f"}, route: "success",
		sets: attributes{"JSONAttributes": `{"k2":"2","filename":"f","k1":"1"}`},
	}, {
		name:       "all but the core",
		props:      sdktest.Props{"Include Core Attributes": false},
		attributes: attributes{"a": long, "mime.type": "text/plain", "priority": "1"}, route: "success",
		sets: attributes{"JSONAttributes": `{"a":"` + long + `"}`},
	}, {
		name:  "nothing to write",
		props: sdktest.Props{"Attributes Regular Expression": "nope"},
		route: "success", sets: attributes{"JSONAttributes": `{}`},
	}, {
		name:       "escaped",
		props:      sdktest.Props{list: "a"},
		attributes: attributes{"a": `{"n":1}`}, route: "success", sets: attributes{"JSONAttributes": `{"a":"{\"n\":1}"}`},
	}, {
		name:       "nested",
		props:      sdktest.Props{list: "a,b,c", "JSON Handling Strategy": "NESTED"},
		attributes: attributes{"a": ` { "n": 1.10 } `, "b": "[open", "c": "5"}, route: "success",
		sets: attributes{"JSONAttributes": `{"a":{"n":1.10},"b":"[open","c":"5"}`},
	}, {
		name:       "nested and not JSON",
		props:      sdktest.Props{list: "a", "JSON Handling Strategy": "NESTED"},
		attributes: attributes{"a": `[1],"admin":[true]`}, route: "failure", reason: `attribute "a"`,
	}, {
		name:       "not text",
		props:      sdktest.Props{list: "a"},
		attributes: attributes{"a": "caf\xe9"}, route: "failure", reason: "invalid UTF-8",
	}, {
		name:       "pretty",
		props:      sdktest.Props{list: "a,b", "Destination": content, "Pretty Print": true, "JSON Handling Strategy": "NESTED"},
		attributes: attributes{"a": "1", "b": "[1.10]"}, route: "success", out: "{\n  \"a\": \"1\",\n  \"b\": [\n    1.10\n  ]\n}",
	}})
}

func TestAttributesToJSONWritesAllByDefault(t *testing.T) {
	got := sdktest.Start(t, attributesToJSON).Put("", "a", "1", "filename", "f").Run().One("success")
	want := `{"uuid":"` + got.Attributes["uuid"] + `","filename":"f","path":"./","a":"1"}`
	wantAttributes(t, got, attributes{"JSONAttributes": want})
}

func TestAttributesToJSONReadsItsPatternFromAVariable(t *testing.T) {
	r := sdktest.Start(t, attributesToJSON,
		sdktest.Props{"Attributes Regular Expression": "${prefix}.*"}, sdktest.Variables(map[string]string{"prefix": "db"}))
	wantAttributes(t, r.Put("", "db.a", "1", "b", "2").Run().One("success"), attributes{"JSONAttributes": `{"db.a":"1"}`})
}
